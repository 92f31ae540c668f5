"""Marks the layers that are loops."""

from collections import defaultdict
from collections.abc import Sequence

from sphinxext.tfops.graph.layers.model import Layer, Loop
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.cost import trips_of
from sphinxext.tfops.graph.views.model import Block
from sphinxext.tfops.graph.views.regions import Region, regions_of


def mark_loops(shapes: Shapes, main: Block, top: Sequence[Layer]) -> None:
    """A loop belongs to the smallest layer that holds all that goes round it."""
    _, regions = regions_of(main)
    #: For each loop, the way from the top to each layer that has a step in it.
    inside: dict[Region, dict[Layer, tuple[Layer, ...]]] = defaultdict(dict)
    sizes: dict[Layer, int] = {}

    def visit(layer: Layer, path: tuple[Layer, ...]) -> int:
        for region in dict.fromkeys(map(regions.__getitem__, layer.steps)):
            while region.outer:
                if region.is_loop:
                    inside[region][layer] = path
                region = region.outer
        sizes[layer] = sum(visit(child, (*path, child)) for child in layer.children) or 1
        return sizes[layer]

    for layer in top:
        visit(layer, (layer,))
    for region in sorted(inside, key=lambda loop: -loop.depth):
        paths = inside[region]
        shared = [level[0] for level in zip(*paths.values(), strict=False) if len({*level}) == 1]
        # Where no scope holds just the loop, each of its layers is marked.
        is_just_it = shared and sizes[shared[-1]] <= 2 * len(paths)
        loop = Loop(trips_of(shapes, region))
        for layer in shared[-1:] if is_just_it else paths:
            layer.loop = loop
