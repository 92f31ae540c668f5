"""Biases, normalization, losses and rankings."""

from sphinxext.tfops.graph.ops.helpers.axes import divided, scalar_size, with_size
from sphinxext.tfops.graph.ops.helpers.patterns import matched, written
from sphinxext.tfops.graph.ops.helpers.windows import layout_of
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError, axis_within
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    broadcast,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, unknowns

#: The inputs and the outputs of ops whose axes have fixed roles.
_PATTERNS = {
    "BatchNormWithGlobalNormalization": ("[b,h,w,c] [c] [c] [c] [c]", "[b,h,w,c]"),
    "BatchNormWithGlobalNormalizationGrad": (
        "[b,h,w,c] [c] [c] [c] [b,h,w,c]",
        "[b,h,w,c] [c] [c] [c] [c]",
    ),
    "SparseSoftmaxCrossEntropyWithLogits": ("[b,c] [b]", "[b] [b,c]"),
    "InTopK": ("[b,?] [b]", "[b]"),
    "InTopKV2": ("[b,?] [b]", "[b]"),
}


@shape_rule(*_PATTERNS)
def by_pattern(node: Operands) -> list[Fact]:
    inputs, outputs = _PATTERNS[node.op]
    return written(outputs, matched(node, inputs))


def _with_size(dims: Dims, axis: int, size: Size) -> Fact:
    return Fact(with_size(dims, axis, size))


def _biased(node: Operands) -> tuple[Dims | None, int]:
    """The first input's shape, and the axis of its channels."""
    if node.text("data_format", "NHWC") == "NCHW":
        return node.within(0, 3), 1
    dims = node.within(0, 2)
    return dims, len(dims or ()) - 1


@shape_rule("BiasAdd", "BiasAddV1")
def bias_add(node: Operands) -> Fact:
    (dims, axis), (channels,) = _biased(node), node.ranked(1, 1)
    return _with_size(dims, axis, same_size(dims[axis], channels)) if dims else UNKNOWN


@shape_rule("BiasAddGrad")
def bias_gradient(node: Operands) -> Fact:
    dims, axis = _biased(node)
    return shaped(dims[axis] if dims else Unknown())


@shape_rule("Prelu")
def parametric_relu(node: Operands) -> Fact:
    """TensorFlow.js's own op."""
    return Fact(broadcast(node.dims(0), node.dims(1)))


def _normalized(node: Operands, images: int, inputs: int) -> tuple[Fact, Fact]:
    """The shapes of the images that come first, and of the vectors that follow them."""
    rank = 5 if node.text("data_format", "NHWC") in ("NDHWC", "NCDHW") else 4
    axis, dims = layout_of(node, rank).channels, node.ranked(0, rank)
    channels = same_size(dims[axis], node.ranked(images - 1, rank)[axis])
    for index in range(images, inputs):
        channels = same_size(channels, *node.ranked(index, 1))
    return _with_size(dims, axis, channels), shaped(channels)


@shape_rule("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", "_FusedBatchNormEx")
def batch_norm(node: Operands) -> list[Fact]:
    ignores_moments = node.flag("is_training") and node.number("exponential_avg_factor") == 1
    image, vector = _normalized(node, 1, 3 if ignores_moments else 5)
    if node.op.endswith("Ex"):
        dims = node.dims(0) or ()
        divided(dims[layout_of(node, len(dims)).channels] if dims else 0, 4, "channels")
    return [image, *[vector] * 4, *([UNKNOWN] if node.op.endswith(("V3", "Ex")) else [])]


@shape_rule(
    "FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3", "_FusedBatchNormGradEx"
)
def batch_norm_gradient(node: Operands) -> list[Fact]:
    image, vector = _normalized(node, 2, 5)
    if (side_inputs := node.integer("num_side_inputs", 0)) not in (0, 1):
        raise UnsureError
    # Two outputs are unused: empty vectors by the shape function, and scalars in a run.
    return [image, vector, vector, UNKNOWN, UNKNOWN, *[image] * side_inputs]


@shape_rule("SoftmaxCrossEntropyWithLogits")
def cross_entropy(node: Operands) -> list[Fact]:
    dims = broadcast(*[unknowns(2) if it.dims is None else it.dims for it in node.inputs])
    if dims is None or len(dims) != 2:
        raise MisfitError("the logits and the labels must broadcast to rank 2")
    return [shaped(dims[0]), Fact(dims)]


def _demand_enough(dims: Dims | None, count: Size) -> None:
    if dims and isinstance(dims[-1], int) and isinstance(count, int) and dims[-1] < count:
        raise MisfitError(f"the last axis must have {count} elements or more, not {dims[-1]}")


@shape_rule("TopK", "TopKV2")
def top_k(node: Operands) -> list[Fact]:
    dims = node.within(0, 1)
    count = node.integer("k") if node.op == "TopK" else scalar_size(node, 1)
    if isinstance(count, int) and count < 0:
        raise MisfitError("'k' can't be negative")
    _demand_enough(dims, count)
    return [Fact(dims and (*dims[:-1], count))] * 2


@shape_rule("ApproxTopK")
def approximate_top_k(node: Operands) -> list[Fact]:
    dims = node.within(0, 1)
    if dims is None:
        return [UNKNOWN] * 2
    axis, count = axis_within(node.integer("reduction_dimension"), len(dims)), node.integer("k")
    _demand_enough(dims[: axis + 1], count)
    is_exact = node.flag("aggregate_to_topk") and count >= 0
    return [_with_size(dims, axis, count if is_exact else Unknown())] * 2


@shape_rule("NthElement")
def nth_element(node: Operands) -> Fact:
    dims = node.within(0, 1)
    _demand_enough(dims, scalar_size(node, 1) + 1)
    return Fact(dims and dims[:-1])
