"""``tf-op``, ``tf-ops`` and ``tf-op-index``. They choose ops; bodies are built later."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar

import sphinx
from docutils import nodes
from sphinx import addnodes

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.options import Option, text, words
from sphinxext.tfops.registry.categories import TITLES
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import member_names, op_anchor, slug
from sphinxext.tfops.sphinx.directive import Directive
from sphinxext.tfops.sphinx.links import unknown_op
from sphinxext.tfops.sphinx.placeholders import authored, op_body, op_index
from sphinxext.tfops.sphinx.records import OpSection
from sphinxext.tfops.sphinx.warnings import Cause

_SOURCE = {
    "source": Option("A file or folder that defines the ops; any kind of source.", "PATH", text)
}
_SELECTION = {
    "category": Option("Only the ops of these categories.", "NAMES", words),
    "exclude": Option("Leave out the ops whose names match one of these globs.", "GLOBS", words),
}
_NO_INDEX = {"no-index": Option("Don't make these sections the target of links, or index them.")}


class _OpsDirective(Directive):
    def run(self) -> list[nodes.Node]:
        workspace = self.domain.workspace
        self.domain.page(self.env.docname)
        path: Path | None = None
        source: Source | None = None
        if written := self.options.get("source"):
            path = self.resolve_path(written)
            self.domain.note_input(self.env.docname, "source", path)
            result = workspace.source(path)
            if isinstance(result, InputError):
                return self.fail(Cause.SOURCE, result.about(written))
            source = result
            workspace.report_diagnostics(path, source)
            if not (source.ops or source.prose or source.diagnostics):
                return self.fail(Cause.SOURCE, f"{written}: it defines no ops of its own")
        registry = workspace.registry(path)
        return self.emit(self.select(registry, source), registry, path)

    def emit(
        self, names: Sequence[str], registry: Registry, source: Path | None
    ) -> list[nodes.Node]:
        return [self.section(name, registry, source) for name in names]

    def select(self, registry: Registry, source: Source | None) -> list[str]:
        names = registry.names
        if source:
            parts = (source.ops, source.prose, source.go_functions)
            names = [name for name in names if any(name in part for part in parts)]
        if globs := words(" ".join(self.arguments)):
            names = [
                *dict.fromkeys(name for glob in globs for name in self.match(glob, names, registry))
            ]
        if categories := [category.lower() for category in self.options.get("category", ())]:
            if unknown := [category for category in categories if category not in TITLES]:
                message = f"no category {unknown[0]!r}; the categories are: {', '.join(TITLES)}"
                self.warn(Cause.OPTION, message)
            names = [name for name in names if registry.category(name) in categories]
        for glob in self.options.get("exclude", ()):
            names = [name for name in names if not fnmatchcase(name, glob)]
        return names

    def match(self, glob: str, names: Sequence[str], registry: Registry) -> list[str]:
        is_plain = not any(letter in glob for letter in "*?[")
        found = [name for name in names if (name == glob if is_plain else fnmatchcase(name, glob))]
        if not found and glob in registry:
            self.warn(Cause.UNKNOWN_OP, f"{self.options['source']} doesn't define {glob!r}")
        elif not found:
            self.warn(
                Cause.UNKNOWN_OP,
                unknown_op(glob, registry) if is_plain else f"no op matches {glob!r}",
            )
        return found

    def section(self, name: str, registry: Registry, source: Path | None) -> nodes.section:
        docname = self.env.docname
        page = self.domain.page(docname)
        is_target = "no-index" not in self.options
        if is_target and name in page.ops:
            self.warn(Cause.DUPLICATE, f"this page already documents {name}; add :no-index: to one")
            is_target = False
        anchor = op_anchor(name)
        if not is_target:
            anchor = f"copy-{slug(docname)}-{self.env.new_serialno(anchor)}-{name}"
        # By hand: docutils would lower-case the id, and take "_If" for "If".
        section = nodes.section("", nodes.title(name, name), ids=[anchor], classes=["tf-op"])
        self.set_source_info(section)
        self.state.document.ids[anchor] = section
        if is_target:
            page.ops[name] = OpSection(tuple(member_names(registry.op(name))), self.get_location())
            section += addnodes.index(
                entries=[("single", f"{name} (TensorFlow op)", anchor, "", None)]
            )
            # For MyST's links of the form page.md#op-Conv2D.
            self.env.domains.standard_domain.anonlabels[anchor] = docname, anchor
        body = op_body(op=name, anchor=anchor, source=source, docname=docname)
        if self.content:
            body += authored("", *self.parse_content_to_nodes())
        if sphinx.version_info < (8, 2):
            # Sphinx 8.1 loads MathJax only if it sees a formula while it reads.
            body += nodes.math()
        section += body
        return section


class OpDirective(_OpsDirective):
    required_arguments = 1
    has_content = True
    OPTIONS: ClassVar = {**_SOURCE, **_NO_INDEX}


class OpsDirective(_OpsDirective):
    optional_arguments = 1
    final_argument_whitespace = True
    OPTIONS: ClassVar = {**_SELECTION, **_SOURCE, **_NO_INDEX}


class OpIndexDirective(OpsDirective):
    OPTIONS: ClassVar = {**_SELECTION, **_SOURCE}

    def emit(
        self, names: Sequence[str], registry: Registry, source: Path | None
    ) -> list[nodes.Node]:
        return (
            [op_index(ops=tuple(names), source=source, docname=self.env.docname)] if names else []
        )
