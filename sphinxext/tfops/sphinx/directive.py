"""What our directives have in common."""

from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective

from sphinxext.tfops.options import Option
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.warnings import Cause, warn


class Directive(SphinxDirective):
    OPTIONS: ClassVar[dict[str, Option]] = {}

    def __init_subclass__(cls) -> None:
        cls.option_spec = {name: one.parse or directives.flag for name, one in cls.OPTIONS.items()}

    @property
    def domain(self) -> TensorFlowDomain:
        return TensorFlowDomain.of(self.env)

    def resolve_path(self, written: str) -> Path:
        """Relative to the document or, with a leading slash, to the source folder."""
        written = written.strip().strip("\"'").replace("\\", "/")
        path = Path(self.env.relfn2path(written, self.env.docname)[1])
        outside = Path(written).expanduser() if written.startswith("~/") else Path(written)
        return outside if outside.is_absolute() and not path.exists() else path

    def warn(self, cause: Cause, message: str) -> None:
        warn(cause, message, self.get_location())

    def fail(self, cause: Cause, message: str) -> list[nodes.Node]:
        self.warn(cause, message)
        self.domain.page(self.env.docname).has_failed = True
        return []
