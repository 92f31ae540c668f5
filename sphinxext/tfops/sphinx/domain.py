"""The ``tf`` domain: which page documents which op and which node."""

from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, cast

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.cache import digest
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import OP_PREFIX, op_anchor
from sphinxext.tfops.sphinx.links import Catalog, Links
from sphinxext.tfops.sphinx.records import InputKind, Page
from sphinxext.tfops.sphinx.workspace import Workspace, input_fingerprint

_SEARCH_FIRST, _NOT_SEARCHED = 0, -1


class TensorFlowDomain(Domain):
    name = "tf"
    label = "TensorFlow"
    object_types: ClassVar[dict[str, ObjType]] = {
        "op": ObjType("op", "op"),
        "member": ObjType("op member", "op"),
        "node": ObjType("graph node", "node"),
    }
    initial_data: ClassVar[dict[str, Any]] = {"pages": {}, "generated": set()}
    workspace: Workspace

    @classmethod
    def of(cls, env: BuildEnvironment) -> "TensorFlowDomain":
        return cast(TensorFlowDomain, env.get_domain(cls.name))

    @property
    def pages(self) -> dict[str, Page]:
        """The documents that use this extension."""
        return cast(dict[str, Page], self.data["pages"])

    def page(self, docname: str) -> Page:
        return self.pages.setdefault(docname, Page())

    def note_input(self, docname: str, kind: InputKind, path: Path) -> None:
        self.page(docname).inputs[kind, path] = input_fingerprint(kind, path)

    def clear_doc(self, docname: str) -> None:
        self.pages.pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:
        self.pages.update(
            (name, page) for name, page in otherdata["pages"].items() if name in docnames
        )

    def page_sources_digest(self) -> str:
        """Changes with any file that a directive's ``:source:`` names."""
        inputs = (item for page in self.pages.values() for item in page.inputs.items())
        return digest(sorted({known for (kind, _), known in inputs if kind == "source"}))

    def forget_derived(self) -> None:
        """Call when `pages` has changed."""
        for name in ("registry", "catalog"):
            vars(self).pop(name, None)

    @cached_property
    def registry(self) -> Registry:
        """Every op that the project knows. Complete only once all documents are read."""
        paths = [path for name in sorted(self.pages) for path in self.pages[name].sources]
        return self.workspace.registry_with([*dict.fromkeys(paths)])

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.of(self.pages, self.data["generated"], self.workspace.is_shown)

    def links(self, builder: Builder, docname: str) -> Links:
        return Links(builder, docname, self.catalog, self.registry, self.workspace.warn_once)

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference | None:
        links = self.links(builder, fromdocname)
        link = links.to_op(target, node) if typ == "op" else links.to_node(target, node)
        return cast(nodes.reference, links.wrap(link, contnode))

    def resolve_any_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> list[tuple[str, nodes.reference]]:
        # MyST's [text](#op-Conv2D) arrives here with its prefix.
        name = target.removeprefix(OP_PREFIX)
        is_op = self.catalog.op_page(name) or (name != target and name in self.registry)
        typ = "op" if is_op else "node" if self.catalog.node(name) else ""
        if not typ:
            return []
        if not contnode.children:
            contnode = nodes.literal(name, name)
        found = self.resolve_xref(env, fromdocname, builder, typ, name, node, contnode)
        # The caller makes a class of this name, and "tf-op" is that of a whole entry.
        return [(f"tf:{typ}-ref", found)] if found else []

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for name, docname in self.catalog.ops.items():
            yield name, name, "op", docname, op_anchor(name), _SEARCH_FIRST
            for member in self.pages[docname].ops[name].members:
                full = f"{name}.{member}"
                yield full, full, "member", docname, op_anchor(full), _NOT_SEARCHED
        for graph, (docname, anchors) in self.catalog.graphs.items():
            for node, anchor in anchors.items():
                if anchor and node.isprintable():
                    yield (
                        f"{graph}:{node}",
                        f"{graph}:{node}",
                        "node",
                        docname,
                        anchor,
                        _NOT_SEARCHED,
                    )
