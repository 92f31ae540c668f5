"""Parts the layers that take turns, whose boxes would form a cycle that the model lacks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from sphinxext.tfops.graph.layers.blocks import with_children
from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.layers.summary import main_ops
from sphinxext.tfops.graph.sketch.model import Piece
from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.graph.walks import reach


def turns(flow: Dataflow, shown: Sequence[Layer]) -> list[tuple[Layer, list[Entry]]]:
    """Runs the model one layer at a time, and gives each turn's layer and steps.

    A layer has one turn, unless it waits for another layer that waits for it.
    """
    owner = {step: layer for layer in shown for leaf in layer.leaves() for step in leaf.steps}
    upstream = _upstream_counts(flow, shown, owner)
    waiting = {step: sum(it in flow.position for it in flow.sources[step]) for step in flow.steps}
    waiting_for_others = Counter(
        layer
        for step, layer in owner.items()
        for source in flow.sources[step]
        if source in flow.position and owner.get(source) is not layer
    )
    # Steps that are left out are under None, and run as soon as they can.
    ready: dict[Layer | None, list[Entry]] = defaultdict(list)
    for step in flow.steps:
        if not waiting[step]:
            ready[owner.get(step)].append(step)

    def run(layer: Layer | None) -> list[Entry]:
        done = []
        while pending := [*ready.pop(None, ()), *ready.pop(layer, ())]:
            done += pending
            for step, user in ((it, user) for it in pending for user in flow.users[it]):
                taker = owner.get(user)
                waiting[user] -= 1
                if taker and taker is not owner.get(step):
                    waiting_for_others[taker] -= 1
                if not waiting[user]:
                    ready[taker].append(user)
        return [step for step in done if step in owner]

    def urgency(layer: Layer) -> tuple[int, bool, int]:
        return upstream[layer], waiting_for_others[layer] > 0, flow.position[ready[layer][0]]

    run(None)
    found = []
    while ready:
        layer = min(filter(None, ready), key=urgency)
        found.append((layer, run(layer)))
    return found


def _upstream_counts(
    flow: Dataflow, shown: Sequence[Layer], owner: Mapping[Entry, Layer]
) -> dict[Layer, int]:
    """Equal for the layers of one cycle, and greater for all that come after it."""
    before: dict[Layer, set[Layer]] = {layer: set() for layer in shown}
    carried: dict[Entry, set[Layer]] = {}
    for step in flow.steps:
        givers = {layer for source in flow.sources[step] for layer in carried.get(source, ())}
        if step in owner:
            before[owner[step]] |= givers
        carried[step] = {owner[step]} if step in owner else givers
    return {layer: len(reach([layer], before.__getitem__)) for layer in shown}


def piece_of(layer: Layer, steps: Set[Entry], flow: Dataflow, home: Mapping[Entry, Layer]) -> Piece:
    """What these of a layer's steps make up. Where that is one layer inside it, that layer."""
    by_leaf: dict[Layer, list[Entry]] = defaultdict(list)
    for step in sorted(steps, key=flow.position.__getitem__):
        by_leaf[home[step]].append(step)

    def part(whole: Layer) -> Layer | None:
        if whole.children:
            children = [*filter(None, map(part, whole.children))]
            return with_children(whole, children) if children else None
        own = by_leaf.get(whole, [])
        if len(own) in (0, len(whole.steps)):
            return whole if own else None
        kind = whole.kind if whole.kind.is_recognised else main_ops(own)
        return replace(whole, kind=kind, steps=own, exits=[], output=Edge(own[-1], 0))

    found = part(layer) or layer
    if found is not layer and len(found.children) == 1 and not layer.loop:
        (only,) = found.children
        if only in layer.children:
            label = only.label if layer.is_block else f"{layer.label}/{only.label}"
            return Piece(replace(only, label=label), only)
    return Piece(found, layer)
