"""The layers as one page shows them: in blocks, less those left out, and opened so far."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from sphinxext.tfops.graph.layers.blocks import MAX_SIDE_BY_SIDE, arranged, opened, pruned
from sphinxext.tfops.graph.layers.build import Layers
from sphinxext.tfops.graph.layers.model import Layer, walk

#: The most boxes of a diagram by default, with those of its inputs and outputs.
MAX_BOXES = 30
#: More inputs, or outputs, than this share a box.
MAX_END_BOXES = 3


@dataclass(slots=True, eq=False)
class Outline:
    top: Sequence[Layer] = ()
    #: The author's choice; None to open as much as fits a diagram.
    depth: int | None = None
    #: The layers that the diagram and the table show with their children.
    opened: set[Layer] = field(default_factory=set)
    #: The layers whose children have rows, open or not.
    unfolded: set[Layer] = field(default_factory=set)
    parent: dict[Layer, Layer] = field(default_factory=dict)

    def around(self, layer: Layer) -> list[Layer]:
        """The layers that hold it, the outermost last."""
        found = []
        while outer := self.parent.get(layer):
            found.append(layer := outer)
        return found

    def row_of(self, layer: Layer) -> Layer | None:
        """Itself or, if it has no row, the nearest layer around it that has one."""
        path = [layer, *self.around(layer)]
        if path[-1] not in self.top:
            return None
        return next(it for it in path if it not in self.parent or self.parent[it] in self.unfolded)

    def unfold(self, layers: Iterable[Layer]) -> None:
        """Gives these layers rows, whatever the limit."""
        for layer in layers:
            while (outer := self.parent.get(layer)) and outer not in self.unfolded:
                self.unfolded.add(layer := outer)


def room_for_layers(layers: Layers) -> int:
    ends = sum(min(len(side), MAX_END_BOXES) for side in (layers.inputs, layers.outputs))
    return min(MAX_BOXES - ends, MAX_SIDE_BY_SIDE)


def in_blocks(layers: Layers, kept: Container[Layer] | None = None) -> list[Layer]:
    return arranged(
        layers.top if kept is None else pruned(layers.top, kept), room_for_layers(layers)
    )


def outline_of(layers: Layers, top: Sequence[Layer], depth: int | None, max_rows: int) -> Outline:
    """With `max_rows` of 0, every layer has a row."""
    parent = {child: layer for layer in walk(top) for child in layer.children}
    outline = Outline(top, depth, opened(top, depth, room_for_layers(layers)), set(), parent)
    level, rows = list(top), len(top)
    while level := [layer for layer in level if layer.children]:
        # A whole level or none of it, so that like layers look alike.
        rows += sum(len(layer.children) for layer in level)
        if max_rows and rows > max_rows:
            break
        outline.unfolded.update(level)
        level = [child for layer in level for child in layer.children]
    outline.opened &= outline.unfolded if depth else outline.opened
    outline.unfolded |= outline.opened
    return outline
