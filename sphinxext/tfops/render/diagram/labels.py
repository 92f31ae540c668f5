"""What each box and frame says, and its colour."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from sphinxext.tfops.graph.layers.model import Kind, Layer, Loop
from sphinxext.tfops.graph.layers.totals import total_up
from sphinxext.tfops.graph.sketch.model import Box, Sketch
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.render.graph.layers import output_text
from sphinxext.tfops.render.values import type_text
from sphinxext.tfops.values import and_more, clipped, counted

_MAX_LIST_LENGTH = 44
#: A box has no room for a shape that tells no size.
_NO_SIZES = re.compile(r"\[(…|\?(,\?){2,})\]$")
#: By the kind of a layer.
_COLOURS = {
    "norm": r".*Normalization",
    "pool": r".*Pooling\dD|UpSampling\dD|Resizing",
    "activation": r".*ReLU|ELU|Activation|Softmax",
    "join": r"Add|Concatenate|Multiply|Subtract|Maximum|Minimum",
}


class Label(NamedTuple):
    name: str
    kind: str = ""
    shape: str = ""
    #: What sets it apart: a loop, or shared weights.
    remark: str = ""
    colour: str = "plain"
    has_loop: bool = False


def box_labels(sketch: Sketch) -> dict[Box, Label]:
    drawn = [layer for box in sketch.boxes for layer in box.layers]
    holders = {leaf: layer for layer in drawn for leaf in layer.leaves()}
    return {box: _box(box, holders) for box in sketch.boxes}


def _box(box: Box, holders: Mapping[Layer, Layer]) -> Label:
    if box.side:
        return _terminals(box.side, box.terminals)
    return _layer(box.layers[0], holders) if len(box.layers) == 1 else _joined(box, holders)


def frame_label(layer: Layer) -> Label:
    remark = _loop_text(layer.loop) if layer.loop else ""
    return Label(clipped(layer.label, 120), remark=remark, has_loop=bool(remark))


def _listed(names: Sequence[str]) -> str:
    ends = accumulate(len(name) + 2 for name in names)
    shown = names[: sum(end <= _MAX_LIST_LENGTH for end in ends) or 1]
    return ", ".join(clipped(name, 120) for name in shown) + and_more(len(names), len(shown))


def _terminals(side: str, terminals: Sequence[Terminal]) -> Label:
    names = [one.key or "".join(one.tensors[:1]) for one in terminals]
    types = {type_text(one.dtype, one.shape) for one in terminals}
    kind = side if len(names) == 1 else counted(len(names), side)
    return Label(_listed(names), kind, types.pop() if len(types) == 1 else "", colour="end")


def _layer(layer: Layer, holders: Mapping[Layer, Layer], *remarks: str) -> Label:
    loops = [inner.loop for inner in layer.walk() if inner.loop]
    if layer.loop:
        remarks += (_loop_text(layer.loop),)
    elif loops:
        remarks += (f"with {_loop_text(loops[0])}" if len(loops) == 1 else "with loops",)
    remark = "; ".join(filter(None, [*remarks, *_sharing(layer, holders)]))
    name, kind = clipped(layer.label, 120), _kind_text(layer)
    shape = _NO_SIZES.sub("", output_text(layer))
    return Label(
        name, "" if kind == name else kind, shape, remark, _colour(layer), bool(layer.loop)
    )


def _kind_text(layer: Layer) -> str:
    """Blocks that differ only in the size of their kernels must not read alike."""
    text = str(layer.kind)
    weighted = (leaf for leaf in layer.leaves() if leaf.weights or leaf.shares_with)
    kernels = {dict(leaf.kind.settings).get("kernel") for leaf in weighted} - {None}
    if len(kernels) != 1:
        return text
    (kernel,) = kernels
    is_told = re.search(rf"kernel|D(Transpose)? {kernel}\b", text)
    return text if is_told else f"{text}, kernel {kernel}"


def _joined(box: Box, holders: Mapping[Layer, Layer]) -> Label:
    layers, is_parallel = [*box.layers], box.is_parallel
    names = [*dict.fromkeys(layer.label for layer in layers)]
    name = _listed(names)
    if not is_parallel and len(names) > 2:
        name = f"{names[0].partition(' … ')[0]} … {names[-1].rpartition(' … ')[2]}"
    block = total_up(Layer(name, name, Kind(""), layers, is_block=True))
    label = _layer(block, holders, "side by side" if is_parallel else "")
    shapes = {*map(output_text, layers)}
    return label._replace(shape="") if is_parallel and len(shapes) > 1 else label


def _loop_text(loop: Loop) -> str:
    return "a loop" if loop.trips is None else f"a loop of {counted(loop.trips, 'step')}"


def _sharing(layer: Layer, holders: Mapping[Layer, Layer]) -> Iterator[str]:
    """`holders` has the layer that is drawn for each one without children."""
    leaves = dict.fromkeys(layer.leaves())
    firsts = [leaf.shares_with for leaf in leaves if leaf.shares_with]
    names = [*{holders.get(it, it).label: None for it in firsts if it not in leaves}]
    if names == [layer.label]:
        yield "used again, shares its weights"
    elif names:
        yield f"shares weights with {_listed(names)}"
    elif firsts:
        yield "reuses its weights"


def _colour(layer: Layer) -> str:
    found = {*map(_leaf_colour, layer.leaves())}
    telling = (colour for colour in ("weighted", "norm", "pool") if colour in found)
    return found.pop() if len(found) == 1 else next(telling, "plain")


def _leaf_colour(leaf: Layer) -> str:
    is_weighted = leaf.weights or leaf.shares_with
    return _kind_colour(leaf.kind.name) or ("weighted" if is_weighted else "plain")


@lru_cache(maxsize=256)
def _kind_colour(kind: str) -> str:
    return next((colour for colour, kinds in _COLOURS.items() if re.fullmatch(kinds, kind)), "")
