"""A view's inputs and outputs, with their types."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from sphinxext.tfops.graph.model import Port
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError, dims_of, same_dims
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.flow import sources_of
from sphinxext.tfops.graph.views.interface import Interface
from sphinxext.tfops.graph.views.model import MEASURE, OPTIONAL, UNUSED, Block, Edge, Terminal
from sphinxext.tfops.graph.wiring import Endpoint, Wired

_FindEdge = Callable[[Endpoint], Edge | None]


def endpoints_of(program: Program, ports: Iterable[Port | Terminal]) -> list[Endpoint]:
    return [program.main.endpoints(name)[0] for port in ports for name in port.tensors]


def terminals_of(
    shapes: Shapes, interface: Interface, needed: set[Wired], find_edge: _FindEdge
) -> tuple[list[Terminal], list[Terminal]]:
    program, main = shapes.program, shapes.program.main

    def terminal(port: Port, remark: str = "") -> Terminal:
        dtype, shape, ends = port.dtype, port.shape, endpoints_of(program, [port])
        if port.kind == "sparse":  # Its values come second.
            ends[:2] = reversed(ends[:2])
        for endpoint in ends[:1]:
            edge = find_edge(endpoint)
            wired = main.by_name.get(endpoint.node)
            if wired and port.kind != "composite":
                dtype = dtype or wired.output_dtype(endpoint.port)
            found = shapes.main.fact(endpoint)
            for fact in (found, edge.fact if edge else found) if not port.kind else ():
                with suppress(MisfitError):
                    shape = Fact(same_dims(dims_of(shape), fact.dims)).shape
        edges = tuple(filter(None, map(find_edge, ends)))
        remark = "; ".join(filter(None, (port.kind, remark)))
        return Terminal(port.key, port.tensors, dtype, shape, edges, remark)

    def nodes_of(ports: Sequence[Port]) -> list[Wired]:
        return [*filter(None, (main.by_name.get(end.node) for end in endpoints_of(program, ports)))]

    all_sources = sources_of(program)
    sources = [wired for wired in main.nodes if wired in needed and wired in all_sources]
    if interface.inputs is None:
        sources.sort(key=lambda wired: wired.node.op == traits.OPTIONAL_PLACEHOLDER)
        ports: Sequence[Port] = [
            Port("", (f"{wired.node.name}:{port}",), None, None)
            for wired in sources
            for edge in [find_edge(Endpoint(wired.node.name, 0))]
            for port in (sorted(edge.source.consumers) if edge else None) or [0]
        ]
    else:
        ports = interface.inputs
    inputs = [
        terminal(port, _remark_on_input(nodes_of([port]), needed, all_sources)) for port in ports
    ]
    named = set(nodes_of(ports))
    inputs += [
        terminal(Port("", (f"{wired.node.name}:0",), None, None), "not in the signature")
        for wired in sources
        if wired not in named and wired.node.op == traits.PLACEHOLDER
    ]
    outputs = [terminal(port) for port in interface.outputs]
    return inputs, outputs + [terminal(port, MEASURE) for port in interface.measures]


def unused_ports(inputs: Sequence[Terminal], main: Block) -> Iterator[Terminal]:
    """What else the file's nodes take from these inputs' nodes, such as an iterator's labels."""
    sources = {edge.source.wired for one in inputs for edge in one.edges}
    named = {name for one in inputs for name in one.tensors}
    for entry in main.entries:
        for port in sorted(entry.consumers) if entry.wired in sources else ():
            if (name := f"{entry.name}:{port}") not in named:
                edge = Edge(entry, port)
                yield Terminal("", (name,), edge.dtype, edge.shape, (edge,), UNUSED)


def _remark_on_input(parts: Sequence[Wired], needed: set[Wired], sources: set[Wired]) -> str:
    if not parts:
        return ""
    if needed.isdisjoint(parts):
        return UNUSED
    if parts[0].node.op == traits.OPTIONAL_PLACEHOLDER:
        return OPTIONAL
    if parts[0].constant:
        return "if not fed, the graph uses a stored value"
    if parts[0] not in sources:
        return "if not fed, the graph computes it"
    return "if not fed, the input pipeline supplies it" if parts[0].inputs else ""
