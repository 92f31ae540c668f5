"""Ops that reduce axes, segments or bins."""

from functools import reduce
from math import prod

from sphinxext.tfops.graph.ops.helpers.arithmetic import computed, converted
from sphinxext.tfops.graph.ops.helpers.axes import after_prefix, known, without_axis
from sphinxext.tfops.graph.ops.helpers.elements import entries, filled, picked, small, valued
from sphinxext.tfops.graph.ops.operands import Operands, axis_within
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    UNKNOWN,
    Dims,
    Element,
    Fact,
    MisfitError,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown, unknowns

#: The elementwise op that each reduction repeats, and its result for no elements.
_FOLDS: dict[str, tuple[str, Element]] = {
    "Sum": ("Add", 0),
    "Prod": ("Mul", 1),
    "Max": ("Maximum", None),
    "Min": ("Minimum", None),
    "All": ("LogicalAnd", True),
    "Any": ("LogicalOr", False),
}


@shape_rule(*_FOLDS, "Mean", "EuclideanNorm", "ReduceJoin")
def reduction(node: Operands) -> Fact:
    listed = node.within(1, 0, 1)
    dims, given, keeps = known(node.dims(0)), node.constants(1), node.flag("keep_dims")
    if given is None:
        if keeps or not dims:
            return Fact(tuple([1 if size == 1 else Unknown() for size in dims]))
        # Only a single axis is surely not named twice.
        return Fact(unknowns(len(dims) - 1)) if listed in ((), (1,)) else UNKNOWN
    axes = {axis_within(axis, len(dims)) for axis in given}
    result = tuple([1 if i in axes else it for i, it in enumerate(dims) if keeps or i not in axes])
    if node.elements(0) is None or node.op not in _FOLDS:
        return Fact(result)
    return _folded(node, axes, result)


def _folded(node: Operands, axes: set[int], result: Dims) -> Fact:
    dtype, grid = str(node.wired.attr("T") or "bool"), small(node.dims(0))
    op, nothing = _FOLDS[node.op]
    if grid is None:
        return Fact(result)
    length = prod([grid[axis] for axis in axes])
    if not length:
        return filled(result, converted(nothing, dtype))
    if length > 2 and op in ("Add", "Mul") and dtype.startswith("float"):
        return Fact(result)  # The result depends on the kernel's order.
    order = sorted(range(len(grid)), key=axes.__contains__)
    moved = picked(node.inputs[0], grid, [(axis, range(grid[axis])) for axis in order])
    flat = entries(moved, prod(grid))
    runs = [flat[start : start + length] for start in range(0, len(flat), length)]
    return valued(result, [reduce(lambda x, y: computed(op, dtype, x, y), run) for run in runs])


@shape_rule("ArgMax", "ArgMin")
def position_of_extreme(node: Operands) -> Fact:
    node.scalars(1)
    dims, axis = known(node.dims(0)), node.constant(1)
    if len(dims) < 2:
        return SCALAR
    if axis is None:
        return Fact(unknowns(len(dims) - 1))
    return Fact(without_axis(dims, axis_within(axis, len(dims))))


@shape_rule("SegmentSum", "SegmentProd", "SegmentMax", "SegmentMin", "SegmentMean")
def sorted_segments(node: Operands) -> Fact:
    node.within(1, 1, 1)
    return shaped(Unknown(), *known(node.within(0, 1))[1:])


@shape_rule("Bincount")
def bincount(node: Operands) -> Fact:
    node.scalars(1)
    return shaped(node.size(1))


@shape_rule("DenseBincount")
def bincount_by_row(node: Operands) -> Fact:
    dims = node.within(0, 0, 2)
    node.scalars(1)
    count = node.size(1)
    return shaped(*known(dims)[:-1], count)


@shape_rule("HistogramFixedWidth")
def histogram(node: Operands) -> Fact:
    same_size(*node.ranked(1, 1), 2)
    node.scalars(2)
    if node.constant(2) == 0:
        raise MisfitError("'nbins' must be positive")
    return shaped(node.size(2))


@shape_rule(
    "UnsortedSegmentSum",
    "UnsortedSegmentProd",
    "UnsortedSegmentMax",
    "UnsortedSegmentMin",
    "UnsortedSegmentJoin",
    "SegmentSumV2",
    "SegmentProdV2",
    "SegmentMaxV2",
    "SegmentMinV2",
)
def counted_segments(node: Operands) -> Fact:
    node.scalars(2)
    rest, count = after_prefix(node.dims(0), known(node.dims(1))), node.size(2)
    return shaped(count, *known(rest))
