"""A model's layers, each with its nodes, weights, neighbours and totals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.find import find_layers
from sphinxext.tfops.graph.layers.model import Kind, Layer, Loop, total_cost, walk
from sphinxext.tfops.graph.ops import layer_parts, traits
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.cost import trips_of
from sphinxext.tfops.graph.views.model import Block, Cost, Edge, Entry, Parameters, Terminal
from sphinxext.tfops.graph.views.naming import UniqueNames
from sphinxext.tfops.graph.views.regions import regions_of
from sphinxext.tfops.graph.walks import in_order

_REUSE = re.compile(r"(_\d{1,9}){1,3}")
_MAX_KINDS_IN_A_SUMMARY = 3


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
        found = (it for edge in terminal.edges for it in self.flow.origins(edge.source))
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
    flow = Dataflow(main, sources, results, parameters.weights)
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
    unplaced = _share_out_weights(flow, home, leaves, parameters)
    _mark_loops(shapes, main, top, home)
    for leaf in leaves:
        leaf.multiply_adds = cost.of(leaf.entries)
        leaf.output = _output(leaf.exits) or Edge(leaf.steps[-1], 0)
    top = _without_outer_scopes(_completed(top, flow))
    left_cost = cost.of(entry for entry in cost.counts if entry not in home)
    if unplaced or left_cost != 0:
        kind = Kind("in no layer", is_recognised=False)
        top.append(Layer("(other)", "(other)", kind, parameters=unplaced, multiply_adds=left_cost))
    unique = UniqueNames()
    for layer in walk(top):
        layer.name = unique.claim(layer.name)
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
        if found := of_scope(entry.name[:1000]):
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


def _output(exits: Iterable[tuple[Edge, Layer | None]]) -> Edge | None:
    """Of a layer's results, such as a sequence with its states or its mask, the main one."""

    def rank(edge: Edge) -> tuple[bool, bool, int]:
        dtype, dims = edge.dtype or "", edge.fact.dims
        return dtype not in ("variant", "resource"), "float" in dtype, len(dims or ())

    edges = [*dict.fromkeys(edge for edge, _ in exits)]
    return max(reversed(edges), key=rank) if len(edges) > 1 else next(iter(edges), None)


def _share_out_weights(
    flow: Dataflow, home: dict[Entry, Layer], leaves: Sequence[Layer], parameters: Parameters
) -> int:
    """Gives each weight to the first layer that uses it. Returns the parameters that are left."""
    owners: dict[object, Layer] = {}

    def give(weight: Entry, leaf: Layer) -> None:
        # Each call of a function has its own entries for the same constants.
        if weight.wired not in owners:
            owners[weight.wired] = leaf
            leaf.weights.append(weight)
            leaf.parameters += sizes.get(weight.wired, 0)
        elif owners[weight.wired] is not leaf:
            leaf.shares_with = leaf.shares_with or owners[weight.wired]

    sizes = {entry.wired: size for entry, size in parameters.sizes.items()}
    for step in flow.steps:
        for weight in flow.weights_of(step):
            give(weight, home[step])
    for weight in parameters.sizes:
        users = (user for port in weight.consumers.values() for user in port)
        if weight.wired not in owners and (leaf := next(filter(None, map(home.get, users)), None)):
            give(weight, leaf)
    by_label: dict[str, Layer] = {}
    for leaf in leaves:
        _take_keras_name(leaf)
        by_label.setdefault(leaf.label.rpartition("/")[2], leaf)
    for variable in parameters.unread:
        scopes = variable.name.split("/")[-2::-1]
        if leaf := next(filter(None, map(by_label.get, scopes)), None):
            leaf.parameters += variable.shape.size or 0
    return parameters.count - sum(leaf.parameters for leaf in leaves)


def _take_keras_name(leaf: Layer) -> None:
    """Tracing numbers a scope anew each time that its layer is called."""
    outer, slash, own = leaf.label.rpartition("/")
    names = [name for weight in leaf.weights[:1] for name in weight.stored_name.split("/")[:-1]]
    if leaf.shares_with and not leaf.weights:
        names = [leaf.shares_with.label.rpartition("/")[2]]
    for name in names if own not in names else ():
        if name and own.startswith(name) and _REUSE.fullmatch(own[len(name) :]):
            leaf.label = outer + slash + name


def _mark_loops(
    shapes: Shapes, main: Block, top: Sequence[Layer], home: dict[Entry, Layer]
) -> None:
    """A loop belongs to the smallest layer that holds all that goes round it."""
    if not any(entry.op in traits.LOOPS or entry.op == traits.LOOP_CONDITION for entry in home):
        return
    parent = {child: layer for layer in walk(top) for child in layer.children}
    _, regions = regions_of(main)
    inside: dict[int, list[Layer]] = defaultdict(list)
    loops = {}
    for leaf in (layer for layer in walk(top) if not layer.children):
        for region in dict.fromkeys(map(regions.__getitem__, leaf.steps)):
            while region.outer:
                if region.is_loop:
                    loops[id(region)] = region
                    inside[id(region)].append(leaf)
                region = region.outer
    for key, region in sorted(loops.items(), key=lambda item: -item[1].depth):
        level = [*dict.fromkeys(inside[key])]
        paths = [_path(leaf, parent) for leaf in level]
        shared = [step[0] for step in zip(*paths, strict=False) if len({*step}) == 1]
        # Where no scope holds just the loop, each of its layers is marked.
        is_just_it = shared and len(shared[-1].leaves()) <= 2 * len(level)
        for layer in shared[-1:] if is_just_it else level:
            layer.loop = Loop(trips_of(shapes, region))


def _path(layer: Layer, parent: dict[Layer, Layer]) -> list[Layer]:
    return [*_path(parent[layer], parent), layer] if layer in parent else [layer]


def _completed(layers: Sequence[Layer], flow: Dataflow) -> list[Layer]:
    """In order, and with the totals of those that hold others."""
    for layer in layers:
        if layer.children:
            layer.children = _completed(layer.children, flow)
            total_up(layer)
    owner = {leaf: layer for layer in layers for leaf in layer.leaves()}
    last = dict.fromkeys(layers, 0)
    for leaf, layer in owner.items():
        last[layer] = max(last[layer], flow.position[leaf.steps[-1]])
    return in_order(
        sorted(layers, key=last.__getitem__),
        lambda layer: (owner[it] for it in layer.sources if isinstance(it, Layer) and it in owner),
    )


def total_up(layer: Layer) -> Layer:
    """Fills in a layer from its children."""
    leaves = layer.leaves()
    inside = set(leaves)
    children = layer.children
    layer.parameters = sum(child.parameters for child in children)
    layer.multiply_adds = total_cost(children)
    layer.sources = [*{it: None for one in children for it in one.sources if it not in inside}]
    layer.exits = [exit for child in children for exit in child.exits if exit[1] not in inside]
    layer.output = _output(layer.exits[-8:]) or children[-1].output
    layer.kind = _summary(leaves)
    return layer


def with_children(layer: Layer, children: list[Layer]) -> Layer:
    return layer if children == layer.children else total_up(replace(layer, children=children))


def _summary(leaves: Sequence[Layer]) -> Kind:
    """What some layers are made of: "4 Conv2D, 4 BatchNormalization, residual"."""
    telling = [leaf for leaf in leaves if leaf.kind.is_recognised and _has_weights(leaf)]
    if not telling or len(leaves) <= _MAX_KINDS_IN_A_SUMMARY:
        telling = list(leaves)
    counts = Counter(leaf.kind.name.removesuffix(", …") for leaf in telling)
    ranked = sorted(
        counts, key=lambda name: (layer_parts.plainness(name.rpartition(" ")[2]), -counts[name])
    )
    # A normalisation is named even where other kinds crowd it out.
    shown = {*ranked[:_MAX_KINDS_IN_A_SUMMARY], *(it for it in counts if "Normalization" in it)}
    names = [
        name if count == 1 else f"{count:,} {name}"
        for name, count in counts.items()
        if name in shown
    ]
    settings = []
    kernels = {dict(leaf.kind.settings).get("kernel", "") for leaf in telling} - {""}
    if len(kernels) > 1 and len(leaves) > _MAX_KINDS_IN_A_SUMMARY:
        least, *_, most = sorted(kernels, key=lambda text: [*map(int, text.split("×"))])
        settings.append(("kernels", f"kernels {least} to {most}"))
    if any(map(_has_weights, telling)) and any(
        leaf.kind.name == "Add" for leaf in leaves if leaf not in telling[:3]
    ):
        settings.append(("residual", "residual"))
    name = ", ".join([*names, "…"] if len(shown) < len(counts) else names)
    return Kind(name, tuple(settings), is_recognised=False)


def _has_weights(leaf: Layer) -> bool:
    return bool(leaf.weights or leaf.shares_with)


def _without_outer_scopes(top: list[Layer]) -> list[Layer]:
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
