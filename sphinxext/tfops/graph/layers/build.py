"""A model's layers, each with its nodes, weights, neighbours and totals."""

from collections.abc import Sequence
from dataclasses import dataclass

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.find import find_layers
from sphinxext.tfops.graph.layers.loops import mark_loops
from sphinxext.tfops.graph.layers.model import Kind, Layer, walk
from sphinxext.tfops.graph.layers.run import weight_dims
from sphinxext.tfops.graph.layers.totals import first_result, main_output, total_up
from sphinxext.tfops.graph.layers.weights import share_out_weights
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.model import Block, Cost, Edge, Entry, Parameters, Terminal
from sphinxext.tfops.graph.views.naming import MAX_SCOPE_LENGTH, UniqueNames


@dataclass(frozen=True, slots=True, eq=False)
class Layers:
    """Its entries and edges are those of the model as it was followed, in any view."""

    #: In order. A scope around the whole model is left out.
    top: Sequence[Layer]
    #: The layer without children that holds each entry. The inputs' own nodes have none.
    home: dict[Entry, Layer]
    flow: Dataflow
    inputs: Sequence[Terminal]
    outputs: Sequence[Terminal]

    def behind(self, terminal: Terminal) -> list[Layer | Entry]:
        """The layers, or the inputs, that an output comes from."""
        found = (it for edge in terminal.edges for it in self.flow.origins(edge))
        return [*dict.fromkeys(self.home.get(entry, entry) for entry in found)]


def build_layers(
    shapes: Shapes,
    main: Block,
    ends: tuple[Sequence[Terminal], Sequence[Terminal]],
    parameters: Parameters,
    cost: Cost,
) -> Layers:
    inputs, outputs = ends
    results = [edge for terminal in outputs for edge in terminal.edges]
    sources = (edge.source for terminal in inputs for edge in terminal.edges)
    # A fused normalisation takes empty arrays for the statistics that it computes itself.
    weights = {weight for weight in parameters.weights if 0 not in weight_dims(weight)}
    flow = Dataflow(main, sources, results, weights)
    top = find_layers(flow)
    leaves = sorted(
        (layer for layer in walk(top) if not layer.children),
        key=lambda leaf: flow.position[leaf.steps[0]],
    )
    home = _homes(flow, leaves)
    for entry in flow.entries:
        if entry in home:
            home[entry].entries.append(entry)
    _connect(flow, home, leaves, results)
    unplaced = share_out_weights(flow, home, leaves, parameters)
    mark_loops(shapes, main, top)
    for leaf in leaves:
        leaf.multiply_adds = cost.of(leaf.entries)
        leaf.output = first_result(leaf) or main_output(leaf.exits) or Edge(leaf.steps[-1], 0)
    for layer in reversed([*walk(top)]):
        if layer.children:
            total_up(layer)
    top = _without_outer_scopes(top)
    left_cost = cost.of(entry for entry in cost.counts if entry not in home)
    if unplaced or left_cost != 0:
        kind = Kind("in no layer", is_recognised=False)
        name = UniqueNames(layer.name.partition("/")[0] for layer in top).claim("(other)")
        top.append(Layer(name, name, kind, parameters=unplaced, multiply_adds=left_cost))
    return Layers(top, home, flow, inputs, outputs)


def _homes(flow: Dataflow, leaves: Sequence[Layer]) -> dict[Entry, Layer]:
    """A node that only serves goes with its scope, else with what it feeds, else what feeds it."""
    home = {step: leaf for leaf in leaves for step in leaf.steps}
    by_scope = {leaf.name: leaf for leaf in leaves}
    others = [it for it in flow.entries if it not in home and it not in flow.inputs]
    found_for: dict[str, Layer | None] = {"": None}

    def of_scope(name: str) -> Layer | None:
        passed = []
        while name not in found_for and name not in by_scope:
            passed.append(name)
            name = name.rpartition("/")[0]
        found = by_scope.get(name) or found_for[name]
        found_for.update(dict.fromkeys(passed, found))
        return found

    for entry in others:
        if found := of_scope(entry.name[:MAX_SCOPE_LENGTH]):
            home[entry] = found
    for entry in reversed(others):
        users = (user for port in entry.consumers.values() for user in port)
        inside = (inner for block in entry.blocks[::-1] for inner in block.entries[::-1])
        near = inside if entry.blocks else users
        if entry not in home and (found := next(filter(None, map(home.get, near)), None)):
            home[entry] = found
    for entry in others:
        before = (edge.source for edge in entry.inputs)
        if entry not in home and (found := next(filter(None, map(home.get, before)), None)):
            home[entry] = found
    return home


def _connect(
    flow: Dataflow, home: dict[Entry, Layer], leaves: Sequence[Layer], results: Sequence[Edge]
) -> None:
    for leaf in leaves:
        found = (home.get(source, source) for step in leaf.steps for source in flow.sources[step])
        leaf.sources = [source for source in dict.fromkeys(found) if source is not leaf]
    for entry in flow.entries:
        for edge in entry.inputs if entry in flow.data else ():
            giver = home.get(edge.source) if edge.source in flow.data else None
            if giver and giver is not home.get(entry):
                giver.exits.append((edge, home.get(entry)))
    for edge in results:
        if edge.source in home:
            home[edge.source].exits.append((edge, None))


def _without_outer_scopes(top: list[Layer]) -> list[Layer]:
    """Opens a scope that holds all weights and most layers, as a Keras model's own scope does."""
    while True:
        whole = max(top, key=lambda layer: len(layer.leaves()), default=None)
        if whole is None or not whole.children or whole.loop:
            return top
        others = [layer for layer in top if layer is not whole]
        is_all = len(whole.leaves()) >= 2 * len(others) and not any(it.parameters for it in others)
        if not is_all or {it.label for it in others} & {it.label for it in whole.children}:
            return top
        place = top.index(whole)
        top = [*top[:place], *whole.children, *top[place + 1 :]]
