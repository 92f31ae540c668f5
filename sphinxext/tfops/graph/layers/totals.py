"""What a layer that holds others adds up to."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import TypeAlias

from sphinxext.tfops.graph.layers.model import Layer, total_cost
from sphinxext.tfops.graph.layers.summary import summary
from sphinxext.tfops.graph.views.model import Edge

Exit: TypeAlias = tuple[Edge, Layer | None]


def total_up(layer: Layer) -> Layer:
    """Fills in a layer from its children."""
    leaves = layer.leaves()
    inside = set(leaves)
    children = layer.children
    layer.parameters = sum(child.parameters for child in children)
    layer.multiply_adds = total_cost(children)
    layer.sources = [*{it: None for one in children for it in one.sources if it not in inside}]
    layer.exits = [exit for child in children for exit in child.exits if exit[1] not in inside]
    layer.output = main_output(_deepest_exits(leaves, inside)[-8:]) or children[-1].output
    layer.kind = summary(leaves)
    return layer


def _deepest_exits(leaves: Sequence[Layer], inside: Container[Layer]) -> list[Exit]:
    """Those that come through the most weights. A block's cache of keys leaves it early."""
    depths: dict[object, int] = {}
    ranked: dict[tuple[bool, int], list[Exit]] = defaultdict(list)
    for leaf in leaves:
        before = max((depths.get(source, 0) for source in leaf.sources), default=0)
        depths[leaf] = before + bool(leaf.weights or leaf.shares_with)
        for edge, taker in leaf.exits:
            if taker not in inside:
                ranked["float" in (edge.dtype or ""), depths[leaf]].append((edge, taker))
    return ranked[max(ranked)] if ranked else []


def main_output(exits: Iterable[Exit]) -> Edge | None:
    """Of a layer's results, such as a sequence with its states or its mask, the main one."""

    def rank(edge: Edge) -> tuple[bool, bool, int]:
        dtype, dims = edge.dtype or "", edge.fact.dims
        return dtype not in ("variant", "resource"), "float" in dtype, len(dims or ())

    edges = [*dict.fromkeys(edge for edge, _ in exits)]
    return max(reversed(edges), key=rank) if len(edges) > 1 else next(iter(edges), None)


def first_result(leaf: Layer) -> Edge | None:
    """Of plain ops with several of the model's outputs, the first that is no count or label."""
    results = [edge for edge, taker in leaf.exits if taker is None]
    if leaf.kind.is_recognised or len(results) < 2:
        return None
    floats = (edge for edge in results if "float" in (edge.dtype or ""))
    return next((edge for edge in floats if len(edge.fact.dims or ()) > 1), None)
