"""Joins boxes where a sketch has too many, in all or side by side."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations, pairwise

from sphinxext.tfops.graph.layers.outline import MAX_END_BOXES
from sphinxext.tfops.graph.sketch.model import INPUT, OUTPUT, Box, Sketch

#: While there is room, this many inputs, or outputs, keep their own boxes.
_MAX_OWN_END_BOXES = 6


def within(sketch: Sketch, limit: int) -> Sketch:
    """With at most `limit` boxes."""
    for side in (INPUT, OUTPUT):
        ends = [box for box in sketch.boxes if box.side == side]
        if len(ends) > (_MAX_OWN_END_BOXES if len(sketch.boxes) <= limit else MAX_END_BOXES):
            alike: dict[Hashable, list[Box]] = defaultdict(list)
            for box in ends:
                alike[frozenset(sketch.before[box] | sketch.after[box])].append(box)
            sketch = sketch.joined(alike.values() if len(alike) <= MAX_END_BOXES else [ends])
    # No path leaves a stretch of boxes that are in order and comes back to it.
    while len(sketch.boxes) > limit:
        inner = [box for box in sketch.boxes if not box.side]
        if size := len(inner) // (2 * limit):
            starts = range(0, len(inner), size + 1)
            sketch = sketch.joined(inner[start : start + size + 1] for start in starts)
        else:
            sketch = sketch.joined([_slightest_pair(sketch, inner)])
    return sketch


def _slightest_pair(sketch: Sketch, boxes: Sequence[Box]) -> tuple[Box, Box]:
    def loss(pair: tuple[Box, Box]) -> tuple[bool, bool, int, int]:
        first, second = pair
        layers = [*first.layers, *second.layers]
        return (
            first.frames != second.frames,
            second not in sketch.after[first],
            sum(bool(layer.parameters) for layer in layers),
            len(layers),
        )

    return min(pairwise(boxes), key=loss)


def without_twins(sketch: Sketch) -> Sketch:
    """Joins layers of one kind that stand between the same boxes, which hides no arrow."""
    twins: dict[Hashable, list[Box]] = defaultdict(list)
    for box in sketch.boxes:
        if len(box.layers) == 1:
            neighbours = frozenset(sketch.before[box]), frozenset(sketch.after[box])
            twins[box.frames, box.layers[0].kind.name, neighbours].append(box)
    return sketch.joined((group for group in twins.values() if len(group) > 2), is_parallel=True)


def narrowed(sketch: Sketch, abreast: int) -> Sketch:
    """With at most so many boxes in a row. Arrows only go to later rows, so it adds no cycle."""
    depth: dict[Box, int] = {}
    rows: dict[Hashable, list[list[Box]]] = defaultdict(list)
    for box in sketch.boxes:
        depth[box] = max((depth[other] + 1 for other in sketch.before[box]), default=0)
        rows[box.side or depth[box]].append([box])

    def likeness(pair: tuple[list[Box], list[Box]]) -> tuple[bool, float, int]:
        first, second = (
            {other for box in group for other in sketch.before[box] | sketch.after[box]}
            for group in pair
        )
        shared = len(first & second) / (len(first | second) or 1)
        return pair[0][0].frames == pair[1][0].frames, shared, -sum(map(len, pair))

    for row in rows.values():
        while len(row) > abreast:
            first, second = max(combinations(row, 2), key=likeness)
            row.remove(second)
            first += second
    return sketch.joined((group for row in rows.values() for group in row), is_parallel=True)
