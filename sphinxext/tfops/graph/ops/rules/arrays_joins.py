"""Ops that join tensors along an axis, or take one apart."""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.arithmetic import computed
from sphinxext.tfops.graph.ops.helpers.axes import (
    after_prefix,
    divided,
    known,
    scalar_if_known,
    shortened,
    with_size,
    without_axis,
)
from sphinxext.tfops.graph.ops.helpers.elements import entries, joined, picked_along, small, vector
from sphinxext.tfops.graph.ops.operands import Operands, axis_within
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    MAX_ELEMENTS,
    UNKNOWN,
    Element,
    Fact,
    MisfitError,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, total, unknowns


@shape_rule("Pack")
def pack(node: Operands) -> Fact:
    dims = known(same_dims(None, *[part.dims for part in node.inputs]))
    axis = axis_within(node.integer("axis"), len(dims) + 1)
    parts = [Fact(dims, part.value) for part in node.inputs]
    return joined(parts, (*dims[:axis], len(parts), *dims[axis:]), axis)


@shape_rule("Unpack")
def unpack(node: Operands) -> list[Fact]:
    source, dims = node.inputs[0], known(node.dims(0))
    axis = axis_within(node.integer("axis"), len(dims))
    same_size(dims[axis], node.integer("num"))
    count, rest = node.count("num"), without_axis(dims, axis)
    if not source.value:
        return [Fact(rest)] * count
    return [picked_along(source, rest, axis, [index]) for index in range(count)]


@shape_rule("Concat", "ConcatV2")
def concat(node: Operands) -> Fact:
    index, parts = (0, node.inputs[1:]) if node.op == "Concat" else (-1, node.inputs[:-1])
    node.scalars(index)
    axis, shapes = node.constant(index), [it.dims for it in parts if it.dims is not None]
    if not shapes:
        return UNKNOWN
    rank = len(shapes[0])
    for dims in shapes:
        if len(dims) != rank:
            raise MisfitError(f"the ranks {rank} and {len(dims)} must be equal")
    if not rank:
        raise MisfitError("scalars can't be concatenated")
    if axis is None:
        return Fact(unknowns(rank))
    axis = axis_within(axis, rank)
    rest = known(same_dims(*[without_axis(dims, axis) for dims in shapes]))
    length = total([dims[axis] for dims in shapes]) if len(shapes) == len(parts) else Unknown()
    return joined(parts, (*rest[:axis], length, *rest[axis:]), axis)


@shape_rule("ConcatOffset")
def concat_offset(node: Operands) -> list[Fact]:
    axis, shapes = node.constant(0), node.inputs[1:]
    lengths = [shape.dims for shape in shapes]
    grid = small(lengths[0]) if len(set(lengths)) == 1 else None
    if axis is None or grid is None or len(grid) != 1 or not -grid[0] <= axis < grid[0]:
        return [*map(Fact, lengths)]
    offsets: list[Element] = [0] * grid[0]
    dtype, results = node.dtype("shape_type"), []
    for shape in shapes:
        results.append(vector(offsets))
        offsets[axis] = computed("Add", dtype, offsets[axis], entries(shape, grid[0])[axis])
    return results


@shape_rule("ParallelConcat")
def parallel_concat(node: Operands) -> Fact:
    dims = node.shape("shape")
    for shape in (dims, *[part.dims for part in node.inputs]):
        if not shape or any(isinstance(size, Unknown) for size in shape):
            raise MisfitError("every shape must be fully known, and no scalar")
    same_dims((1, *known(dims)[1:]), *[part.dims for part in node.inputs])
    return Fact(dims)


def _pieces(source: Fact, axis: int, sizes: Sequence[Size]) -> list[Fact]:
    results, start = [], 0
    for size in sizes:
        dims = with_size(known(source.dims), axis, size)
        if not isinstance(size, int):
            source, size = Fact(source.dims), 0
        results.append(picked_along(source, dims, axis, range(start, start + size)))
        start += size
    return results


@shape_rule("Split")
def split(node: Operands) -> list[Fact]:
    scalar_if_known(node, 0)
    dims, axis, count = known(node.dims(1)), node.constant(0), node.count("num_split")
    if axis is None:
        return [Fact(unknowns(len(dims)))] * count
    axis = axis_within(axis, len(dims))
    size = divided(dims[axis], count)
    if not node.elements(1):
        return [Fact(with_size(dims, axis, size))] * count
    return _pieces(node.inputs[1], axis, [size] * count)


@shape_rule("SplitV")
def split_by_sizes(node: Operands) -> list[Fact]:
    scalar_if_known(node, 2)
    dims, axis = known(node.within(0, 1)), node.constant(2)
    count = node.count("num_split")
    if axis is None:
        return [Fact(unknowns(len(dims))) for _ in range(count)]
    axis = axis_within(axis, len(dims))
    if node.elements(1) is None:
        return _pieces(node.inputs[0], axis, unknowns(count))
    same_size(count, *node.ranked(1, 1))
    asked, sizes = entries(node.inputs[1], count), known(node.target(1))
    if asked.count(-1) > 1:
        raise MisfitError("only one of 'size_splits' may be -1")
    gaps = [index for index, size in enumerate(sizes) if size != asked[index]]
    if not gaps:
        same_size(dims[axis], total(sizes))
    elif len(gaps) == 1:
        rest = shortened(dims[axis], total(without_axis(sizes, gaps[0])))
        sizes = with_size(sizes, gaps[0], rest)
    return _pieces(node.inputs[0], axis, sizes)


@shape_rule("DynamicPartition")
def dynamic_partition(node: Operands) -> list[Fact]:
    rest = known(after_prefix(node.dims(0), node.dims(1)))
    return [shaped(Unknown(), *rest) for _ in range(node.count("num_partitions"))]


@shape_rule("DynamicStitch", "ParallelDynamicStitch")
def dynamic_stitch(node: Operands) -> Fact:
    count = len(node.inputs) // 2
    pairs = [*zip(node.inputs[:count], node.inputs[count:], strict=False)]
    rest = known(same_dims(None, *[after_prefix(data.dims, at.dims) for at, data in pairs]))
    places = [node.constants(index) for index in range(count)]
    if None in places:
        return shaped(Unknown(), *rest)
    length = max([-1, *[place for some in places for place in some or ()]]) + 1
    if rest or length > MAX_ELEMENTS or node.op != "DynamicStitch":
        return shaped(length, *rest)
    written: dict[int, Element] = {}
    for some, (_, data) in zip(places, pairs, strict=True):
        written.update(zip(some or (), entries(data, len(some or ())), strict=True))
    return vector([*map(written.get, range(length))])
