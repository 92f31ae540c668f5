"""What each box and frame says, and its colour."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.layers.build import total_up
from sphinxext.tfops.graph.layers.model import Kind, Layer, Loop, walk
from sphinxext.tfops.graph.sketch.model import Box, Piece, Sketch
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.render.graph.layers import output_text
from sphinxext.tfops.render.values import type_text
from sphinxext.tfops.values import and_more, clipped, counted

_MAX_NAMES = 3
#: By the kind of a layer. A box of several layers takes the first colour that it holds.
_COLOURS = {
    "weighted": "",
    "norm": r".*Normalization",
    "pool": r".*Pooling\dD|UpSampling\dD|Resizing",
    "activation": r".*ReLU|ELU|Activation|Softmax",
    "join": r"Add|Concatenate|Multiply|Subtract|Maximum|Minimum",
    "plain": "",
}


class Label(NamedTuple):
    name: str
    kind: str = ""
    shape: str = ""
    #: What sets it apart: a loop, shared weights, being one part of a layer.
    remark: str = ""
    colour: str = "plain"
    has_loop: bool = False


def box_labels(sketch: Sketch) -> dict[Box, Label]:
    pieces = [piece for box in sketch.boxes for piece in box.pieces]
    counts, seen = Counter(piece.whole for piece in pieces), Counter[Layer]()
    labels = {}
    for box in sketch.boxes:
        seen.update(piece.whole for piece in box.pieces)
        if box.side:
            labels[box] = _terminals(box.side, box.terminals)
        elif len(box.pieces) == 1:
            ((layer, whole),) = box.pieces
            part = f"part {seen[whole]:,} of {counts[whole]:,}" if counts[whole] > 1 else ""
            labels[box] = _layer(layer, part)
        else:
            own = Counter(piece.whole for piece in box.pieces)
            is_partial = any(count < counts[whole] for whole, count in own.items())
            labels[box] = _joined(box.pieces, box.is_parallel, is_partial)
    return labels


def frame_label(layer: Layer) -> Label:
    remark = _loop_text(layer.loop) if layer.loop else ""
    return Label(clipped(layer.label, 120), remark=remark, has_loop=bool(remark))


def _listed(names: Sequence[str]) -> str:
    shown = names[: _MAX_NAMES + (len(names) == _MAX_NAMES + 1)]
    return ", ".join(clipped(name, 60) for name in shown) + and_more(len(names), len(shown))


def _terminals(side: str, terminals: Sequence[Terminal]) -> Label:
    names = [one.key or "".join(one.tensors[:1]) for one in terminals]
    types = {type_text(one.dtype, one.shape) for one in terminals}
    kind = side if len(names) == 1 else counted(len(names), side)
    return Label(_listed(names), kind, types.pop() if len(types) == 1 else "", colour="end")


def _layer(layer: Layer, *remarks: str) -> Label:
    loops = [inner.loop for inner in layer.walk() if inner.loop]
    if layer.loop:
        remarks += (_loop_text(layer.loop),)
    elif loops:
        remarks += (f"with {_loop_text(loops[0])}" if len(loops) == 1 else "with loops",)
    remark = "; ".join(filter(None, [*remarks, *_sharing(layer)]))
    colour = min(map(_colour, layer.leaves()), key=[*_COLOURS].index)
    name = clipped(layer.label, 120)
    return Label(name, str(layer.kind), output_text(layer), remark, colour, bool(layer.loop))


def _joined(pieces: Sequence[Piece], is_parallel: bool, is_partial: bool) -> Label:
    layers = [*dict.fromkeys(piece.layer for piece in pieces)]
    names = [*dict.fromkeys(layer.label for layer in layers)]
    name = _listed(names)
    if not is_parallel and len(names) > 2:
        name = f"{names[0].partition(' … ')[0]} … {names[-1].rpartition(' … ')[2]}"
    block = total_up(Layer(name, name, Kind(""), layers, is_block=True))
    label = _layer(block, "side by side" if is_parallel else "", "in part" if is_partial else "")
    shapes = {*map(output_text, layers)}
    return label._replace(shape="") if is_parallel and len(shapes) > 1 else label


def _loop_text(loop: Loop) -> str:
    return "a loop" if loop.trips is None else f"a loop of {counted(loop.trips, 'step')}"


def _sharing(layer: Layer) -> Iterator[str]:
    firsts = [*{leaf.shares_with: None for leaf in walk([layer]) if leaf.shares_with}]
    inside = {*layer.leaves()}
    if outside := [first.label for first in firsts if first not in inside]:
        yield f"shares weights with {clipped(outside[0], 60)}{and_more(len(outside), 1)}"
    elif firsts:
        yield "reuses its weights"


def _colour(leaf: Layer) -> str:
    for colour, pattern in _COLOURS.items():
        if pattern and re.fullmatch(pattern, leaf.kind.name):
            return colour
    return "weighted" if leaf.weights or leaf.shares_with else "plain"
