"""Ops that read or write elements by index, or that find indices."""

from math import prod

from sphinxext.tfops.graph.ops.helpers.axes import known, with_size
from sphinxext.tfops.graph.ops.helpers.elements import picked_along, small, valued, vector
from sphinxext.tfops.graph.ops.operands import Operands, axis_within, of_rank
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown, product, unknowns


def _gathered(source: Fact, indices: Fact, axis: int, batch: int) -> Fact:
    dims = known(source.dims)
    axis, chosen = axis_within(axis, len(dims)), known(indices.dims)
    result = dims[:axis] + chosen[batch:] + dims[axis + 1 :]
    if batch or indices.value is None:
        return Fact(result)
    return picked_along(source, result, axis, indices.value)


@shape_rule("Gather")
def gather_rows(node: Operands) -> Fact:
    return _gathered(node.inputs[0], node.inputs[1], 0, 0)


@shape_rule("GatherV2")
def gather(node: Operands) -> Fact:
    dims = node.within(0, 1)
    node.scalars(2)
    axis, batch = node.constant(2), node.integer("batch_dims")
    if axis is not None:
        node.within(1, abs(batch))
        if dims is not None:
            axis_within(axis, len(dims))
    if batch < 0:
        batch += len(known(node.dims(1)))
    if axis is None:
        return Fact(of_rank(len(known(dims)) + len(known(node.dims(1))) - 1 - batch))
    node.within(0, batch + 1)
    return _gathered(node.inputs[0], node.inputs[1], axis, batch)


@shape_rule("ResourceGather")
def gather_from_variable(node: Operands) -> Fact:
    if (batch := node.integer("batch_dims")) < 0:
        raise MisfitError(f"'batch_dims' can't be {batch}")
    node.within(1, batch)
    return _gathered(Fact(node.variable_dims(0)), node.inputs[1], batch, batch)


@shape_rule("GatherNd", "ResourceGatherNd")
def gather_nd(node: Operands) -> Fact:
    *outer, depth = known(node.within(1, 1))
    dims = known(node.dims(0) if node.op == "GatherNd" else node.variable_dims(0))
    if not isinstance(depth, int):
        return UNKNOWN
    if depth > len(dims):
        raise MisfitError(f"{depth} indices are too many for the rank {len(dims)}")
    return shaped(*outer, *dims[depth:])


def _scattered(dims: Dims | None, indices: Dims | None, updates: Dims | None) -> Fact:
    if dims is not None and 0 in dims:
        counts = [product(it) for it in (indices, updates) if it is not None]
        if any(isinstance(count, int) and count for count in counts):
            raise MisfitError("an empty tensor can't be updated")
    match_slices(dims, indices, updates)
    return Fact(dims)


def match_slices(dims: Dims | None, indices: Dims | None, updates: Dims | None) -> None:
    """Demands an update for each index, of the shape of the slice that it picks."""
    if indices and updates and isinstance(depth := indices[-1], int):
        outer = len(indices) - 1
        same_dims(indices[:outer], updates[:outer])
        same_dims(dims and dims[depth:], updates[outer:])


@shape_rule("ScatterNd")
def scatter_nd(node: Operands) -> Fact:
    return _scattered(node.target(2), node.within(0, 1), node.within(1, 1))


@shape_rule(
    "TensorScatterUpdate",
    "TensorScatterAdd",
    "TensorScatterSub",
    "TensorScatterMax",
    "TensorScatterMin",
    "ScatterNdNonAliasingAdd",
)
def scatter_into(node: Operands) -> Fact:
    return _scattered(node.within(0, 1), node.within(1, 1), node.dims(2))


@shape_rule("InplaceUpdate", "InplaceAdd", "InplaceSub")
def update_rows(node: Operands) -> Fact:
    return Fact(node.dims(0))


@shape_rule("Where")
def where(node: Operands) -> Fact:
    dims, flags = node.dims(0), node.elements(0)
    if dims is None:
        return Fact(unknowns(2))
    grid = small(dims)
    if grid is None or flags is None or not all(isinstance(it, int | float) for it in flags):
        return shaped(Unknown(), len(dims))
    found = [offset for offset, flag in enumerate(flags) if flag]
    places = (at // prod(grid[i + 1 :]) % n for at in found for i, n in enumerate(grid))
    return valued((len(found), len(dims)), places)


@shape_rule("ListDiff")
def list_difference(node: Operands) -> list[Fact]:
    node.within(0, 1, 1)
    node.within(1, 1, 1)
    items, unwanted = node.constants(0), node.constants(1)
    if items is None or unwanted is None:
        return [shaped(Unknown())] * 2
    kept = [index for index, item in enumerate(items) if item not in unwanted]
    return [vector([items[index] for index in kept]), vector(kept)]


@shape_rule("Unique", "UniqueWithCounts")
def unique(node: Operands) -> list[Fact]:
    found = shaped(Unknown())
    if node.op == "Unique":
        return [found, Fact(node.ranked(0, 1))]
    return [found, Fact(node.dims(0)), found]


@shape_rule("UniqueV2", "UniqueWithCountsV2")
def unique_along(node: Operands) -> list[Fact]:
    dims, count, axis = node.dims(0), Unknown(), node.constant(1)
    if dims is not None and (axes := node.constants(1)) is not None:
        node.within(1, 1, 1)
        if len(axes) > 1:
            raise MisfitError(f"'axis' may hold one axis, not {len(axes)}")
        if not axes:
            dims, axis = node.ranked(0, 1), 0
    if dims is None or axis is None:
        results = [Fact(dims and unknowns(len(dims))), shaped(Unknown())]
    else:
        axis = axis_within(axis, len(dims))
        results = [Fact(with_size(dims, axis, count)), shaped(dims[axis])]
    return results if node.op == "UniqueV2" else [*results, shaped(count)]


@shape_rule("UnravelIndex")
def unravel_index(node: Operands) -> Fact:
    (rank,), indices = node.ranked(1, 1), known(node.dims(0))
    return shaped(rank, product(indices)) if indices else shaped(rank)


@shape_rule("LowerBound", "UpperBound")
def search_sorted(node: Operands) -> Fact:
    node.within(0, 2, 2)
    return Fact(node.ranked(1, 2))


@shape_rule("EditDistance")
def edit_distance(node: Operands) -> Fact:
    for start in (0, 3):
        count, rank = node.ranked(start, 2)
        same_size(count, *node.ranked(start + 1, 1))
        same_size(rank, *node.ranked(start + 2, 1))
    first, second = node.constants(2), node.constants(5)
    if first is None or second is None:
        return UNKNOWN
    same_size(len(first), len(second))
    sizes = tuple(map(max, first[:-1], second[:-1]))
    return Fact(sizes) if min(sizes, default=0) >= 0 else UNKNOWN
