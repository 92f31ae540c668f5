"""What our directives have in common."""

import os
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective

from sphinxext.tfops.options import NUL_MESSAGE, Option, has_nul
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import authored
from sphinxext.tfops.sphinx.warnings import Cause, warn


class Directive(SphinxDirective):
    OPTIONS: ClassVar[dict[str, Option]] = {}

    def __init_subclass__(cls) -> None:
        cls.option_spec = {name: one.parse or directives.flag for name, one in cls.OPTIONS.items()}

    def run(self) -> list[nodes.Node]:
        for name, value in (("the argument", self.arguments), *self.options.items()):
            if has_nul(value):
                where = f":{name}:" if name in self.options else name
                return self.fail(Cause.OPTION, f"{where} {NUL_MESSAGE}")
        return self.make_nodes()

    def make_nodes(self) -> list[nodes.Node]:
        raise NotImplementedError

    @property
    def domain(self) -> TensorFlowDomain:
        return TensorFlowDomain.of(self.env)

    @property
    def document_folder(self) -> Path:
        return Path(self.env.doc2path(self.env.docname)).parent

    def resolve_path(self, written: str) -> Path:
        """Relative to the document or, with a leading slash, to the source folder."""
        written = written.strip().strip("\"'").replace("\\ ", " ").replace("\\", "/")
        # Not relfn2path, which resolves links: one that is pointed elsewhere must be noticed.
        folder = self.env.srcdir if written.startswith("/") else self.document_folder
        path = Path(folder, written.lstrip("/"))
        outside = Path(os.path.expanduser(written))  # noqa: PTH111  (pathlib's can raise)
        return outside if outside.is_absolute() and not os.path.lexists(path) else path

    def add_caption(self, node: nodes.Element, title: str) -> None:
        """`title` is what a ``:ref:`` to the node shows if it has no caption."""
        written = self.options.get("caption", "")
        caption = nodes.paragraph(written, "", *self.parse_inline(written)[0])
        self.set_source_info(caption)
        if caption.children:
            node += authored("", caption)
        node["title"] = caption.astext() or title

    def warn(self, cause: Cause, message: str) -> None:
        warn(cause, message, self.get_location())

    def fail(self, cause: Cause, message: str) -> list[nodes.Node]:
        self.warn(cause, message)
        self.domain.page(self.env.docname).has_failed = True
        return []
