"""Ops that cut a block out of a tensor, or turn its axes round."""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.axes import (
    known,
    left_to_kernel,
    shortened,
    with_rank,
    with_size,
)
from sphinxext.tfops.graph.ops.helpers.elements import entries, picked, small
from sphinxext.tfops.graph.ops.helpers.slices import MASKS, subscript
from sphinxext.tfops.graph.ops.operands import Operands, axis_within
from sphinxext.tfops.graph.ops.table import NODE, explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Dims,
    Element,
    Fact,
    MisfitError,
    same_dims,
    same_size,
)
from sphinxext.tfops.graph.shapes.sizes import MAX_SIZE, Size, Unknown, ceil_div, unknowns

#: The masks of a strided slice have 32 bits, and one is kept for an ellipsis.
_MAX_INDICES = 31
#: Stands for a bound that a mask leaves out.
_OPEN = Unknown()


@shape_rule("Slice")
def block(node: Operands) -> Fact:
    dims = with_rank(node, 0, same_size(*node.ranked(1, 1), *node.ranked(2, 1)))
    starts, sizes = (node.target(index) or unknowns(len(dims)) for index in (1, 2))
    asked = entries(node.inputs[2], len(dims))
    sizes = tuple(
        [shortened(dims[i], starts[i]) if it == -1 else sizes[i] for i, it in enumerate(asked)]
    )
    choices = []
    for axis, (whole, start, size) in enumerate(zip(dims, starts, sizes, strict=True)):
        if isinstance(whole, int) and isinstance(start, int) and isinstance(size, int):
            if start + size > whole:
                reason = f"the slice {start}:{start + size} overruns the size {whole}"
                raise MisfitError(reason, only_when_run=True)
            choices.append((axis, range(start, start + size)))
    return picked(node.inputs[0], sizes, choices) if len(choices) == len(dims) else Fact(sizes)


@shape_rule("StridedSlice")
def strided_slice(node: Operands) -> Fact:
    count = same_size(*node.ranked(1, 1), *node.ranked(2, 1), *node.ranked(3, 1))
    dims = known(node.dims(0))
    if not isinstance(count, int):
        return UNKNOWN
    if node.constants(3) is not None:
        return _strided(node, dims, count)
    with left_to_kernel():
        return _strided(node, dims, count)


def _strided(node: Operands, dims: Dims, count: int) -> Fact:
    if count > _MAX_INDICES:
        raise MisfitError(f"a slice may have {_MAX_INDICES} indices, not {count}")
    begins, ends, steps = (entries(fact, count) for fact in node.inputs[1:])
    no_begin, no_end = node.integer("begin_mask"), node.integer("end_mask")
    ellipsis, shrunk = node.integer("ellipsis_mask"), node.integer("shrink_axis_mask")
    added = node.integer("new_axis_mask")
    if ellipsis & (ellipsis - 1):
        raise MisfitError("a slice may have only one ellipsis")
    indexed = count - ((added | ellipsis) & ((1 << count) - 1)).bit_count()
    if indexed > len(dims):
        raise MisfitError(f"{indexed} indices are too many for the rank {len(dims)}")
    result: list[Size] = []
    taken: list[range | None] = []  # The positions along each axis of the input.
    for index in range(count + 1):
        bit, axis = 1 << index, len(taken)
        if index == count or ellipsis & bit:
            whole = dims[axis:] if index == count else dims[axis : axis + len(dims) - indexed]
            result += whole
            taken += [range(size) if isinstance(size, int) else None for size in whole]
        elif added & bit:
            result.append(1)
        elif steps[index] == 0:
            raise MisfitError("a slice's stride can't be 0")
        elif shrunk & bit:
            taken.append(_position(node, dims[axis], begins[index], steps[index]))
        else:
            begin = _OPEN if no_begin & bit else begins[index]
            end = _OPEN if no_end & bit else ends[index]
            size, positions = _span(dims[axis], begin, end, steps[index])
            result.append(size)
            taken.append(positions)
    if not node.elements(0) or None in taken:
        return Fact(tuple(result))
    return picked(node.inputs[0], tuple(result), [(i, it or ()) for i, it in enumerate(taken)])


def _position(node: Operands, size: Size, index: Element, step: Element) -> range | None:
    if not isinstance(size, int):
        return None
    if isinstance(step, int) and step < 0:
        raise MisfitError("a single index can't have a negative stride")
    if not isinstance(index, int):
        return None
    if not -size <= index < size:
        reason = f"the index {index} lies outside the size {size}"
        raise MisfitError(reason, only_when_run=node.constants(2) is None)
    return range(index % size, index % size + 1)


def _span(size: Size, begin: Element, end: Element, step: Element) -> tuple[Size, range | None]:
    """How many positions ``begin:end:step`` takes, and which."""
    if not isinstance(step, int):
        return Unknown(), None
    if isinstance(size, int):
        if any(it is not _OPEN and not isinstance(it, int) for it in (begin, end)):
            return Unknown(), None
        start, stop = (it if isinstance(it, int) else None for it in (begin, end))
        positions = range(min(size, MAX_SIZE))[start:stop:step]
        return len(positions), positions
    from_start = begin is _OPEN or (step > 0 and begin == 0)
    to_end = end is _OPEN or (step > 0 and end == size)
    return ceil_div(size, abs(step)) if from_start and to_end else Unknown(), None


@shape_rule("StridedSliceGrad")
def strided_slice_gradient(node: Operands) -> Fact:
    return Fact(node.target(0))


@shape_rule("StridedSliceAssign", "TensorStridedSliceUpdate")
def strided_slice_update(node: Operands) -> Fact:
    return Fact(node.dims(0))


@explanation("StridedSlice", "StridedSliceGrad", "TensorStridedSliceUpdate")
@explanation("StridedSliceAssign", "ResourceStridedSliceAssign")
def explain_strided_slice(node: Operands) -> dict[str, str]:
    vectors = dict(zip(("begin", "end", "strides"), node.inputs[1:4], strict=True))
    lengths = {len(fact.value) for fact in vectors.values() if fact.value is not None}
    if len(lengths) != 1:
        return {}
    (length,) = lengths
    begin, end, strides = (
        [it if type(it) is int else f"{name}[{i}]" for i, it in enumerate(entries(fact, length))]
        for name, fact in vectors.items()
    )
    text = subscript(begin, end, strides, {name: node.integer(name) for name in MASKS})
    if node.op == "StridedSlice":
        return {NODE: f"Takes `x[{text}]` of its input `x`."}
    return {NODE: f"The slice is `x[{text}]`."}


def _reversed(source: Fact, dims: Dims, axes: Sequence[int] | None) -> Fact:
    grid = small(dims) if source.value else None
    if grid is None or axes is None:
        return Fact(dims)
    choices = [(i, range(n)[:: -1 if i in axes else 1]) for i, n in enumerate(grid)]
    return picked(source, dims, choices)


@shape_rule("Reverse")
def reverse_by_flags(node: Operands) -> Fact:
    dims, flags = with_rank(node, 0, *node.ranked(1, 1)), node.elements(1)
    node.within(0, 0, 8)
    if flags is None or None in flags:
        return Fact(dims)
    return _reversed(node.inputs[0], dims, [axis for axis, flag in enumerate(flags) if flag])


@shape_rule("ReverseV2")
def reverse(node: Operands) -> Fact:
    node.within(1, 1, 1)
    dims, given = known(node.within(0, 0, 8)), node.constants(1)
    axes = [axis_within(axis, len(dims)) for axis in given or ()]
    if len(set(axes)) < len(axes):
        raise MisfitError("'axis' names an axis twice")
    return _reversed(node.inputs[0], dims, None if given is None else axes)


@shape_rule("ReverseSequence")
def reverse_sequence(node: Operands) -> Fact:
    (count,), dims = node.ranked(1, 1), known(node.dims(0))
    axis = node.integer("batch_dim")
    if axis < 0 or max(axis, node.integer("seq_dim")) >= len(dims):
        raise MisfitError(f"'batch_dim' and 'seq_dim' must be among the {len(dims)} axes")
    return Fact(with_size(dims, axis, same_size(dims[axis], count)))


@shape_rule("Roll")
def roll(node: Operands) -> Fact:
    same_dims(node.within(1, 0, 1), node.within(2, 0, 1))
    return Fact(node.within(0, 1))
