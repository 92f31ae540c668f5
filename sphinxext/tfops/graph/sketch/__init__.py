"""Reduces a view of any size to a picture that can be read."""

from collections.abc import Callable
from functools import partial

from sphinxext.tfops.graph.sketch import reduce
from sphinxext.tfops.graph.sketch.model import Sketch
from sphinxext.tfops.graph.sketch.scopes import sketch_by_scope
from sphinxext.tfops.graph.views.model import View

MAX_BOXES = 150


def sketch_of(view: View, max_boxes: int = MAX_BOXES) -> Sketch:
    # The gentle steps lose little, so they start well below the limit.
    comfortable = max_boxes * 2 // 5
    sketch = sketch_by_scope(view, max_boxes)
    steps: tuple[tuple[Callable[[Sketch], Sketch], int], ...] = (
        (reduce.merge_layers, comfortable),
        (
            reduce.merge_repeats,
            comfortable // 2 if len(sketch.parts) > comfortable else comfortable,
        ),
        (partial(reduce.merge_repeats, by_weights=False), max_boxes * 2 // 3),
        (reduce.merge_twins, max_boxes),
        (reduce.merge_leaves, max_boxes),
        (reduce.merge_layers, max_boxes),
        (reduce.merge_blocks, max_boxes),
    )
    for step, limit in steps:
        if len(sketch.parts) > limit:
            sketch = step(sketch)
    if len(sketch.parts) > max_boxes:
        sketch = reduce.merge_evenly(sketch, comfortable)
    return reduce.thin_arrows(reduce.narrow(sketch), 2 * max_boxes)
