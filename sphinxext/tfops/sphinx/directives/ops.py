"""``tf-op``, ``tf-ops`` and ``tf-op-index``. They choose ops; bodies are built later."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from sphinx import addnodes

from sphinxext.tfops.errors import InputError, op_suggestion
from sphinxext.tfops.options import Option, text, words
from sphinxext.tfops.registry.categories import TITLES
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import member_names, op_anchor, slug
from sphinxext.tfops.sphinx.directives.base import Directive
from sphinxext.tfops.sphinx.labels import index_entry
from sphinxext.tfops.sphinx.links import unknown_op
from sphinxext.tfops.sphinx.placeholders import authored, op_body, op_index
from sphinxext.tfops.sphinx.records import OpSection
from sphinxext.tfops.sphinx.warnings import Cause, some_of

_SOURCE = {
    "source": Option("A file or folder that defines the ops; any kind of source.", "PATH", text)
}
_SELECTION = {
    "category": Option("Only the ops of these categories.", "NAMES", words),
    "exclude": Option("Leave out the ops whose names match one of these globs.", "GLOBS", words),
}
_NO_INDEX = {"no-index": Option("Don't make these sections the target of links, or index them.")}


class _OpsDirective(Directive):
    def make_nodes(self) -> list[nodes.Node]:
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
            if not (source.ops or source.prose or source.diagnostics):
                return self.fail(Cause.SOURCE, f"{written}: it defines no ops of its own")
        registry = workspace.registry(path)
        return self.emit(self.select(registry, source), registry, path)

    def emit(
        self, names: Sequence[str], registry: Registry, source: Path | None
    ) -> list[nodes.Node]:
        documented = self.domain.page(self.env.docname).ops
        if "no-index" not in self.options and (again := [n for n in names if n in documented]):
            message = f"this page already documents {some_of(again)}; add :no-index: to one"
            self.warn(Cause.DUPLICATE, message)
        return [self.section(name, registry, source) for name in names]

    def select(self, registry: Registry, source: Source | None) -> list[str]:
        names = registry.names
        if source:
            parts = (source.ops, source.prose, source.go_functions)
            names = [name for name in names if any(name in part for part in parts)]
        if globs := words(" ".join(self.arguments)):
            # The source's own warning says why it left an op out.
            left_out = " ".join(one.message for one in source.diagnostics) if source else ""
            globs = tuple(glob for glob in globs if glob in names or repr(glob) not in left_out)
            names = [
                *dict.fromkeys(name for glob in globs for name in self.match(glob, names, registry))
            ]
        categories = [category.lower() for category in self.options.get("category", ())]
        excluded = self.options.get("exclude", ())
        chosen = [
            name
            for name in names
            if (not categories or registry.category(name) in categories)
            and not any(fnmatchcase(name, glob) for glob in excluded)
        ]
        if unknown := [category for category in categories if category not in TITLES]:
            message = f"no category {unknown[0]!r}; the categories are: {', '.join(TITLES)}"
            self.warn(Cause.OPTION, message)
        elif names and not chosen:
            given = " and ".join(f":{key}:" for key in _SELECTION if key in self.options)
            self.warn(Cause.OPTION, f"no op is left after {given}; widen the selection")
        return chosen

    def match(self, glob: str, names: Sequence[str], registry: Registry) -> list[str]:
        is_plain = not any(letter in glob for letter in "*?[")
        found = [name for name in names if (name == glob if is_plain else fnmatchcase(name, glob))]
        if found:
            return found
        if written := self.options.get("source"):
            remedy = op_suggestion(glob, names) or f"; it defines: {some_of(names) or 'none'}"
            message = f"{written} doesn't define {glob!r}{remedy}"
        elif is_plain:
            message = unknown_op(glob, registry)
        else:
            message = f"no op matches {glob!r}; case matters, and custom ops need :source:"
        self.warn(Cause.UNKNOWN_OP, message)
        return []

    def section(self, name: str, registry: Registry, source: Path | None) -> nodes.section:
        docname = self.env.docname
        page = self.domain.page(docname)
        is_target = "no-index" not in self.options and name not in page.ops
        anchor = op_anchor(name)
        if not is_target:
            anchor = f"copy-{slug(docname)}-{self.env.new_serialno(anchor)}-{name}"
        # autosectionlabel takes the raw text for a label, which must clash with no other.
        title = nodes.title(f"{docname} {self.env.new_serialno('tf-op')}: {name}", name)
        title["translatable"] = False
        # By hand: docutils would lower-case the id, and take "_If" for "If".
        section = nodes.section("", title, ids=[anchor], classes=["tf-op"])
        self.set_source_info(section)
        self.state.document.ids[anchor] = section
        if is_target:
            # An OpList may name a member anything, and objects.inv has no way to quote.
            members = filter(str.isidentifier, member_names(registry.op(name)))
            page.ops[name] = OpSection(tuple(members), self.get_location())
            section += addnodes.index(entries=[index_entry(name)])
            # For MyST's links of the form page.md#op-Conv2D.
            self.env.domains.standard_domain.anonlabels[anchor] = docname, anchor
        body = op_body(op=name, anchor=anchor, source=source, docname=docname)
        if self.content:
            body += authored("", *self.parse_content_to_nodes())
        section += body
        return section


class OpDirective(_OpsDirective):
    required_arguments = 1
    has_content = True
    OPTIONS: ClassVar = {**_SOURCE, **_NO_INDEX}

    def emit(
        self, names: Sequence[str], registry: Registry, source: Path | None
    ) -> list[nodes.Node]:
        if len(names) > 1 and self.content:
            return self.fail(Cause.OPTION, "a body belongs to one op; for several, use tf-ops")
        return super().emit(names, registry, source)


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
