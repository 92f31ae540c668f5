"""Assembles a view from a graph and the author's options."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from sphinxext.tfops.errors import ChildError, InputError
from sphinxext.tfops.graph.model import Port
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import MERGES
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError, dims_of, same_dims
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views import housekeeping, literal
from sphinxext.tfops.graph.views.cost import count_cost
from sphinxext.tfops.graph.views.flow import samples_of, sources_of
from sphinxext.tfops.graph.views.functions import with_signature_for
from sphinxext.tfops.graph.views.input_shapes import fed_shapes, require_fit
from sphinxext.tfops.graph.views.interface import (
    Interface,
    choose_interface,
    chosen_function,
    real_signatures,
)
from sphinxext.tfops.graph.views.model import (
    FOLDED,
    UNREACHED,
    Block,
    Edge,
    Entry,
    Terminal,
    View,
    ViewOptions,
)
from sphinxext.tfops.graph.views.parameters import count_parameters
from sphinxext.tfops.graph.views.tables import tables_used
from sphinxext.tfops.graph.views.trace import ExpansionError, Trace
from sphinxext.tfops.graph.wiring import Endpoint, Wired

_FindEdge = Callable[[Endpoint], Edge | None]


def build_view(plain: Shapes, options: ViewOptions) -> View:
    """The view with every entry listed. Raises InputError when an option misses the graph."""
    program = plain.program
    if path := chosen_function(program.graph, options):
        program, options = with_signature_for(program, path), options._replace(signature=path)
        plain = Shapes(program)
    has_start = options.outputs or options.signature or real_signatures(program.graph)
    is_model = options.view == "model" or bool(not options.view and has_start)
    function_roles = housekeeping.function_roles(program)
    node_roles = housekeeping.own_roles(program, function_roles)
    interface = choose_interface(program, options, node_roles)

    shapes, problem = _shapes_for(plain, interface, options)
    trace = Trace(shapes, _fed_nodes(program, interface))
    try:
        traced, needed = _follow(trace, interface)
    except ExpansionError:
        if is_model:
            raise
        traced, needed = None, set(program.main.nodes)
    if options.input_shapes:
        require_fit(plain, shapes, options.input_shapes, needed)

    left_out: Counter[str] = Counter()
    find_edge: _FindEdge
    if is_model:
        main, functions = trace.main, {}
        find_edge = trace.known_edge
        shown = {entry.wired for entry in main.walk()}
        spread = housekeeping.with_suppliers(program, node_roles, trace.visited)
        left_out[FOLDED] = sum(one.node not in program.added for one in trace.visited - shown)
        for function in (None, *program.graph.functions):
            body = program.body(function) if function else program.main
            default = function_roles.get(function, UNREACHED) if function else UNREACHED
            unvisited = (
                wired
                for wired in body.nodes
                if wired not in trace.visited and wired.node not in program.added
            )
            left_out.update(spread.get(wired, default) for wired in unvisited)
    else:
        main, functions = literal.main_block(shapes), literal.function_blocks(shapes)
        find_edge = _finder(main)

    everything = [entry for block in (main, *functions.values()) for entry in block.walk()]
    inputs, outputs = _terminals(shapes, interface, needed, find_edge)
    parameters = cost = None
    if traced is not None:
        results = [trace.edge(end).source for end in _endpoints(program, interface.outputs)]
        parameters = count_parameters(program, traced, results, interface.signature)
        used = [
            end
            for end in _endpoints(program, inputs)
            if program.main.by_name.get(end.node) in needed
        ]
        cost = count_cost(shapes, trace.main, used, _endpoints(program, interface.outputs), needed)
    return View(
        program,
        is_model,
        main,
        functions,
        interface.signature,
        bool(options.outputs),
        inputs,
        outputs,
        parameters,
        needed,
        everything,
        dict.fromkeys(everything),
        trace.aliases() if is_model else {},
        +left_out,
        tables_used(plain, traced or ()),
        cost,
        problem,
    )


def _shapes_for(
    plain: Shapes, interface: Interface, options: ViewOptions
) -> tuple[Shapes, InputError | None]:
    """With why TensorFlow could add nothing to them, if it was asked and failed."""
    fed = fed_shapes(plain, interface, options.input_shapes)
    shapes = plain.feeding(fed) if fed else plain
    if ask := plain.program.graph.reading.ask_tensorflow:
        fixed = {end.node: shape for end in fed if (shape := shapes.main.fact(end).shape)}
        try:
            return Shapes(plain.program, fed, ask(fixed)), None
        except ChildError as error:
            return shapes, error
    return shapes, None


def _endpoints(program: Program, ports: Iterable[Port | Terminal]) -> list[Endpoint]:
    return [program.main.endpoints(name)[0] for port in ports for name in port.tensors]


def _fed_nodes(program: Program, interface: Interface) -> list[str]:
    """Where following stops. A node with several outputs may still be needed for the others."""
    if interface.inputs is None:
        return [wired.node.name for wired in samples_of(program)]
    ends = _endpoints(program, interface.inputs)
    found = (program.main.by_name.get(endpoint.node) for endpoint in ends)
    return [
        wired.node.name
        for wired in found
        if wired and (wired.output_slot(1) is None or wired.node.op in MERGES)
    ]


def _follow(trace: Trace, interface: Interface) -> tuple[list[Entry], set[Wired]]:
    """All entries of the model, and the nodes that its outputs need."""
    for endpoint in _endpoints(trace.program, interface.outputs):
        trace.edge(endpoint).source.folded = False
    trace.follow()
    needed = set(trace.visited)
    for endpoint in _endpoints(trace.program, interface.inputs or ()):
        trace.edge(endpoint)
    return trace.finish(), needed


def _finder(block: Block) -> _FindEdge:
    by_name = {entry.name: entry for entry in reversed(block.entries)}
    return lambda end: Edge(by_name[end.node], end.port) if end.node in by_name else None


def _terminals(
    shapes: Shapes, interface: Interface, needed: set[Wired], find_edge: _FindEdge
) -> tuple[list[Terminal], list[Terminal]]:
    program, main = shapes.program, shapes.program.main

    def terminal(port: Port, remark: str = "") -> Terminal:
        dtype, shape, ends = port.dtype, port.shape, _endpoints(program, [port])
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
        return [*filter(None, (main.by_name.get(end.node) for end in _endpoints(program, ports)))]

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
    return inputs, outputs + [terminal(port, "a loss or metric") for port in interface.measures]


def _remark_on_input(parts: Sequence[Wired], needed: set[Wired], sources: set[Wired]) -> str:
    if not parts:
        return ""
    if needed.isdisjoint(parts):
        return "the outputs don't depend on it"
    if parts[0].node.op == traits.OPTIONAL_PLACEHOLDER:
        return "optional"
    if parts[0].constant:
        return "if not fed, the graph uses a stored value"
    if parts[0] not in sources:
        return "if not fed, the graph computes it"
    return "if not fed, the input pipeline supplies it" if parts[0].inputs else ""
