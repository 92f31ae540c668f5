"""Assembles a view from a graph and the author's options."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sphinxext.tfops.errors import ChildError, InputError
from sphinxext.tfops.graph.layers.build import build_layers
from sphinxext.tfops.graph.layers.outline import Outline, in_blocks
from sphinxext.tfops.graph.ops.traits import MERGES
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views import housekeeping, literal
from sphinxext.tfops.graph.views.chosen import chosen_outputs, whole_names
from sphinxext.tfops.graph.views.cost import count_cost
from sphinxext.tfops.graph.views.flow import samples_of
from sphinxext.tfops.graph.views.functions import with_signature_for
from sphinxext.tfops.graph.views.input_shapes import fed_shapes, require_fit
from sphinxext.tfops.graph.views.interface import (
    Interface,
    choose_interface,
    chosen_function,
    output_named,
    real_signatures,
)
from sphinxext.tfops.graph.views.model import (
    MEASURE,
    MODEL,
    NODES,
    Entry,
    Selection,
    Terminal,
    View,
    ViewOptions,
)
from sphinxext.tfops.graph.views.parameters import count_parameters
from sphinxext.tfops.graph.views.select import select
from sphinxext.tfops.graph.views.tables import tables_used
from sphinxext.tfops.graph.views.terminals import endpoints_of, terminals_of, unused_ports
from sphinxext.tfops.graph.views.trace import ExpansionError, Trace
from sphinxext.tfops.graph.wiring import Wired

MAX_KEPT_SELECTIONS = 64


class Views:
    """The views of one model, with every entry listed. Its calls are followed once for all.

    Raises InputError when an option misses the graph.
    """

    def __init__(self, plain: Shapes, options: ViewOptions) -> None:
        main, names = plain.program.main, whole_names(options.outputs)
        outer = {name for name in names if main.endpoints(name)[0].node in main.by_name}
        is_top_level = outer.issuperset(names)
        start = options._replace(outputs=names if is_top_level else ())
        if path := chosen_function(plain.program.graph, start):
            plain = Shapes(with_signature_for(plain.program, path))
            start = start._replace(signature=path)
        has_start = names or start.signature or real_signatures(plain.program.graph)
        self.default = MODEL if has_start else NODES
        self._selected: dict[tuple[str, Selection], View] = {}
        self._builder = builder = _Builder(plain, start)
        if not is_top_level:
            inner = chosen_outputs(builder.view(), [name for name in names if name not in outer])
            builder.choose([inner.get(name, name) for name in names])

    def selected(self, kind: str, selection: Selection) -> View:
        """A page asks for its view twice: to check it, and to write it."""
        if view := self._selected.get((kind, selection)):
            return view
        view = select(self.of(kind), selection)
        if len(self._selected) < MAX_KEPT_SELECTIONS:
            self._selected[kind, selection] = view
        return view

    def of(self, kind: str) -> View:
        kind = kind or self.default
        if kind == NODES:
            return self._nodes
        if self._followed.layers is None:
            raise ExpansionError
        return replace(self._followed, kind=kind)

    @cached_property
    def _followed(self) -> View:
        return self._builder.view(may_stop=True)

    @cached_property
    def _nodes(self) -> View:
        shapes = self._builder.shapes
        main, functions = literal.main_block(shapes), literal.function_blocks(shapes)
        everything = [entry for block in (main, *functions.values()) for entry in block.walk()]
        inputs = self._followed.inputs
        if self._builder.interface.inputs is None:
            inputs = [*inputs, *unused_ports(inputs, main)]
        return replace(
            self._followed,
            kind=NODES,
            inputs=inputs,
            main=main,
            functions=functions,
            selected=everything,
            listed=dict.fromkeys(everything),
            aliases={},
        )


class _Builder:
    def __init__(self, plain: Shapes, options: ViewOptions) -> None:
        self.plain = plain
        self.program = program = plain.program
        self.interface = choose_interface(program, options, housekeeping.own_roles(program))
        self.shapes, self.problem = _shapes_for(plain, self.interface, options)
        self.input_shapes = options.input_shapes
        self.is_chosen = bool(options.outputs)
        #: The outputs that lie inside functions, by their places among all outputs.
        self.inner: dict[int, Terminal] = {}
        #: Those of the whole model, which tell its batch axis.
        self.results = endpoints_of(program, self.interface.outputs)

    def choose(self, outputs: Sequence[str | Terminal]) -> None:
        """Other outputs for the same inputs: top-level names, or tensors of an earlier view."""
        ports = [output_named(self.program, one) for one in outputs if isinstance(one, str)]
        self.interface = self.interface._replace(outputs=ports, measures=())
        self.inner = {place: one for place, one in enumerate(outputs) if not isinstance(one, str)}
        self.is_chosen = True

    def view(self, may_stop: bool = False) -> View:
        """With `may_stop`, calls that expand too far leave a view of only inputs and outputs."""
        program, interface = self.program, self.interface
        trace = Trace(self.shapes, _fed_nodes(program, interface))
        try:
            traced, needed, inner = self._follow(trace)
        except ExpansionError:
            if not may_stop:
                raise
            traced, needed, inner = None, set(program.main.nodes), []
        if self.input_shapes:
            require_fit(self.plain, self.shapes, self.input_shapes, needed)
        inputs, outputs = terminals_of(self.shapes, interface, needed, trace.known_edge)
        if inner:
            inputs = [one for one in inputs if any(it.source.wired in needed for it in one.edges)]
        for place, terminal in zip(self.inner, inner, strict=False):
            outputs.insert(place, terminal)
        everything = [*trace.main.walk()]
        view = View(
            program,
            MODEL,
            trace.main,
            {},
            interface.signature,
            self.is_chosen,
            inputs,
            outputs,
            everything,
            dict.fromkeys(everything),
            Outline(),
            problem=self.problem,
            needed=needed,
        )
        return view if traced is None else self._measured(view, trace, traced, needed)

    def _follow(self, trace: Trace) -> tuple[list[Entry], set[Wired], list[Terminal]]:
        """All entries of the model, the nodes that it needs, and its outputs inside functions."""
        program = self.program
        results = [*map(trace.edge, endpoints_of(program, self.interface.outputs))]
        inner = [
            replace(one, edges=tuple(map(trace.edge_like, one.edges)))
            for one in self.inner.values()
        ]
        results += [edge for one in inner for edge in one.edges]
        for edge in results:
            edge.source.folded = False
        trace.follow()
        needed = set(trace.visited)
        for endpoint in endpoints_of(program, self.interface.inputs or ()) if not inner else ():
            trace.edge(endpoint)
        return trace.finish(), needed, inner

    def _measured(self, view: View, trace: Trace, traced: list[Entry], needed: set[Wired]) -> View:
        program = self.program
        # A loss is named, but not followed.
        outputs = [one for one in view.outputs if one.remark != MEASURE]
        results = [edge.source for one in outputs for edge in one.edges]
        signature = "" if self.inner else view.signature
        parameters = count_parameters(program, traced, results, signature)
        fed = endpoints_of(program, view.inputs)
        used = [end for end in fed if program.main.by_name.get(end.node) in needed]
        cost = count_cost(self.shapes, trace.main, used, self.results, needed)
        layers = build_layers(self.shapes, trace.main, (view.inputs, outputs), parameters, cost)
        return replace(
            view,
            aliases=trace.aliases(),
            parameters=parameters,
            cost=cost,
            tables=tables_used(self.plain, traced),
            layers=layers,
            outline=Outline(in_blocks(layers)),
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


def _fed_nodes(program: Program, interface: Interface) -> list[str]:
    """Where following stops. A node with several outputs may still be needed for the others."""
    if interface.inputs is None:
        return [wired.node.name for wired in samples_of(program)]
    ends = endpoints_of(program, interface.inputs)
    found = (program.main.by_name.get(endpoint.node) for endpoint in ends)
    return [
        wired.node.name
        for wired in found
        if wired and (wired.output_slot(1) is None or wired.node.op in MERGES)
    ]
