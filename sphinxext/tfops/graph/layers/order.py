"""The order in which neighbouring layers are read."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.graph.walks import in_order, reach


def reading_order(
    flow: Dataflow, steps: Mapping[Layer, Sequence[Entry]], plain: Container[Layer]
) -> list[Layer]:
    """Each layer after its sources, and otherwise as in the file, with two exceptions.

    A chain of layers stays in one piece, and plain ops that no other layer needs come last.
    """
    owner = {step: layer for layer, own in steps.items() for step in own}

    def earlier(step: Entry) -> list[Entry]:
        condition = flow.conditions.get(step)
        return flow.sources[step] + flow.origins(condition) if condition else flow.sources[step]

    sources = {
        layer: {owner.get(it) for step in own for it in earlier(step)} - {layer}
        for layer, own in steps.items()
    }
    users = Counter(source for found in sources.values() for source in found)

    def sources_of(layer: Layer) -> list[Layer]:
        return [*filter(None, sources[layer])]

    needed = reach((layer for layer in steps if layer not in plain), sources_of)
    places = {layer: flow.position[own[-1]] for layer, own in steps.items()}
    layers = sorted(steps, key=places.__getitem__)
    for layer in layers:
        match [*sources[layer]]:
            case [Layer() as source] if users[source] == 1:
                places[layer] = places[source]
    layers.sort(key=lambda layer: (layer not in needed, places[layer]))
    return in_order(layers, sources_of)
