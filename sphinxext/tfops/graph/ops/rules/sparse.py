"""Ops on sparse tensors, each given as its indices, its values and its dense shape."""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.patterns import signature_rule
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError, each_output
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    Dims,
    Fact,
    MisfitError,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product, total, unknowns


def sparse_tensor(count: Size, rank: Size) -> list[Fact]:
    return [shaped(count, rank), shaped(count), shaped(rank)]


def _sparse_input(node: Operands, first: int) -> tuple[Size, Size]:
    """The number of values, and the rank."""
    count, rank = node.ranked(first, 2)
    return same_size(count, *node.ranked(first + 1, 1)), same_size(rank, *node.ranked(first + 2, 1))


@shape_rule("SparseFillEmptyRows")
def fill_empty_rows(node: Operands) -> list[Fact]:
    count, rank = _sparse_input(node, 0)
    node.scalars(3)
    dense = node.target(2)
    if dense == ():
        raise MisfitError("'dense_shape' can't be empty")
    rows = dense[0] if dense else Unknown()
    return [*sparse_tensor(Unknown(), rank)[:2], shaped(rows), shaped(count)]


@shape_rule("SparseConcat")
def concatenate(node: Operands) -> list[Fact]:
    number = len(node.inputs) // 3
    if not number:
        raise UnsureError
    indices = [node.ranked(index, 2) for index in range(number)]
    counts = [same_size(it[0], *node.ranked(number + at, 1)) for at, it in enumerate(indices)]
    columns = same_size(*[it[1] for it in indices])
    rank = same_size(*[node.ranked(2 * number + index, 1)[0] for index in range(number)])
    return [*sparse_tensor(total(counts), columns)[:2], shaped(rank)]


def _part(shape: Dims | None) -> list[Fact]:
    rank = Unknown() if shape is None else product(shape)
    return [*sparse_tensor(Unknown(), rank)[:2], Fact(shape)]


@shape_rule("SparseSlice")
def sliced(node: Operands) -> list[Fact]:
    return _part(node.dims(2))


@shape_rule("SparseSplit")
def split(node: Operands) -> list[Fact]:
    shape = node.dims(3)
    return each_output(
        node, [lambda: _part(shape)[0], lambda: shaped(Unknown()), lambda: Fact(shape)]
    )


def _matrix(dims: Dims, is_transposed: bool) -> Dims:
    return dims[::-1] if is_transposed else dims


@shape_rule("SparseTensorDenseMatMul")
def sparse_times_dense(node: Operands) -> Fact:
    signature_rule("[?,?] [?] [2] [?,?] ->")(node)
    rows, inner = _matrix(node.target(2) or unknowns(2), node.flag("adjoint_a"))
    other, columns = _matrix(node.ranked(3, 2), node.flag("adjoint_b"))
    same_size(inner, other)
    return shaped(rows, columns)


@cost_rule("SparseTensorDenseMatMul")
def cost_of_sparse_times_dense(node: Operands, outputs: Sequence[Fact]) -> Size:
    """Each value that is present meets one row of the dense matrix."""
    count = same_size(node.ranked(1, 1)[0], node.ranked(0, 2)[0])
    return count * _matrix(node.ranked(3, 2), node.flag("adjoint_b"))[1]


def _rank_of_sets(*ranks: Size) -> Size:
    if any(isinstance(rank, int) and rank < 2 for rank in ranks):
        raise MisfitError("sets must have rank 2 or more")
    return same_size(*ranks)


def _rank_of_sparse_sets(node: Operands, first: int) -> Size:
    """TensorFlow takes it from the dense shape alone."""
    _sparse_input(node, first)
    return node.ranked(first + 2, 1)[0]


def _dense_rank(node: Operands, index: int) -> Size:
    dims = node.dims(index)
    return Unknown() if dims is None else len(dims)


@shape_rule("DenseToDenseSetOperation")
def dense_sets(node: Operands) -> list[Fact]:
    first, second = node.dims(0), node.dims(1)
    rank = _rank_of_sets(_dense_rank(node, 0), _dense_rank(node, 1))
    same_dims(first and first[:-1], second and second[:-1])
    return sparse_tensor(Unknown(), rank)


@shape_rule("DenseToSparseSetOperation")
def dense_and_sparse_sets(node: Operands) -> list[Fact]:
    rank = _rank_of_sets(_dense_rank(node, 0), _rank_of_sparse_sets(node, 1))
    return sparse_tensor(Unknown(), rank)


@shape_rule("SparseToSparseSetOperation")
def sparse_sets(node: Operands) -> list[Fact]:
    rank = _rank_of_sets(_rank_of_sparse_sets(node, 0), _rank_of_sparse_sets(node, 3))
    return sparse_tensor(Unknown(), rank)
