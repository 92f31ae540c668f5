"""Convolutions and their gradients, with what they cost."""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.axes import divided, given_sizes, left_to_kernel
from sphinxext.tfops.graph.ops.helpers.patterns import matched
from sphinxext.tfops.graph.ops.helpers.windows import (
    Layout,
    demand_only_spatial,
    layout_of,
    paddings_of,
    per_axis,
    positions,
    unpacked,
)
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.rules.arrays_blocks import explain_paddings
from sphinxext.tfops.graph.ops.table import cost_rule, explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    same_dims,
    same_size,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product, total, unknowns

_PLAIN_2D = (
    "Conv2D",
    "_FusedConv2D",
    "_MklNativeConv2D",
    "_MklNativeConv2DWithBias",
    "_MklNativeFusedConv2D",
)
_PLAIN_3D = ("Conv3D", "_FusedConv3D", "_MklNativeConv3D", "_MklNativeFusedConv3D")
_DEPTHWISE = (
    "DepthwiseConv2dNative",
    "FusedDepthwiseConv2dNative",  # TensorFlow.js's own
    "_FusedDepthwiseConv2dNative",
    "_MklNativeDepthwiseConv2dNative",
    "_MklNativeFusedDepthwiseConv2dNative",
)
#: TensorFlow.js's own fused op has the attributes of this one.
SAME_ATTRS_AS = {"FusedDepthwiseConv2dNative": "_FusedDepthwiseConv2dNative"}
#: Gradients, by the rank and by the input that gives the result's shape.
_FROM_SIZES = {
    "Conv2DBackpropFilter": (4, 1),
    "Conv3DBackpropFilterV2": (5, 1),
    "Conv3DBackpropInputV2": (5, 0),
    "DepthwiseConv2dNativeBackpropFilter": (4, 1),
    "DepthwiseConv2dNativeBackpropInput": (4, 0),
    "_MklNativeConv2DBackpropFilter": (4, 1),
    "_MklNativeConv2DBackpropInput": (4, 0),
    "_MklNativeConv3DBackpropFilterV2": (5, 1),
    "_MklNativeConv3DBackpropInputV2": (5, 0),
    "_MklNativeDepthwiseConv2dNativeBackpropFilter": (4, 1),
    "_MklNativeDepthwiseConv2dNativeBackpropInput": (4, 0),
}
_FROM_TENSOR = {
    "Conv2DBackpropFilterV2": (4, 1),
    "Conv2DBackpropInputV2": (4, 0),
    "Conv3DBackpropFilter": (5, 1),
    "Conv3DBackpropInput": (5, 0),
}


def _slid(
    node: Operands, layout: Layout, image: Dims, window: Dims, dilations: Sequence[int] = ()
) -> list[Size]:
    """The output's spatial sizes."""
    dilations = dilations or per_axis(node, "dilations", layout.rank, (1,) * layout.rank)
    strides, paddings = per_axis(node, "strides", layout.rank), paddings_of(node, layout)
    space = [
        positions(image[axis], extent, strides[axis], paddings[axis], dilations[axis])
        for axis, extent in zip(layout.space, window, strict=False)
    ]
    if not node.op.startswith("_"):  # Some fused kernels overlook these strides.
        demand_only_spatial("strides", strides, 0, layout.channels)
    return space


def _convolved(
    node: Operands, layout: Layout, image: Dims, kernel: Dims, dilations: Sequence[int] = ()
) -> Dims:
    channels, per_group, filters = image[layout.channels], kernel[-2], kernel[-1]
    if channels != per_group and isinstance(channels, int) and isinstance(per_group, int):
        if not per_group or channels % per_group:
            raise MisfitError(
                f"the input has {channels} channels, and the filter takes {per_group}"
            )
        divided(filters, channels // per_group, "filters")
    return layout.joined(image[0], _slid(node, layout, image, kernel, dilations), filters)


@shape_rule(*_PLAIN_2D)
def convolution_2d(node: Operands) -> Fact:
    layout = layout_of(node, 4)
    image, kernel = node.ranked(0, 4 + layout.is_packed), node.ranked(1, 4 + layout.is_packed)
    filter_format = node.text("filter_format", "HWIO")
    if layout.is_packed != (filter_format == "OIHW_VECT_I"):
        raise UnsureError
    if filter_format != "HWIO":
        filters, per_group, *window = unpacked(kernel, layout)
        kernel = (*window, per_group, filters)
    dims = _convolved(node, layout, unpacked(image, layout), kernel)
    if layout.is_packed:
        return Fact((dims[0], divided(dims[1], image[4], "filters"), *dims[2:], image[4]))
    return Fact(dims)


@shape_rule(*_PLAIN_3D)
def convolution_3d(node: Operands) -> Fact:
    return Fact(_convolved(node, layout_of(node, 5), node.ranked(0, 5), node.ranked(1, 5)))


@shape_rule("Conv")
def convolution(node: Operands) -> Fact:
    image, kernel = node.dims(0), node.dims(1)
    if image is None or kernel is None:
        return UNKNOWN
    node.within(1, 4, 5)
    rank, batch_rank, groups = len(kernel), node.integer("batch_dims"), node.integer("groups")
    if batch_rank < 0 or groups < 1:
        raise MisfitError("'batch_dims' can't be negative, and 'groups' must be positive")
    node.ranked(0, rank - 1 + batch_rank)
    layout, example = layout_of(node, rank), (1, *image[batch_rank:])
    same_size(divided(example[layout.channels], groups, "channels"), kernel[-2])
    divided(kernel[-1], groups, "filters")
    if rank == 5 and node.text("padding") == "EXPLICIT":
        raise MisfitError("a 3-D convolution can't have explicit padding")
    dilations = () if node.integers("dilations") else (1,) * rank
    return Fact(image[:batch_rank] + _convolved(node, layout, example, kernel, dilations)[1:])


@shape_rule(*_DEPTHWISE)
def depthwise_convolution(node: Operands) -> Fact:
    layout, image, kernel = layout_of(node, 4), node.ranked(0, 4), node.ranked(1, 4)
    channels = same_size(image[layout.channels], kernel[2]) * kernel[3]
    return Fact(layout.joined(image[0], _slid(node, layout, image, kernel), channels))


@shape_rule("FusedPadConv2D", "FusedResizeAndPadConv2D")
def padded_convolution(node: Operands) -> Fact:
    image, kernel = list(node.ranked(0, 4)), node.ranked(-1, 4)
    matched(node, "[*] [2] [4,2]" if len(node.inputs) == 4 else "[*] [4,2]")
    amounts, padded = node.constants(-2), unknowns(4)
    if amounts and min(amounts) < 0:
        raise MisfitError("'paddings' can't be negative")
    if len(node.inputs) == 4:
        image[1:3] = given_sizes(node, 1, 2)
    if amounts:
        padded = tuple(map(total, zip(image, amounts[::2], amounts[1::2], strict=True)))
    same_size(padded[3], kernel[2])
    return Fact((padded[0], *_slid(node, layout_of(node, 4), padded, kernel), kernel[3]))


explanation(
    *("FusedPadConv2D", "FusedResizeAndPadConv2D"),
    *(
        f"{prefix}PadWith{kind}Conv2D"
        for prefix in ("_Mkl", "_MklNative", "__MklDummy")
        for kind in ("", "Fused")
    ),
)(explain_paddings)


@shape_rule("Conv2DBackpropInput")
def transposed_convolution(node: Operands) -> Fact:
    layout, kernel, source = layout_of(node, 4), node.ranked(1, 4), node.ranked(2, 4)
    same_size(source[layout.channels], kernel[3])
    target = node.target(0)
    if target is None:
        target = unknowns(4)
    elif len(target) == 2:
        target = layout.joined(source[0], target, kernel[2])
    elif len(target) != 4:
        raise MisfitError(f"'input_sizes' must have 2 or 4 values, not {len(target)}")
    target = (same_size(source[0], target[0]), *target[1:])
    if 0 not in (*target, *source, *kernel):  # With nothing to compute, a kernel may not check.
        with left_to_kernel():
            _demand_source(node, layout, target, kernel, source)
    return Fact(target)


def _demand_source(node: Operands, layout: Layout, image: Dims, kernel: Dims, source: Dims) -> None:
    """Convolving the result must lead back to the shape that it was made from."""
    dilations = per_axis(node, "dilations", 4, (1, 1, 1, 1))
    strides, paddings = per_axis(node, "strides", 4), paddings_of(node, layout)
    for axis, window in zip(layout.space, kernel, strict=False):
        size = positions(image[axis], window, strides[axis], paddings[axis], dilations[axis])
        if isinstance(size, int) and isinstance(source[axis], int) and size != source[axis]:
            raise MisfitError(f"a size of {image[axis]} comes from {size}, not {source[axis]}")


@shape_rule(*_FROM_SIZES)
def gradient_from_sizes(node: Operands) -> Fact:
    rank, index = _FROM_SIZES[node.op]
    dims = same_dims(node.target(index), unknowns(rank))
    source = node.dims(2)
    if index == 0 and dims and source and isinstance(dims[0], Unknown):
        dims = (source[0], *dims[1:])
    return Fact(dims)


@shape_rule(*_FROM_TENSOR)
def gradient_from_tensor(node: Operands) -> Fact:
    rank, index = _FROM_TENSOR[node.op]
    return Fact(node.ranked(index, rank))


def _cost(node: Operands, image: Dims | None, kernel: Dims | None) -> Size:
    """Each weight is used once at each position of `image`, however the channels are grouped."""
    if not image or not kernel or len(image) < len(kernel) - 1:
        return Unknown()
    layout = layout_of(node, len(image))
    channels = node.integer("batch_dims", 1) if layout.channels == 1 else layout.channels
    image = image[:-1] if layout.is_packed else image
    return product(image[:channels] + image[channels + 1 :] + kernel)


@cost_rule("Conv", *_PLAIN_2D, *_PLAIN_3D, *_DEPTHWISE)
def convolution_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    return _cost(node, outputs[0].dims, node.dims(1))


@cost_rule("_MklConv2D", "_MklConv2DWithBias", "_MklFusedConv2D", "__MklDummyConv2DWithBias")
@cost_rule("_MklConv3D", "_MklDepthwiseConv2dNative", "_MklFusedDepthwiseConv2dNative")
def cost_from_inputs(node: Operands, outputs: Sequence[Fact]) -> Size:
    """For oneDNN's forms that have no shape rule."""
    rule = convolution_3d if "3D" in node.op else convolution_2d
    rule = depthwise_convolution if "Depthwise" in node.op else rule
    return _cost(node, rule(node).dims, node.dims(1))


@cost_rule("FusedPadConv2D", "FusedResizeAndPadConv2D")
def padded_convolution_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    return _cost(node, outputs[0].dims, node.dims(-1))


@cost_rule("Conv2DBackpropInput", *_FROM_SIZES, *_FROM_TENSOR)
@cost_rule("_MklConv2DBackpropInput", "_MklConv2DBackpropFilter")
@cost_rule("_MklConv3DBackpropInputV2", "_MklConv3DBackpropFilterV2")
@cost_rule("_MklDepthwiseConv2dNativeBackpropInput", "_MklDepthwiseConv2dNativeBackpropFilter")
@cost_rule(*(f"{it}Conv2DBackpropFilterWithBias" for it in ("_Mkl", "_MklNative", "__MklDummy")))
def gradient_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    """As much as the convolution that it undoes: the zeros between strides aren't counted."""
    return _cost(node, node.dims(2), outputs[0].dims if "Filter" in node.op else node.dims(1))
