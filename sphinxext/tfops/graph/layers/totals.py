"""What a layer that holds others adds up to."""

from collections.abc import Iterable

from sphinxext.tfops.graph.layers.model import Layer, total_cost
from sphinxext.tfops.graph.layers.summary import summary
from sphinxext.tfops.graph.views.model import Edge


def total_up(layer: Layer) -> Layer:
    """Fills in a layer from its children."""
    leaves = layer.leaves()
    inside = set(leaves)
    children = layer.children
    layer.parameters = sum(child.parameters for child in children)
    layer.multiply_adds = total_cost(children)
    layer.sources = [*{it: None for one in children for it in one.sources if it not in inside}]
    layer.exits = [exit for child in children for exit in child.exits if exit[1] not in inside]
    layer.output = main_output(layer.exits[-8:]) or children[-1].output
    layer.kind = summary(leaves)
    return layer


def main_output(exits: Iterable[tuple[Edge, Layer | None]]) -> Edge | None:
    """Of a layer's results, such as a sequence with its states or its mask, the main one."""

    def rank(edge: Edge) -> tuple[bool, bool, int]:
        dtype, dims = edge.dtype or "", edge.fact.dims
        return dtype not in ("variant", "resource"), "float" in dtype, len(dims or ())

    edges = [*dict.fromkeys(edge for edge, _ in exits)]
    return max(reversed(edges), key=rank) if len(edges) > 1 else next(iter(edges), None)
