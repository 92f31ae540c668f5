"""Where a name leads: to this project, through intersphinx, or to tensorflow.org."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.builders import Builder
from sphinx.errors import NoUri

from sphinxext.tfops.errors import NameIndex, op_suggestion, suggestion
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import member_names, op_anchor, raw_ops_page
from sphinxext.tfops.render.content import Link
from sphinxext.tfops.render.writers.references import reference_node
from sphinxext.tfops.sphinx.records import Condition, Page
from sphinxext.tfops.sphinx.warnings import Cause, Location

_LEFT_OUT = "is in a block that this build leaves out; put the link in such a block too"


@dataclass(frozen=True)
class Catalog:
    """The targets that this builder shows."""

    pages: Mapping[str, Page]
    #: Op → document.
    ops: dict[str, str]
    #: Graph name → its document, and its nodes' anchors.
    graphs: dict[str, tuple[str, dict[str, str]]]
    #: The names of the ops and graphs that are in a block which this builder leaves out.
    hidden_ops: set[str] = field(default_factory=set)
    hidden_graphs: set[str] = field(default_factory=set)
    node_names: dict[str, NameIndex] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        pages: Mapping[str, Page],
        generated: Collection[str],
        is_shown: Callable[[tuple[Condition, ...]], bool],
    ) -> "Catalog":
        """An author's own section wins over the generated one; else the first document does."""
        catalog = cls(pages, {}, {})
        for docname in sorted(pages, key=lambda name: (name in generated, name)):
            page = pages[docname]
            for name, section in page.ops.items():
                if is_shown(section.conditions):
                    catalog.ops.setdefault(name, docname)
                else:
                    catalog.hidden_ops.add(name)
            for place, anchors in (page.nodes or {}).items():
                request = page.graphs[place]
                if is_shown(request.conditions):
                    catalog.graphs.setdefault(request.name, (docname, anchors))
                    catalog.node_names.setdefault(request.name, NameIndex(anchors))
                else:
                    catalog.hidden_graphs.add(request.name)
        return catalog

    def op_page(self, target: str) -> str | None:
        name, dot, member = target.partition(".")
        docname = self.ops.get(name)
        return (
            docname
            if docname and (not dot or member in self.pages[docname].ops[name].members)
            else None
        )

    def node(self, target: str) -> tuple[str, str] | None:
        """The node's document, and its anchor if it is listed."""
        graph, _, name = target.partition(":")
        docname, anchors = self.graphs.get(graph, ("", {}))
        return (docname, anchors[name]) if name in anchors else None

    def has_graph(self, name: str) -> bool:
        """Whether some directive has this name, even one whose graph could not be read."""
        return any(name == one.name != "" for page in self.pages.values() for one in page.graphs)


class Links:
    """Links from one document."""

    def __init__(
        self,
        builder: Builder,
        docname: str,
        catalog: Catalog,
        registry: Registry,
        warn: Callable[[Cause, str, Location], None],
    ) -> None:
        self.builder = builder
        self.docname = docname
        self.catalog = catalog
        self.registry = registry
        self.warn = warn
        self._known: dict[str, Link | None] = {}

    def __call__(self, name: str, /) -> Link | None:
        """The link to an op, if the name is one. It never warns."""
        if name not in self._known:
            self._known[name] = None if "." in name else self._op(name)
        return self._known[name]

    def to_op(self, target: str, location: nodes.Node) -> Link | None:
        link = self._op(target)
        name, _, member = target.partition(".")
        if link is None:
            if name in self.registry:
                members = member_names(self.registry.op(name))
                near = suggestion(member, members) or f"; it has: {', '.join(members) or 'none'}"
                message = f"{name} has no attribute, input or output {member!r}{near}"
            else:
                message = unknown_op(target, self.registry)
            self.warn(Cause.UNKNOWN_OP, message, location)
        elif not link.uri and name in self.catalog.hidden_ops and name not in self.catalog.ops:
            self.warn(Cause.UNKNOWN_OP, f"the section on {name} {_LEFT_OUT}", location)
        return link

    def to_node(self, target: str, location: nodes.Node) -> Link | None:
        if found := self.catalog.node(target):
            return Link(self._local(*found)) if found[1] else None
        if uri := self._intersphinx("node", target):
            return Link(uri)
        graph, _, name = target.partition(":")
        if graph in self.catalog.graphs:
            near = self.catalog.node_names[graph].suggestion(name)
            near = near if name else "; write graph:node, or use :ref: for the whole graph"
            message = f"the graph {graph!r} has no node {name!r}{near}"
        elif graph in self.catalog.hidden_graphs:
            message = f"the graph {graph!r} {_LEFT_OUT}"
        elif self.catalog.has_graph(graph):
            return None  # Its directive has said why.
        else:
            names = ", ".join(self.catalog.graphs) or "none"
            near = suggestion(graph, self.catalog.graphs) or f"; the named graphs are: {names}"
            message = f"no graph has the :name: {graph!r} (the form is graph:node){near}"
        self.warn(Cause.UNKNOWN_NODE, message, location)
        return None

    def wrap(self, link: Link | None, content: nodes.Element) -> nodes.Element:
        if link and link.uri:
            return reference_node(link, content)
        # Other formats would print the explanation in brackets.
        if link and link.tooltip and self.builder.format == "html":
            return nodes.abbreviation("", "", content, explanation=link.tooltip)
        return content

    def _op(self, target: str) -> Link | None:
        name, dot, member = target.partition(".")
        is_known = name in self.registry
        note = self.registry.note(name) if is_known else ""
        if dot and is_known:
            op = self.registry.op(name)
            is_known = member in member_names(op)
            if op and member in op.attrs:
                note = self.registry.attr_note(op, member)
        docname = self.catalog.op_page(target)
        uri = self._local(docname, op_anchor(target)) if docname else ""
        uri = uri or self._intersphinx("op", target) or (raw_ops_page(name) if is_known else "")
        return Link(uri, note.replace("`", "")) if uri or is_known else None

    def _local(self, docname: str, anchor: str) -> str:
        # singlehtml's own URIs end in "#document-x", after which no anchor can follow.
        is_html = self.builder.format == "html"
        if is_html and (docname == self.docname or self.builder.name == "singlehtml"):
            return f"#{anchor}"
        try:
            return f"{self.builder.get_relative_uri(self.docname, docname)}#{anchor}"
        except NoUri:
            return ""

    def _intersphinx(self, kind: str, target: str) -> str:
        if not getattr(self.builder.config, "intersphinx_mapping", None):
            return ""
        from sphinx.ext.intersphinx import resolve_reference_detect_inventory

        node = pending_xref(refdomain="tf", reftype=kind, reftarget=target, refdoc=self.docname)
        found = resolve_reference_detect_inventory(self.builder.env, node, nodes.literal())
        return str(found["refuri"]) if found else ""


def unknown_op(name: str, registry: Registry) -> str:
    remedy = "; for a custom op, give its definition in tfops_sources or :source:"
    return f"unknown op {name!r}{op_suggestion(name, registry.names) or remedy}"
