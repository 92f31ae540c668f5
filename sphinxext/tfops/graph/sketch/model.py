"""A sketch: the boxes and arrows of a diagram, before layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.graph.walks import in_order

INPUT, OUTPUT = "input", "output"


@dataclass(frozen=True, slots=True, eq=False)
class Box:
    layers: tuple[Layer, ...] = ()
    #: The opened layers around it, the outermost first.
    frames: tuple[Layer, ...] = ()
    #: INPUT or OUTPUT for a box of terminals, which has no layers.
    side: str = ""
    terminals: tuple[Terminal, ...] = ()
    #: Whether it joins boxes of which none feeds another.
    is_parallel: bool = False


class Arrow(NamedTuple):
    tail: Box
    head: Box
    #: Whether it passes through layers that the author left out.
    is_indirect: bool = False


@dataclass(frozen=True, eq=False)
class Sketch:
    #: Each after all that feed it.
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]
    #: How many levels are open, if a limit keeps that below the author's depth.
    limited_depth: int | None = None

    @cached_property
    def before(self) -> dict[Box, set[Box]]:
        return self._neighbours((head, tail) for tail, head, _ in self.arrows)

    @cached_property
    def after(self) -> dict[Box, set[Box]]:
        return self._neighbours((tail, head) for tail, head, _ in self.arrows)

    def _neighbours(self, pairs: Iterable[tuple[Box, Box]]) -> dict[Box, set[Box]]:
        neighbours: dict[Box, set[Box]] = {box: set() for box in self.boxes}
        for box, other in pairs:
            neighbours[box].add(other)
        return neighbours

    def joined(self, groups: Iterable[Sequence[Box]], is_parallel: bool = False) -> "Sketch":
        """With each group as one box. No path may leave a group and come back to it."""
        new = {box: box for box in self.boxes}
        for group in groups:
            if len(group) > 1:
                new.update(dict.fromkeys(group, _join(group, is_parallel)))
        moved = (Arrow(new[tail], new[head], indirect) for tail, head, indirect in self.arrows)
        arrows = [arrow for arrow in dict.fromkeys(moved) if arrow.tail is not arrow.head]
        return replace(self, boxes=[*dict.fromkeys(new.values())], arrows=arrows).ordered()

    def ordered(self) -> "Sketch":
        return replace(self, boxes=in_order(self.boxes, self.before.__getitem__))


def _join(boxes: Sequence[Box], is_parallel: bool) -> Box:
    levels = zip(*(box.frames for box in boxes), strict=False)
    return Box(
        tuple(layer for box in boxes for layer in box.layers),
        tuple(level[0] for level in levels if len({*level}) == 1),
        boxes[0].side,
        tuple(terminal for box in boxes for terminal in box.terminals),
        is_parallel and all(box.is_parallel or len(box.layers) < 2 for box in boxes),
    )
