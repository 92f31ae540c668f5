"""Convolutions and products whose axes are named by a serialized message, as XLA's are."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from sphinxext.tfops.graph.ops.helpers.axes import are_known, divided
from sphinxext.tfops.graph.ops.helpers.windows import dilated, positions
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.rules.quantization import match_scales, scale_shapes
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import Dims, Fact, MisfitError, same_size
from sphinxext.tfops.graph.shapes.sizes import MAX_SIZE, Size, Unknown, product, unknowns

_XLA = ("XlaConv", "XlaConvV2")
_UNIFORM = ("UniformQuantizedConvolution", "UniformQuantizedConvolutionHybrid")
#: The numbers of the fields for the batch or inputs, the features or outputs, and the space,
#: of the image, the kernel and the result.
_XLA_FIELDS = ((7, 8, 11), (3, 4, 6), (9, 10, 12))
_UNIFORM_FIELDS = ((1, 2, 3), (4, 5, 6), (7, 8, 9))
_FIELDS = range(1, 13)


@cache
def _lists_message() -> Any:
    """A message of nothing but lists of integers, as which each of these messages can be read."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="lists.proto")
    fields = file.message_type.add(name="Lists").field
    for number in _FIELDS:
        fields.add(name=f"f{number}", number=number, type="TYPE_INT64", label="LABEL_REPEATED")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Lists"))


def _axis_lists(node: Operands) -> dict[int, list[int]]:
    from google.protobuf.message import DecodeError

    try:
        message = _lists_message().FromString(node.wired.attr("dimension_numbers"))
    except (DecodeError, TypeError) as error:
        raise UnsureError from error
    return {number: list(getattr(message, f"f{number}")) for number in _FIELDS}


def _operands(node: Operands) -> tuple[Dims, Dims]:
    left, right = node.dims(0), node.dims(1)
    if left is None or right is None:
        raise UnsureError
    return left, right


def _dot(node: Operands) -> tuple[Dims, Dims]:
    """The result's shape, and the sizes that are summed over."""
    (left, right), lists = _operands(node), _axis_lists(node)
    if len(lists[1]) != len(lists[2]) or len(lists[3]) != len(lists[4]):
        raise MisfitError("both sides must have as many batch axes, and as many to sum over")
    free: list[Size] = []
    for dims, axes in (left, lists[1] + lists[3]), (right, lists[2] + lists[4]):
        if len(set(axes) & set(range(len(dims)))) != len(axes):
            raise UnsureError
        free += [size for axis, size in enumerate(dims) if axis not in axes]
    summed, batch = (
        [same_size(left[one], right[other]) for one, other in zip(*pair, strict=True)]
        for pair in ((lists[1], lists[2]), (lists[3], lists[4]))
    )
    return (*batch, *free), tuple(summed)


@shape_rule("XlaDot", "XlaDotV2")
def dot(node: Operands) -> Fact:
    return Fact(_dot(node)[0])


@cost_rule("XlaDot", "XlaDotV2")
def dot_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    try:
        return product(map(product, _dot(node)))
    except MisfitError:
        return Unknown()


class _Window(NamedTuple):
    strides: Sequence[int]
    paddings: Sequence[int | None]
    image_dilations: Sequence[int]
    dilations: Sequence[int]


def _window(node: Operands, count: int) -> _Window:
    if node.op in _XLA:
        strides, amounts, image_dilations, dilations = (
            node.constants(index) or () for index in range(2, 6)
        )
    else:
        strides, image_dilations, dilations = (
            node.integers(name) or (1,) * count
            for name in ("window_strides", "lhs_dilation", "rhs_dilation")
        )
        amounts = node.integers("explicit_padding") or (0, 0) * count
    paddings: list[int | None] = [*map(sum, zip(amounts[::2], amounts[1::2], strict=False))]
    if node.op in _UNIFORM and node.text("padding") == "SAME":
        paddings = [None] * count
    window = _Window(strides, paddings, image_dilations, dilations)
    if {*map(len, window)} != {count} or any(
        it < 1 for it in strides + image_dilations + dilations
    ):
        raise UnsureError
    return window


def _axis_orders(node: Operands, rank: int) -> list[list[int]]:
    """For the image, the kernel and the result: the two axes that aren't spatial, then the rest."""
    lists = _axis_lists(node)
    if node.op in _UNIFORM and not any(lists.values()):
        return [[*range(rank)], [1, 0, *range(2, rank)], [*range(rank)]]
    orders = [
        [*(lists[first] or [0]), *(lists[second] or [0]), *lists[space]]
        for first, second, space in (_XLA_FIELDS if node.op in _XLA else _UNIFORM_FIELDS)
    ]
    if any(sorted(order) != [*range(rank)] for order in orders):
        raise UnsureError
    return orders


def _convolved(node: Operands) -> tuple[Dims, Size]:
    """The result's shape, and at how many positions each weight meets a real element."""
    image, kernel = _operands(node)
    if len(image) != len(kernel) or len(image) < 2:
        raise UnsureError
    image_order, kernel_order, order = _axis_orders(node, len(image))
    batch, _, *space = (image[axis] for axis in image_order)
    _, filters, *extents = (kernel[axis] for axis in kernel_order)
    groups = node.integer("batch_group_count", 1)
    if groups < 1:
        raise UnsureError
    sizes = [batch // groups, filters]
    used = sizes[0]
    for size, extent, stride, padding, spread, dilation in zip(
        space, extents, *_window(node, len(space)), strict=True
    ):
        sizes.append(positions(dilated(size, spread), extent, stride, padding, dilation, MAX_SIZE))
        used *= size if spread > 1 else sizes[-1]
    return tuple(sizes[order.index(axis)] for axis in range(len(image))), used


@shape_rule(*_XLA)
def convolution(node: Operands) -> Fact:
    try:
        return Fact(_convolved(node)[0])
    except UnsureError:
        dims = node.dims(0) or node.dims(1)
        return Fact(dims and unknowns(len(dims)))


@shape_rule(*_UNIFORM)
def uniform_convolution(node: Operands) -> Fact:
    image, kernel = node.within(0, 2), node.within(1, 2)
    scales = scale_shapes(node)
    if image and kernel and are_known(image + node.ranked(1, len(image))):
        image_order, kernel_order, _ = _axis_orders(node, len(image))
        groups, batch_groups = (node.integer(f"{it}_group_count") for it in ("feature", "batch"))
        if min(groups, batch_groups) < 1:
            raise MisfitError("the numbers of groups must be positive")
        filters = kernel[kernel_order[1]]
        same_size(divided(image[image_order[1]], groups, "channels"), kernel[kernel_order[0]])
        divided(image[image_order[0]], batch_groups, "examples")
        divided(filters, groups, "filters")
        divided(filters, batch_groups, "filters")
        match_scales(scales, filters)
        try:
            _window(node, len(image) - 2)
        except UnsureError:
            raise MisfitError("each spatial axis needs a positive stride and dilation") from None
    return convolution(node)


@cost_rule(*_XLA, *_UNIFORM)
def convolution_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    return _convolved(node)[1] * product(_operands(node)[1])
