"""The boxes and arrows that show a view's layers."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from sphinxext.tfops.graph.layers.build import Layers
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.layers.outline import MAX_BOXES, Outline, room_for_layers
from sphinxext.tfops.graph.sketch.joining import within
from sphinxext.tfops.graph.sketch.model import INPUT, OUTPUT, Arrow, Box, Sketch
from sphinxext.tfops.graph.views.model import Entry, Terminal

_Frames = tuple[Layer, ...]


def sketch_of(layers: Layers, outline: Outline, max_boxes: int) -> Sketch | None:
    """`max_boxes` bounds a depth that the author chose. None if there is no layer to draw."""
    shown = dict(_shown(outline.top, outline.opened, ()))
    if not shown:
        return None
    if outline.depth is None:
        return within(_connected(layers, shown), MAX_BOXES)
    room = max_boxes - (MAX_BOXES - room_for_layers(layers))
    limited_depth = None
    while len(shown) > room:
        limited_depth = max(map(len, shown.values()))
        opened = {frame for frames in shown.values() for frame in frames[: limited_depth - 1]}
        shown = dict(_shown(outline.top, opened, ()))
    return replace(within(_connected(layers, shown), max_boxes), limited_depth=limited_depth)


def _shown(
    layers: Sequence[Layer], opened: Container[Layer], frames: _Frames
) -> Iterator[tuple[Layer, _Frames]]:
    for layer in layers:
        if layer in opened:
            yield from _shown(layer.children, opened, (*frames, layer))
        elif any(leaf.steps for leaf in layer.leaves()):
            yield layer, frames


def _connected(layers: Layers, shown: dict[Layer, _Frames]) -> Sketch:
    flow = layers.flow
    inputs = _input_boxes(layers.inputs)
    box_of = {edge.source: box for box in inputs for one in box.terminals for edge in one.edges}
    inner = [Box((layer,), frames) for layer, frames in shown.items()]
    for box in inner:
        box_of.update((step, box) for leaf in box.layers[0].leaves() for step in leaf.steps)

    arrows: dict[Arrow, None] = {}
    #: For each step that is left out, the boxes whose data reaches it.
    passing: dict[Entry, dict[Box, None]] = {}

    def point(sources: Iterable[Entry], head: Box) -> None:
        for source in sources:
            for tail in passing[source] if source in passing else [box_of[source]]:
                if tail is not head:
                    arrows[Arrow(tail, head, source in passing)] = None

    for step in flow.steps:
        sources = flow.sources[step]
        if step in box_of:
            point(sources, box_of[step])
        else:
            tails = (passing[it] if it in passing else [box_of[it]] for it in sources)
            passing[step] = {tail: None for some in tails for tail in some}
    outputs = [Box(side=OUTPUT, terminals=(terminal,)) for terminal in layers.outputs]
    for box in outputs:
        point((it for edge in box.terminals[0].edges for it in flow.origins(edge)), box)
    sketch = Sketch([*inputs, *inner, *outputs], [*arrows]).ordered()
    is_crowded = sum(arrow.is_indirect for arrow in arrows) > len(sketch.boxes)
    return _without_detours(sketch) if is_crowded else sketch


def _without_detours(sketch: Sketch) -> Sketch:
    """Drops each indirect arrow whose head is also reached through other boxes.

    With a transformer's additions left out, every layer would point at all later ones.
    """
    bits = {box: 1 << place for place, box in enumerate(sketch.boxes)}
    #: The boxes that are two or more arrows away, as a set of bits.
    beyond = dict.fromkeys(sketch.boxes, 0)
    for box in reversed(sketch.boxes):
        reached = reduce(or_, map(bits.__getitem__, sketch.after[box]), beyond[box])
        for before in sketch.before[box]:
            beyond[before] |= reached
    kept = [it for it in sketch.arrows if not (it.is_indirect and beyond[it.tail] & bits[it.head])]
    return replace(sketch, arrows=kept)


def _input_boxes(inputs: Sequence[Terminal]) -> list[Box]:
    """The outputs of one node share a box, as arrows start at nodes."""
    by_node: dict[Hashable, list[Terminal]] = defaultdict(list)
    for terminal in inputs:
        by_node[terminal.edge.source if terminal.edge else terminal].append(terminal)
    return [Box(side=INPUT, terminals=tuple(terminals)) for terminals in by_node.values()]
