"""Ops that read a tensor's shape, or give the same elements another."""

import re
from collections.abc import Sequence
from math import prod

from sphinxext.tfops.graph.ops.helpers.axes import (
    exact_target,
    known,
    left_to_kernel,
    shorter,
    with_size,
    without_axis,
)
from sphinxext.tfops.graph.ops.helpers.elements import (
    entries,
    picked,
    reshaped,
    small,
    stretched,
    valued,
    vector,
)
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError, axis_within, of_rank
from sphinxext.tfops.graph.ops.table import explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Dims,
    Element,
    Fact,
    MisfitError,
    broadcast,
    dims_text,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import MAX_SIZE, Unknown, product


def _reported(node: Operands, sizes: Dims) -> list[Element]:
    """The sizes as an op reports them, which it can't where they overflow its type."""
    limit = MAX_SIZE if node.wired.attr("out_type") == "int64" else (1 << 31) - 1
    return [None if isinstance(size, int) and size > limit else size for size in sizes]


@shape_rule("Shape", "ShapeN")
def shapes(node: Operands) -> list[Fact]:
    return [
        shaped(Unknown()) if fact.dims is None else vector(_reported(node, fact.dims))
        for fact in node.inputs
    ]


@shape_rule("Size")
def element_count(node: Operands) -> Fact:
    dims = node.dims(0)
    return valued((), _reported(node, (Unknown() if dims is None else product(dims),)))


@shape_rule("Rank")
def rank(node: Operands) -> Fact:
    dims = node.dims(0)
    return Fact((), (Unknown() if dims is None else len(dims),))


@shape_rule("EnsureShape")
def ensure_shape(node: Operands) -> Fact:
    source = node.inputs[0]
    return source._replace(dims=same_dims(source.dims, node.shape("shape")))


@shape_rule("DeepCopy", "GuaranteeConst")
def copy(node: Operands) -> Fact:
    return node.inputs[0]


@shape_rule("Reshape")
def reshape(node: Operands) -> Fact:
    source, dims = node.inputs[0], known(node.target(1))
    asked = entries(node.inputs[1], len(dims))
    if asked.count(-1) > 1:
        raise MisfitError("only one size of the new shape may be -1")
    if source.dims is not None:
        dims = _completed(dims, asked, source.dims)
    return reshaped(source, dims)


@explanation("Reshape")
def explain_reshape(node: Operands) -> dict[str, str]:
    asked = node.elements(1) or ()
    return {"shape": f"Axis {asked.index(-1)} takes whatever size is left."} if -1 in asked else {}


def _completed(dims: Dims, asked: Sequence[Element], old: Dims) -> Dims:
    """The new shape, with the size that follows from the number of elements."""
    count = product(old)
    if isinstance(count, int) and count > MAX_SIZE:
        return dims
    gaps = [axis for axis, size in enumerate(dims) if not isinstance(size, int)]
    given = prod([size for size in dims if isinstance(size, int)])
    if isinstance(count, int):
        fits = count % given == 0 if gaps and given else count == given
        is_seen = len(gaps) < 2 or not given
    else:
        fits = bool(gaps) or given % count.factor == 0
        is_seen = fits or (
            sum(not isinstance(size, int) for size in old) == 1
            and given % prod([size for size in old if isinstance(size, int)]) != 0
        )
    if not fits:
        reason = f"a tensor {dims_text(old)} can't be reshaped to {dims_text(dims)}"
        raise MisfitError(reason, only_when_run=not is_seen)
    free = [axis for axis in gaps if not isinstance(asked[axis], Unknown)] or gaps
    if len(free) != 1 or not given:
        return dims
    size = count // product(without_axis(dims, free[0]))
    is_better = isinstance(size, int) or not isinstance(asked[free[0]], Unknown)
    return with_size(dims, free[0], size) if is_better else dims


@shape_rule("ExpandDims")
def expand_dims(node: Operands) -> Fact:
    if (value := node.elements(1)) is not None and len(value) != 1:
        raise MisfitError(f"'dim' must hold one axis, not {len(value)}")
    dims, axis = known(node.dims(0)), node.constant(1)
    if axis is None:
        return Fact(of_rank(len(dims) + 1))
    axis = axis_within(axis, len(dims) + 1)
    return Fact((*dims[:axis], 1, *dims[axis:]), node.elements(0))


@shape_rule("Squeeze")
def squeeze(node: Operands) -> Fact:
    dims = known(node.dims(0))
    axes = {axis_within(axis, len(dims)) for axis in node.integers("squeeze_dims")}
    for axis in axes:
        if isinstance(dims[axis], int) and dims[axis] != 1:
            raise MisfitError(f"axis {axis} has the size {dims[axis]} and can't be squeezed")
    if not axes:
        if any(isinstance(size, Unknown) for size in dims):
            return UNKNOWN
        axes = {axis for axis, size in enumerate(dims) if size == 1}
    return Fact(tuple([it for axis, it in enumerate(dims) if axis not in axes]), node.elements(0))


@shape_rule("Transpose", "ConjugateTranspose")
def transpose(node: Operands) -> Fact:
    dims = node.dims(0)
    if dims is None:
        count = product(known(node.dims(1)))
        # A scalar passes with a permutation of one axis.
        if not isinstance(count, int) or count < 2:
            return UNKNOWN
        dims = of_rank(count)
    same_size(len(dims), *node.ranked(1, 1))
    order = entries(node.inputs[1], len(dims))
    axes = [axis_within(axis, len(dims)) for axis in order if isinstance(axis, int)]
    if len(set(axes)) < len(axes):
        raise MisfitError("'perm' names an axis twice", only_when_run=True)
    result = tuple([dims[axis] if isinstance(axis, int) else Unknown() for axis in order])
    grid = small(dims) if node.elements(0) and len(axes) == len(dims) else None
    if grid is None:
        return Fact(result)
    return picked(node.inputs[0], result, [(axis, range(grid[axis])) for axis in axes])


@explanation("Transpose", "ConjugateTranspose")
@explanation("RiscTranspose", "_MklTranspose", "_MklConjugateTranspose")
def explain_transpose(node: Operands) -> dict[str, str]:
    order = ", ".join(map(str, node.numbers_in("perm")))
    return {"perm": f"The result has the input's axes in the order {order}."}


@shape_rule("InvertPermutation")
def invert_permutation(node: Operands) -> Fact:
    dims, order = node.ranked(0, 1), node.constants(0)
    if order is None or sorted(order) != [*range(len(order))]:
        return Fact(dims)
    return vector([*map(order.index, range(len(order)))])


@shape_rule("Bitcast")
def bitcast(node: Operands) -> Fact:
    dims, old, new = known(node.dims(0)), _bits(node.dtype("T")), _bits(node.dtype("type"))
    if old >= new:
        return Fact(dims if old == new else (*dims, old // new))
    same_size(known(node.within(0, 1))[-1], new // old)
    return Fact(dims[:-1])


def _bits(dtype: str) -> int:
    if not (found := re.fullmatch(r"[a-z]+(8|16|32|64|128)", dtype)):
        raise UnsureError
    return int(found[1])


@shape_rule("BroadcastTo")
def broadcast_to(node: Operands) -> Fact:
    dims = exact_target(node, 1)
    old = node.within(0, 0, len(dims)) or ()
    pairs = zip(dims, (1,) * (len(dims) - len(old)) + old, strict=True)
    dims = tuple(
        [same_size(new, it) if isinstance(it, int) and it > 1 else new for new, it in pairs]
    )
    grid = small(dims) if node.elements(0) else None
    return Fact(dims) if grid is None else valued(dims, stretched(node.inputs[0], grid))


def _two_shapes(node: Operands) -> tuple[Dims, Dims] | None:
    """The shapes that two vectors hold, if both are followed and hold no negative number."""
    node.within(0, 1, 1)
    node.within(1, 1, 1)
    first, second = node.elements(0), node.elements(1)
    if first is None or second is None or any(type(it) is int and it < 0 for it in first + second):
        return None
    return known(node.target(0)), known(node.target(1))


def _broadcast_when_run(first: Dims, second: Dims) -> Dims:
    with left_to_kernel():
        return known(broadcast(first, second))


@shape_rule("BroadcastArgs")
def broadcast_args(node: Operands) -> Fact:
    if pair := _two_shapes(node):
        return vector(_broadcast_when_run(*pair))
    (first,), (second,) = node.ranked(0, 1), node.ranked(1, 1)
    is_known = isinstance(first, int) and isinstance(second, int)
    return shaped(first + second - shorter(first, second) if is_known else Unknown())


@shape_rule("BroadcastGradientArgs")
def broadcast_gradient_args(node: Operands) -> list[Fact]:
    """The axes along which each gradient is summed: those of size 1, unless the shapes agree."""
    results = [shaped(Unknown()), shaped(Unknown())]
    if not (pair := _two_shapes(node)):
        return results
    if pair[0] == pair[1]:
        return [vector(()), vector(())]
    length = len(_broadcast_when_run(*pair))
    for index, dims in enumerate(pair):
        other = pair[1 - index]
        may_agree = len(dims) == len(other) and any(isinstance(it, Unknown) for it in other)
        if not may_agree and all(isinstance(size, int) for size in dims):
            padded = (1,) * (length - len(dims)) + dims
            results[index] = vector([axis for axis, size in enumerate(padded) if size == 1])
    return results
