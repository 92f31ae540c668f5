"""Pools, and the other windows that have no weights to multiply by."""

from array import array
from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.axes import are_known, left_to_kernel
from sphinxext.tfops.graph.ops.helpers.patterns import matched
from sphinxext.tfops.graph.ops.helpers.windows import (
    demand_only_spatial,
    layout_of,
    paddings_of,
    per_axis,
    positions,
    unpacked,
)
from sphinxext.tfops.graph.ops.helpers.wording import by_axis
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    Dims,
    Fact,
    MisfitError,
    same_dims,
    same_size,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product, unknowns


def _pooled(node: Operands, window: Sequence[int], strides: Sequence[int]) -> Fact:
    layout = layout_of(node, len(window))
    image, paddings = node.ranked(0, layout.rank + layout.is_packed), paddings_of(node, layout)
    unpacked(image, layout)
    pools_channels = "Max" in node.op and layout.rank == 4
    dims = list(image)
    for axis in (*layout.space, layout.channels) if pools_channels else layout.space:
        dims[axis] = positions(image[axis], window[axis], strides[axis], paddings[axis])
    return Fact(tuple(dims))


def _pooled_if_it_runs(node: Operands, window: Sequence[int], strides: Sequence[int]) -> Fact:
    pooled = _pooled(node, window, strides)
    if min(window) < 1:
        raise MisfitError("'ksize' must be positive", only_when_run=True)
    demand_only_spatial("ksize", window, 0)
    demand_only_spatial("strides", strides, 0)
    return pooled


def _window_and_strides(node: Operands) -> tuple[Sequence[int], Sequence[int]]:
    rank = 5 if "3D" in node.op else 4
    return per_axis(node, "ksize", rank), per_axis(node, "strides", rank)


@shape_rule("AvgPool", "MaxPool", "AvgPool3D", "MaxPool3D")
def pool(node: Operands) -> Fact:
    return _pooled_if_it_runs(node, *_window_and_strides(node))


@shape_rule("MaxPoolWithArgmax")
def pool_with_indices(node: Operands) -> list[Fact]:
    if any(size < 1 for size in node.integers("ksize")):
        raise MisfitError("'ksize' must be positive")
    return [pool(node)] * 2


@shape_rule("MaxPoolV2")
def pool_by_inputs(node: Operands) -> Fact:
    layout = layout_of(node, 4)
    image = node.ranked(0, 4 + layout.is_packed)
    matched(node, "[*] [4] [4]")
    window, strides = node.constants(1), node.constants(2)
    if window and strides:
        return _pooled_if_it_runs(node, window, strides)
    return Fact((image[0], *unknowns(len(image) - 1)))


@explanation("MaxPoolV2", "MaxPoolGradV2", "MaxPoolGradGradV2")
def explain_pool_inputs(node: Operands) -> dict[str, str]:
    steps = {"ksize": node.constants(-2), "strides": node.constants(-1)}
    details = {name: by_axis(node.wired, numbers or ()) for name, numbers in steps.items()}
    return {name: f"{detail.capitalize()}." for name, detail in details.items() if detail}


@shape_rule("AvgPoolGrad", "AvgPool3DGrad")
def average_pool_gradient(node: Operands) -> Fact:
    rank = 5 if "3D" in node.op else 4
    if rank == 5:
        node.ranked(1, rank)
    return Fact(same_dims(node.target(0), unknowns(rank)))


@shape_rule("FractionalAvgPoolGrad")
def fractional_pool_gradient(node: Operands) -> Fact:
    target = None if node.constants(0) is None else node.target(0)
    with left_to_kernel():
        return Fact(same_dims(target, unknowns(4)))


@shape_rule("MaxPoolGradGrad", "MaxPool3DGradGrad", "MaxPoolGradGradWithArgmax")
def pool_second_gradient(node: Operands) -> Fact:
    is_indexed = node.op.endswith("Argmax")
    same_dims(node.dims(0), node.dims(1 if is_indexed else 2))
    window, strides = _window_and_strides(node)
    if min(window) < 0:
        raise UnsureError
    pooled = _pooled(node, window, strides)
    return Fact(same_dims(pooled.dims, node.dims(2 if is_indexed else 1)))


@shape_rule("MaxPoolGradGradV2")
def pool_second_gradient_by_inputs(node: Operands) -> Fact:
    image, pooled, gradient, *steps = node.inputs
    computed = pool_by_inputs(Operands(node.wired, [image, *steps]))
    same_dims(image.dims, gradient.dims)
    with left_to_kernel(None in (node.constants(3), node.constants(4))):
        return Fact(same_dims(computed.dims, pooled.dims))


@shape_rule("FractionalAvgPool", "FractionalMaxPool")
def fractional_pool(node: Operands) -> list[Fact]:
    image, ratios = node.ranked(0, 4), node.numbers("pooling_ratio")
    if len(ratios) != 4:
        raise MisfitError(f"'pooling_ratio' must have 4 values, not {len(ratios)}")
    if not all(ratio >= 1 for ratio in ratios):
        raise UnsureError

    def shrunk(size: Size, ratio: float) -> Size:
        if ratio == 1:
            return size
        # TensorFlow divides in 32 bits, which can round up to a whole number.
        return int(array("f", [size / ratio])[0]) if isinstance(size, int) else Unknown()

    # The boundaries are one more than TensorFlow's shape function says, and files repeat its error.
    return [Fact(tuple(map(shrunk, image, ratios))), Fact(unknowns(1)), Fact(unknowns(1))]


def _patch_grid(node: Operands, image: Dims, window: Dims) -> list[Size]:
    """The spatial sizes of ops that TensorFlow checks only where it knows all of them."""
    rank = len(image)
    strides, rates = per_axis(node, "strides", rank), per_axis(node, "rates", rank, (1,) * rank)
    padding = paddings_of(node, layout_of(node, rank))[0]
    grid = []
    for size, extent, stride, rate in zip(image[1:], window, strides[1:], rates[1:], strict=False):
        if rate < 1:
            raise UnsureError
        with left_to_kernel(not are_known(image[1:-1] + window)):
            grid.append(positions(size, extent, stride, padding, rate, overhang=2 * stride - 1))
    return grid


@shape_rule("ExtractImagePatches", "ExtractVolumePatches")
def patches(node: Operands) -> Fact:
    rank = 4 if node.op == "ExtractImagePatches" else 5
    image, window = node.ranked(0, rank), per_axis(node, "ksizes", rank)[1:-1]
    grid, depth = _patch_grid(node, image, window), image[-1] * product(window)
    if min(window) < 1:
        is_refused = isinstance(depth, int) and depth < 0
        raise MisfitError("'ksizes' must be positive", only_when_run=not is_refused)
    return Fact((image[0], *grid, depth))


@shape_rule("Dilation2D")
def dilation(node: Operands) -> Fact:
    image, kernel = node.ranked(0, 4), node.ranked(1, 3)
    grid = _patch_grid(node, image, kernel[:2])
    with left_to_kernel(not are_known(image[1:3] + kernel)):
        return Fact((image[0], *grid, same_size(image[3], kernel[2])))
