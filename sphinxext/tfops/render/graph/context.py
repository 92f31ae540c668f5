"""What every part of a graph's page needs to know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from sphinxext.tfops.graph.address import Address
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.checks.finding import Finding
from sphinxext.tfops.graph.compat.runtimes import Verdict
from sphinxext.tfops.graph.layers.model import Layer, walk
from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.privacy import key_constants
from sphinxext.tfops.graph.shapes.facts import Dims, Fact
from sphinxext.tfops.graph.views.model import Block, Edge, Entry, Terminal, View
from sphinxext.tfops.graph.views.naming import UniqueNames
from sphinxext.tfops.graph.views.targets import Target, name_within
from sphinxext.tfops.graph.views.terminals import endpoints_of
from sphinxext.tfops.render.anchors import entry_anchor, part_anchor
from sphinxext.tfops.render.content import Content, Inline, Link, OpLinks, Span, code
from sphinxext.tfops.render.markdown import markdown_line
from sphinxext.tfops.render.values import type_text
from sphinxext.tfops.values import DType, clipped

#: A longer list starts with its bodies closed and, in the model view, says each thing only once.
MAX_SHORT_LIST = 120


def layer_anchors(graph_id: str, view: View) -> dict[Layer, str]:
    """Blocks are named after their layers, so two may have one name."""
    unique = UniqueNames()
    return {
        layer: part_anchor("block", graph_id, unique.claim(layer.name))
        if layer.is_block
        else part_anchor("layer", graph_id, layer.name)
        for layer in walk(view.outline.top)
    }


def terminal_anchors(graph_id: str, view: View) -> dict[Terminal, str]:
    anchors: dict[str, Terminal] = {}
    for side, terminals in (("input", view.inputs), ("output", view.outputs)):
        for terminal in terminals:
            name = terminal.key or "".join(terminal.tensors)
            anchors.setdefault(part_anchor(side, graph_id, name), terminal)
    return {terminal: anchor for anchor, terminal in anchors.items()}


def listed_anchors(graph_id: str, view: View) -> dict[str, None]:
    """Those of the inputs, outputs, nodes and bodies that a page of this view has."""
    parts: Iterable[Entry | Block] = (*view.listed, *view.listed_blocks)
    of_parts = (entry_anchor(graph_id, part.key) for part in parts)
    return dict.fromkeys((*terminal_anchors(graph_id, view).values(), *of_parts))


@dataclass
class GraphContext:
    analysis: Analysis
    view: View
    #: Unique on the page.
    graph_id: str
    op_links: OpLinks
    strings: bool = False
    #: The author's notes, by what they stand beside.
    notes: Mapping[Target, Sequence[Content]] = field(default_factory=dict)
    #: None for a graph that no reader can load from a file.
    address: Address | None = None
    #: The nodes view, if the model is shown because that is too long. Its anchors stay.
    passed_over: View | None = None
    verdicts: Sequence[Verdict] = ()
    attr_rows: dict[object, list[Content]] = field(default_factory=dict)
    sources: dict[tuple[Edge, Layer | None], Sequence[Inline]] = field(default_factory=dict)
    #: The ops of the nodes that have been written so far.
    met_ops: set[str] = field(default_factory=set)
    #: Their arguments, each with its op and its side.
    met_args: set[tuple[str, str, str]] = field(default_factory=set)
    #: What follows a node's name, by its op and whether that has its note.
    op_spans: dict[tuple[str, bool], Sequence[Inline]] = field(default_factory=dict)
    #: The one just above the node being written, which needs no link to it.
    last_node: Entry | None = None
    _lines: dict[str, Sequence[Inline]] = field(default_factory=dict)
    _names: dict[Entry, Span] = field(default_factory=dict)
    _links: dict[Entry | Layer, Link | None] = field(default_factory=dict)

    def anchor(self, part: Entry | Block | Layer) -> str:
        if isinstance(part, Layer):
            return self._layer_anchors[part]
        return entry_anchor(self.graph_id, part.key)

    @cached_property
    def _layer_anchors(self) -> dict[Layer, str]:
        return layer_anchors(self.graph_id, self.view)

    @cached_property
    def is_brief(self) -> bool:
        return self.view.is_model and len(self.view.listed) > MAX_SHORT_LIST

    def layer_around(self, entry: Entry) -> Layer | None:
        """In a brief list, the row that a node is in: what that row says isn't said again."""
        layers = self.view.layers
        layer = layers.home.get(entry) if layers and self.is_brief else None
        return layer if layer and layer in self._layer_anchors else None

    def link(self, part: Entry | Layer) -> Link | None:
        """To what shows it: itself, or the nearest row around it. None if nothing does."""
        if part not in self._links:
            shown: Entry | Layer | None = part
            if isinstance(part, Entry) and part not in self._shown_arguments:
                shown = self.view.showing(part)
            if isinstance(shown, Layer):
                shown = self.view.outline.row_of(shown)
            self._links[part] = Link(f"#{self.anchor(shown)}") if shown else None
        return self._links[part]

    @cached_property
    def all_layers(self) -> list[Layer]:
        return [*walk(self.view.outline.top)]

    @cached_property
    def holding_notes(self) -> set[Layer]:
        """The layers that must be open for every note to be seen."""
        view = self.view
        home = view.layers.home if view.layers else {}
        found = {home[part] for part in self.notes if isinstance(part, Entry) and part in home}
        noted = [*found, *(part for part in self.notes if isinstance(part, Layer))]
        return found.union(*map(view.outline.around, noted))

    def function_link(self, name: str) -> Link | None:
        block = self.view.functions.get(name)
        is_listed = block in self.view.listed_blocks
        return Link(f"#{self.anchor(block)}") if block and is_listed else None

    def op_link(self, name: str) -> Link | None:
        is_function = name in self.view.program.functions
        return self.function_link(name) if is_function else self.op_links(name)

    def name(self, entry: Entry, port: int = 0, within: Layer | None = None) -> Span:
        if port or within:
            return self._name(entry, port, within)
        if entry not in self._names:
            self._names[entry] = self._name(entry, 0, None)
        return self._names[entry]

    def _name(self, entry: Entry, port: int, within: Layer | None) -> Span:
        full = entry.stored_name if entry.folded else entry.name
        is_near = within and (entry.folded or self.layer_around(entry) is within)
        text = clipped(name_within(within, entry) if within and is_near else full)
        return code(f"{text}:{port}" if port else text, link=self.link(entry))

    @cached_property
    def terminal_names(self) -> dict[Entry | Layer, str]:
        """The keys and tensor names by which a reader knows a node or, if unlisted, its layer."""
        names: dict[Entry | Layer, list[str]] = defaultdict(list)
        for one in (*self.view.inputs, *self.view.outputs):
            sources = (edge.source for edge in (*self._as_listed(one), *one.edges))
            for shown in {*filter(None, map(self.view.showing, sources))}:
                names[shown] += [one.key, *one.tensors]
        return {part: " ".join(filter(None, found)) for part, found in names.items()}

    def node_name(self, node: Node) -> Span:
        entry = self._by_node.get(node)
        return code(clipped(node.name), link=self.link(entry) if entry else None)

    def markdown(self, text: str) -> Sequence[Inline]:
        if text not in self._lines:
            self._lines[text] = markdown_line(text, lambda _: None)
        return self._lines[text]

    @cached_property
    def hidden_constants(self) -> set[Node]:
        return set() if self.strings else key_constants(self.view.program)

    @cached_property
    def _by_node(self) -> dict[Node, Entry]:
        return {entry.wired.node: entry for entry in self.view.listed if entry.wired}

    @cached_property
    def _shown_arguments(self) -> set[Entry]:
        return {argument for block in self.view.listed_blocks for argument in block.arguments}

    @cached_property
    def terminal_anchors(self) -> dict[Terminal, str]:
        return terminal_anchors(self.graph_id, self.view)

    @cached_property
    def exits(self) -> dict[Edge, list[Inline]]:
        """Where a tensor goes, other than into a node."""
        exits: dict[Edge, list[Inline]] = defaultdict(list)
        for terminal in self.view.outputs:
            if (terminal.key or terminal.tensors) and (
                anchor := self.terminal_anchors.get(terminal)
            ):
                name = code(clipped(terminal.key or terminal.tensors[0]), link=Link(f"#{anchor}"))
                for edge in self._as_listed(terminal):
                    exits[edge].append(Span(["the output ", name]))
        returns = [it for block in self.view.functions.values() for it in block.returns]
        for entry in self.view.listed:
            # A loop's body hands back unchanged what it only reads.
            read = {*entry.inputs} if entry.op in traits.LOOPS and entry.blocks else set()
            returns += [it for block in entry.blocks for it in block.returns if it[1] not in read]
        for result, edge in returns:
            exits[edge].append(Span(["the result ", code(clipped(result))]))
        return dict(exits)

    def _as_listed(self, terminal: Terminal) -> Iterator[Edge]:
        """In the nodes view, an output comes from the node that it names, even from a call."""
        view, main = self.view, self.view.program.main
        if view.is_model or not terminal.tensors:
            ends = [(view.listing(source), port) for source, port in terminal.edges]
        else:
            found = [
                (main.by_name.get(it.node), it.port)
                for it in endpoints_of(view.program, [terminal])
            ]
            ends = [(self._by_node.get(wired.node), port) for wired, port in found if wired]
        return (Edge(entry, port) for entry, port in ends if entry)

    @cached_property
    def exit_ports(self) -> dict[Entry, list[int]]:
        ports = defaultdict(list)
        for source, port in self.exits:
            ports[source].append(port)
        return dict(ports)

    @cached_property
    def faults(self) -> dict[Node | None, list[Finding]]:
        by_node = defaultdict(list)
        for finding in self.analysis.faults:
            by_node[finding.node].append(finding)
        return dict(by_node)


def type_spans(edge: Edge) -> Sequence[Inline]:
    return _type_spans(edge.dtype, edge.fact.dims)


@lru_cache(maxsize=1024)
def _type_spans(dtype: DType | None, dims: Dims | None) -> Sequence[Inline]:
    text = type_text(dtype, Fact(dims).shape)
    return (" ", code(text, "tf-type")) if text else ()
