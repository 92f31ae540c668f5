"""Quantized tensors, which travel with their ranges or scales."""

from collections.abc import Sequence
from typing import cast

from sphinxext.tfops.graph.ops.helpers.patterns import matched, written
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.rules import convolutions, nn, pooling
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    broadcast,
    same_dims,
    same_size,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product

_CONVOLUTIONS = tuple(
    f"QuantizedConv2D{fused}"
    for fused in (
        "",
        "AndRelu",
        "AndReluAndRequantize",
        "AndRequantize",
        "PerChannel",
        "WithBias",
        "WithBiasAndRelu",
        "WithBiasAndReluAndRequantize",
        "WithBiasAndRequantize",
        "WithBiasSignedSumAndReluAndRequantize",
        "WithBiasSumAndRelu",
        "WithBiasSumAndReluAndRequantize",
    )
)
_DEPTHWISE = tuple(
    f"QuantizedDepthwiseConv2D{fused}"
    for fused in ("", "WithBias", "WithBiasAndRelu", "WithBiasAndReluAndRequantize")
)
_PRODUCTS = (
    "QuantizedMatMul",
    *(
        f"QuantizedMatMulWithBias{fused}"
        for fused in ("", "AndDequantize", "AndRelu", "AndReluAndRequantize", "AndRequantize")
    ),
)
#: oneDNN's forms, which take all their tensors as lists.
_LISTED = ("_FusedQuantizedConv2D", "_FusedQuantizedDepthwiseConv2D")
cost_rule(*_CONVOLUTIONS, *_DEPTHWISE, *_LISTED)(convolutions.convolution_cost)
cost_rule(*(f"_Mkl{op}" for op in _CONVOLUTIONS + _DEPTHWISE))(convolutions.cost_from_inputs)


def _check_ranges(node: Operands, is_per_channel: bool) -> None:
    """Of the inputs after the data and the weights, which may have a range for each channel."""
    first = 2
    if "WithBias" in node.op:
        node.ranked(2, 1)
        first = 3
    node.scalars(first, first + 1)
    for index in (first + 2, first + 3):
        node.within(index, 0, 1 if is_per_channel else 0)
    if node.op.endswith(("Requantize", "Dequantize")):
        node.scalars(first + 4, first + 5)


def _output_range(node: Operands) -> list[Fact]:
    """With a range for each filter, a result that isn't quantized again has one too."""
    if node.op.endswith("Requantize") or node.dims(5 if "WithBias" in node.op else 4) == ():
        return [SCALAR, SCALAR]
    return [UNKNOWN, UNKNOWN]


@shape_rule(*_CONVOLUTIONS)
def convolution(node: Operands) -> list[Fact]:
    _check_ranges(
        node, is_per_channel=node.op not in ("QuantizedConv2D", "QuantizedConv2DAndRequantize")
    )
    ranges = [SCALAR, SCALAR] if node.op == "QuantizedConv2D" else _output_range(node)
    return [convolutions.convolution_2d(node), *ranges]


@shape_rule(*_DEPTHWISE)
def depthwise_convolution(node: Operands) -> list[Fact]:
    return [convolutions.depthwise_convolution(node), *_output_range(node)]


def _matrices(node: Operands) -> dict[str, Size]:
    left = "[k,m]" if node.flag("transpose_a", False) else "[m,k]"
    return matched(node, f"{left} [n,k]" if node.flag("transpose_b", False) else f"{left} [k,n]")


@shape_rule(*_PRODUCTS)
def matrix_product(node: Operands) -> list[Fact]:
    _check_ranges(node, is_per_channel=False)
    return written("[m,n]" if node.op.endswith("Dequantize") else "[m,n] [] []", _matrices(node))


@shape_rule(*_LISTED, "_QuantizedMatMul")
def listed_product(node: Operands) -> list[Fact]:
    if len(node.inputs) < 2 or not 0 < node.wired.output_count <= 3:
        raise UnsureError
    if node.op == "_QuantizedMatMul":
        (result,) = written("[m,n]", _matrices(node))
    elif "Depthwise" in node.op:
        result = convolutions.depthwise_convolution(node)
    else:
        result = convolutions.convolution_2d(node)
    return [result, *[UNKNOWN] * (node.wired.output_count - 1)]


@shape_rule("UniformQuantizedDot", "UniformQuantizedDotHybrid")
def uniform_product(node: Operands) -> list[Fact]:
    sizes = _matrices(node)
    match_scales(scale_shapes(node), sizes["n"])
    return written("[m,n]", sizes)


@cost_rule(*_PRODUCTS, "_QuantizedMatMul", "UniformQuantizedDot", "UniformQuantizedDotHybrid")
@cost_rule(*(f"_Mkl{op}" for op in _PRODUCTS if "WithBias" in op))
def product_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    try:
        return product(_matrices(node).values())
    except MisfitError:
        return Unknown()


def scale_shapes(node: Operands) -> list[Dims | None]:
    """Of a uniform op's scales and zero points, in pairs, but for the data's, which are scalars."""
    first = 2 if node.op.endswith("Hybrid") else 4
    node.scalars(*range(2, first))
    return [node.within(index, 0, 1) for index in range(first, len(node.inputs))]


def match_scales(shapes: list[Dims | None], channels: Size) -> None:
    for scales, zero_points in zip(shapes[::2], shapes[1::2], strict=False):
        if scales is not None and zero_points is not None:
            if len(scales) != len(zero_points):
                raise MisfitError("the scales and the zero points must have the same rank")
            for size in scales + zero_points:
                same_size(channels, size)


@shape_rule("QuantizedAvgPool", "QuantizedMaxPool", "_QuantizedMaxPool3D")
def pool(node: Operands) -> list[Fact]:
    if not node.op.endswith("3D"):
        node.scalars(1, 2)
    return [pooling.pool(node), SCALAR, SCALAR]


@shape_rule("QuantizedBiasAdd")
def bias_add(node: Operands) -> list[Fact]:
    node.scalars(2, 3, 4, 5)
    return [nn.bias_add(node), SCALAR, SCALAR]


@shape_rule("QuantizedBatchNormWithGlobalNormalization")
def batch_norm(node: Operands) -> list[Fact]:
    return written(
        "[b,h,w,c] [] []",
        matched(node, "[b,h,w,c] [*] [*] [c] [*] [*] [c] [*] [*] [c] [*] [*] [c]"),
    )


@shape_rule("QuantizedAdd", "QuantizedMul")
def arithmetic(node: Operands) -> list[Fact]:
    if node.op == "QuantizedAdd":
        node.scalars(2, 3, 4, 5)
    return [Fact(broadcast(node.dims(0), node.dims(1))), SCALAR, SCALAR]


def _range_on_axis(node: Operands, data: int) -> Dims:
    """The shape of the minimum and maximum that follow this input."""
    axis = node.integer("axis")
    if axis < -1:
        raise MisfitError(f"'axis' must be -1 or more, not {axis}")
    low, high = (node.ranked(data + offset, 0 if axis == -1 else 1) for offset in (1, 2))
    if node.op.startswith("QuantizeAnd"):
        high = tuple(map(same_size, low, high))
    if axis >= 0 and (dims := node.within(0, axis + 1)):
        return (same_size(dims[axis], *high),)
    return high


@shape_rule("QuantizeV2")
def quantize(node: Operands) -> list[Fact]:
    dims = _range_on_axis(node, 0)
    # The kernel gives the range of a single channel as scalars.
    is_sure = all(isinstance(size, int) and size > 1 for size in dims)
    return [Fact(node.dims(0)), *[Fact(dims if is_sure else None)] * 2]


@shape_rule(
    "Dequantize", "QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4"
)
def dequantize(node: Operands) -> Fact:
    _range_on_axis(node, 0)
    node.scalars(*range(3, len(node.inputs)))
    return Fact(node.dims(0))


@shape_rule("QuantizeAndDequantizeV4Grad")
def rounding_gradient(node: Operands) -> list[Fact]:
    return [Fact(same_dims(node.dims(0), node.dims(1))), *[Fact(_range_on_axis(node, 1))] * 2]


@shape_rule("CustomAggregator")
def calibration(node: Operands) -> list[Fact]:
    bins = node.integer("num_bins")
    return [Fact(node.dims(0)), *written("[] [] [n]", {"n": bins if bins >= 0 else Unknown()})]


@shape_rule("FakeQuantWithMinMaxVarsPerChannel")
def fake_quantize(node: Operands) -> Fact:
    dims = node.within(0, 1)
    channels = same_size(*(dims or ())[-1:], matched(node, "[*] [c] [c]")["c"])
    return Fact(dims and (*dims[:-1], channels))


@shape_rule("FakeQuantWithMinMaxVarsPerChannelGradient")
def fake_quantize_gradient(node: Operands) -> list[Fact]:
    dims = same_dims(node.within(0, 1, 4), node.dims(1))
    channels = same_size(*(dims or ())[-1:], matched(node, "[*] [*] [c] [c]")["c"])
    return [Fact(dims), *written("[c] [c]", {"c": channels})]


@shape_rule("QuantizedConcat", "QuantizedConcatV2", "QuantizedReshape")
def rearranged(node: Operands) -> list[Fact]:
    """As the plain op, on the inputs before the ranges."""
    count = 2 if node.op == "QuantizedReshape" else node.integer("N") + 1
    node.scalars(*range(max(count, 0), len(node.inputs)))
    plain = Operands(node.wired, node.inputs[:count])
    plain.op = node.op.removeprefix("Quantized")
    try:
        return [cast(Fact, shape_rule.by_op[plain.op](plain)), SCALAR, SCALAR]
    except UnsureError:
        return [UNKNOWN, SCALAR, SCALAR]
