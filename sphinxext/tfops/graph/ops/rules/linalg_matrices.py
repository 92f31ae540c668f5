"""Decompositions, solvers and diagonals, each on a batch of matrices."""

import operator

from sphinxext.tfops.graph.ops.helpers.axes import are_known, known, left_to_kernel, shorter
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    broadcast,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, unknowns


def _matrices(node: Operands, index: int = 0) -> tuple[Dims, Size, Size]:
    """The batch's shape, and the rows and columns of each matrix."""
    dims = known(node.within(index, 2))
    return dims[:-2], dims[-2], dims[-1]


def _squares(node: Operands) -> tuple[Dims, Size]:
    batch, rows, columns = _matrices(node)
    return batch, same_size(rows, columns)


@shape_rule("Cholesky", "CholeskyGrad", "MatrixInverse")
@shape_rule("MatrixExponential", "MatrixLogarithm", "MatrixSquareRoot")
def square_function(node: Operands) -> Fact:
    batch, size = _squares(node)
    return shaped(*batch, size, size)


@shape_rule("MatrixDeterminant", "LogMatrixDeterminant")
def determinant(node: Operands) -> list[Fact]:
    return [Fact(_squares(node)[0])] * (1 if node.op == "MatrixDeterminant" else 2)


@shape_rule("Lu")
def lu(node: Operands) -> list[Fact]:
    batch, size = _squares(node)
    return [shaped(*batch, size, size), shaped(*batch, size)]


@shape_rule("Eig", "SelfAdjointEigV2")
def eigen(node: Operands) -> list[Fact]:
    """An output that isn't computed has one shape on paper and another in a run."""
    batch, size = _squares(node)
    return [shaped(*batch, size), shaped(*batch, size, size) if node.flag("compute_v") else UNKNOWN]


@shape_rule("SelfAdjointEig")
def stacked_eigen(node: Operands) -> Fact:
    """A row of values, above the vectors."""
    batch, size = _squares(node)
    return shaped(*batch, size + 1, size)


@shape_rule("Qr")
def qr(node: Operands) -> list[Fact]:
    batch, rows, columns = _matrices(node)
    inner = rows if node.flag("full_matrices") else shorter(rows, columns)
    return [shaped(*batch, rows, inner), shaped(*batch, inner, columns)]


@shape_rule("Svd")
def svd(node: Operands) -> list[Fact]:
    batch, rows, columns = _matrices(node)
    count, is_full = shorter(rows, columns), node.flag("full_matrices")
    vectors = [shaped(*batch, size, size if is_full else count) for size in (rows, columns)]
    return [shaped(*batch, count), *(vectors if node.flag("compute_uv") else [UNKNOWN] * 2)]


@shape_rule("MatrixSolve", "MatrixSolveLs", "MatrixTriangularSolve", "BandedTriangularSolve")
def solve(node: Operands) -> Fact:
    shapes = node.within(0, 2), node.within(1, 2)
    (rows, columns), (height, count) = (dims[-2:] if dims else unknowns(2) for dims in shapes)
    if node.op == "MatrixSolveLs":
        node.scalars(2)
        same_size(rows, height)
    elif node.op == "BandedTriangularSolve":
        if rows == 0 or (isinstance(rows, int) and isinstance(columns, int) and rows > columns):
            raise MisfitError(f"a matrix of size {columns} can't have {rows} bands")
        columns = same_size(columns, height)
    else:
        columns = same_size(columns, rows, height)
    batches = [dims and dims[:-2] for dims in shapes]
    batch = broadcast(*batches) if "Triangular" in node.op else same_dims(*batches)
    return shaped(*known(batch), columns, count)


@shape_rule("TridiagonalSolve")
def solve_tridiagonal(node: Operands) -> Fact:
    diagonals, dims = node.within(0, 2), node.within(1, 2)
    if diagonals:
        same_size(diagonals[-2], 3)
        dims = same_dims(dims, (*diagonals[:-2], diagonals[-1], Unknown()))
    return Fact(dims)


@shape_rule("Cross")
def cross(node: Operands) -> Fact:
    dims = known(same_dims(node.within(0, 1), node.within(1, 1)))
    return shaped(*dims[:-1], same_size(dims[-1], 3))


@shape_rule("Diag")
def diagonal_tensor(node: Operands) -> Fact:
    return Fact(known(node.within(0, 1)) * 2)


@shape_rule("DiagPart")
def tensor_diagonal(node: Operands) -> Fact:
    dims = known(node.within(0, 2))
    if len(dims) % 2:
        raise MisfitError(f"'input' must have an even rank, not {len(dims)}")
    return Fact(same_dims(dims[: len(dims) // 2], dims[len(dims) // 2 :]))


def _band(node: Operands, index: int) -> tuple[int, int] | None:
    """The lowest and highest diagonal. An op without the input takes the main one."""
    if index >= len(node.inputs):
        return 0, 0
    node.within(index, 0, 1)
    if (band := node.constants(index)) is None:
        return None
    if len(band) not in (1, 2) or band[0] > band[-1]:
        raise MisfitError("'k' must hold one diagonal, or a lower and a higher one")
    return band[0], band[-1]


def _diagonals(rows: Size, columns: Size, low: int, high: int) -> Dims:
    """The shape that the diagonals of one matrix are packed in."""
    if isinstance(rows, int) and isinstance(columns, int):
        for diagonal in (low, high):
            if diagonal and not -rows < diagonal < columns:
                raise MisfitError(f"a matrix [{rows},{columns}] has no diagonal {diagonal}")
        length: Size = min(rows + min(high, 0), columns - max(low, 0))
    else:
        length = shorter(rows, columns) if low <= 0 <= high else Unknown()
    return (length,) if low == high else (high - low + 1, length)


@shape_rule("MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3")
def matrix_diagonals(node: Operands) -> Fact:
    if len(node.inputs) > 1:
        node.within(1, 0, 1)
        node.scalars(2)
    batch, rows, columns = _matrices(node)
    band = _band(node, 1)
    return shaped(*batch, *_diagonals(rows, columns, *band)) if band else UNKNOWN


@shape_rule("MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3")
def set_diagonals(node: Operands) -> Fact:
    dims, given, band = node.within(0, 2), node.within(1, 1), _band(node, 2)
    if band is None:
        if dims:
            node.within(1, len(dims) - 1, len(dims))
        return Fact(dims)
    rows, columns = dims[-2:] if dims else unknowns(2)
    packed = _diagonals(rows, columns, *band)
    if given is None:
        return Fact(dims)
    if node.op == "MatrixSetDiag":
        same_size(given[-1], packed[-1])
    if dims:
        node.within(1, len(dims) + len(packed) - 2, len(dims) + len(packed) - 2)
    with left_to_kernel(dims is not None and are_known(dims)):
        return Fact(same_dims(dims, (*given[: -len(packed)], *unknowns(2))))


@shape_rule("MatrixDiag")
def diagonal_matrix(node: Operands) -> Fact:
    dims = known(node.within(0, 1))
    return shaped(*dims, dims[-1])


@shape_rule("MatrixDiagV2", "MatrixDiagV3")
def banded_matrix(node: Operands) -> Fact:
    node.scalars(2, 3, 4)
    node.within(1, 0, 1)
    dims, band = known(node.within(0, 1)), _band(node, 1)
    if band is None:
        return UNKNOWN
    low, high = band
    if low < high:
        same_size(dims[-2:][0], high - low + 1)
        with left_to_kernel():
            node.within(0, 2)
    batch = dims[: -2 if low < high else -1]
    least = dims[-1] + max(-high, 0), dims[-1] + max(low, 0)
    asked = node.constant(2), node.constant(3)
    if asked == (-1, -1):
        size = dims[-1] + max(-high, low, 0)
        return shaped(*batch, size, size)
    sizes: list[Size] = []
    for size_asked, needed in zip(asked, least, strict=True):
        if size_asked is None or (size_asked == -1 and None in asked):
            sizes.append(Unknown())
        elif size_asked != -1 and size_asked < (needed if isinstance(needed, int) else 0):
            raise MisfitError(f"the diagonals don't fit in the size {size_asked}")
        else:
            sizes.append(needed if size_asked == -1 else size_asked)
    if all(isinstance(it, int) for it in (*sizes, *least)) and all(map(operator.ne, sizes, least)):
        raise MisfitError("the diagonals must reach the matrix's last row or its last column")
    return shaped(*batch, *sizes)
