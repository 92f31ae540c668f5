"""How a window slides over an image: what convolutions, pools and patches share."""

from collections.abc import Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.shapes.facts import Dims, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, ceil_div

_IS_CHANNELS_FIRST = {
    **dict.fromkeys(("NHWC", "NDHWC", "CHANNELS_LAST"), False),
    **dict.fromkeys(("NCHW", "NCDHW", "NCHW_VECT_C", "CHANNELS_FIRST"), True),
}


class Layout(NamedTuple):
    """Where a batch of images keeps its axes. Lists of strides and the like follow it."""

    rank: int
    channels: int
    space: range
    #: The channels are split between their axis and one more, at the end.
    is_packed: bool

    def joined(self, batch: Size, space: Sequence[Size], channels: Size) -> Dims:
        return (batch, channels, *space) if self.channels == 1 else (batch, *space, channels)


def layout_of(node: Operands, rank: int) -> Layout:
    name = node.text("data_format", "NHWC")
    if name not in _IS_CHANNELS_FIRST:
        raise UnsureError
    if _IS_CHANNELS_FIRST[name]:
        return Layout(rank, 1, range(2, rank), name == "NCHW_VECT_C")
    return Layout(rank, rank - 1, range(1, rank - 1), False)


def per_axis(
    node: Operands, name: str, rank: int, default: tuple[int, ...] | None = None
) -> tuple[int, ...]:
    values = node.integers(name, default)
    if len(values) != rank:
        raise MisfitError(f"'{name}' must have {rank} values, not {len(values)}")
    return values


def paddings_of(node: Operands, layout: Layout) -> Sequence[int | None]:
    """How much is added to each axis in all. None is as much as keeps the size."""
    kind = node.text("padding")
    name = "padding_list" if node.integers("padding_list", ()) else "explicit_paddings"
    amounts = node.integers(name, ())
    if kind == "EXPLICIT" or name == "padding_list":
        per_axis(node, name, 2 * layout.rank, ())
        sums = [before + after for before, after in zip(amounts[::2], amounts[1::2], strict=True)]
        if min(amounts) < 0 or sums[0] or sums[layout.channels]:
            raise MisfitError(f"'{name}' can't be negative, or pad the batch or the channels")
        return sums
    if kind not in ("SAME", "VALID"):
        raise UnsureError
    if amounts:
        raise MisfitError(f"'{name}' must be empty where the padding is {kind}")
    return [None if kind == "SAME" else 0] * layout.rank


def dilated(size: Size, dilation: int) -> Size:
    if dilation == 1 or size == 0:
        return size
    return (size - 1) * dilation + 1 if isinstance(size, int) else Unknown()


def positions(
    size: Size, window: Size, stride: int, padding: int | None, dilation: int = 1, overhang: int = 0
) -> Size:
    """How often a window fits on an axis. It may be longer by `overhang`, and so fit nowhere."""
    if stride < 1 or dilation < 1:
        raise MisfitError(f"a stride or a dilation is {min(stride, dilation)}, and not positive")
    if padding is not None:
        window = dilated(window, dilation)
        if not isinstance(window, int):
            return Unknown()
        if isinstance(size, int) and size + padding + overhang < window:
            raise MisfitError(f"a window of {window} doesn't fit in a size of {size + padding}")
        size += padding - window + 1
    return ceil_div(max(size, 0) if isinstance(size, int) else size, stride)


def demand_only_spatial(name: str, steps: Sequence[int], *axes: int) -> None:
    for axis in axes:
        if steps[axis] != 1:
            raise MisfitError(f"'{name}' must be 1 off the spatial axes", only_when_run=True)


def unpacked(dims: Dims, layout: Layout) -> Dims:
    """The shape with all its channels on one axis."""
    if not layout.is_packed:
        return dims
    if isinstance(dims[-1], int) and dims[-1] not in (4, 32):
        raise MisfitError(f"channels are packed by 4 or 32, not by {dims[-1]}")
    return (dims[0], dims[1] * dims[-1], *dims[2:-1])
