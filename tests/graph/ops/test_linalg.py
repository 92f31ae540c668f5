from random import Random

import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import (
    Makers,
    broadcastable,
    call_of,
    cost_of,
    faults,
    operands,
    operands_of,
    ops_of,
)
from shape_trials import floats, ints, sizes
from tensorflow.python.framework import ops

from sphinxext.tfops.graph.ops.table import cost_rule
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.shapes.sizes import Unknown

CALLS = Makers()
ONEDNN = "_MklMatMul _MklNativeFusedMatMul _MklBatchMatMul _MklBatchMatMulV2 _MklFusedBatchMatMulV2"
#: TensorFlow guesses what is hidden from these ops, and so gives wrong shapes.
EXCUSED = r"^(less known|missed): Matrix(Set)?DiagV[23].*(\?|dims=None|dims=\([12]?,?\), value=None).*: ours"


def flip(random):
    return random.random() < 0.5


@CALLS("MatMul SparseMatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 " + ONEDNN)
def matrix_product(random, op):
    rows, inner, columns = sizes(random, 3, 3)
    flips, batch = (flip(random), flip(random)), sizes(random, 0, 2) if "Batch" in op else []
    batches = [
        batch if op.endswith("BatchMatMul") else broadcastable(random, batch) for _ in range(2)
    ]
    a = floats(*batches[0], *([inner, rows] if flips[0] else [rows, inner]))
    b = floats(*batches[1], *([columns, inner] if flips[1] else [inner, columns]))
    attrs = dict(
        zip(
            ("adj_x", "adj_y") if "Batch" in op else ("transpose_a", "transpose_b"),
            flips,
            strict=True,
        )
    )
    attrs |= {
        "BatchMatMulV3": {"Tout": tf.float32},
        "_FusedMatMul": {"fused_ops": ["BiasAdd"]},
    }.get(op, {})
    return call_of(op, a, b, [floats(columns)], runs=op[0] != "_", **attrs)


@CALLS("Einsum _MklEinsum")
def einsum(random, op):
    equation = random.choice(
        [
            "ab,bc->ac",
            "abc,cde->abde",
            "...ab,...bc->...ac",
            "a...b,b->...a",
            "aa->a",
            "ab...->...b",
            "ab,cd->ad",
            "a,a->",
        ]
    )
    size, batch = dict(zip("abcde", sizes(random, 5, 5), strict=True)), sizes(random, 0, 2)
    terms = equation.replace("...", ".").partition("->")[0].split(",")
    shapes = [
        [n for it in term for n in (broadcastable(random, batch) if it == "." else [size[it]])]
        for term in terms
    ]
    return call_of(op, [floats(*dims) for dims in shapes], runs=op == "Einsum", equation=equation)


def identities(batch, rows, columns, dtype=np.float32):
    return np.broadcast_to(np.eye(rows, columns), [*batch, rows, columns]).astype(dtype)


@CALLS(
    "Cholesky CholeskyGrad MatrixInverse MatrixExponential SelfAdjointEig MatrixLogarithm MatrixSquareRoot MatrixDeterminant LogMatrixDeterminant Lu Eig SelfAdjointEigV2"
)
def squares(random, op):
    size, batch = random.randint(1, 4), sizes(random, 0, 2)
    dtype = np.complex64 if op == "MatrixLogarithm" else np.float32
    attrs = {"Tout": tf.complex64} if op == "Eig" else {}
    return call_of(op, identities(batch, size, size, dtype), identities(batch, size, size), **attrs)


@CALLS("Qr Svd")
def decomposition(random, op):
    return call_of(op, floats(*sizes(random, 2)), full_matrices=flip(random))


@CALLS("MatrixSolve MatrixSolveLs MatrixTriangularSolve BandedTriangularSolve")
def solve(random, op):
    batch, (rows, columns, count) = sizes(random, 0, 2), sizes(random, 3, 3)
    batches = [broadcastable(random, batch) if "Triangular" in op else batch for _ in range(2)]
    matrix = identities(batches[0], rows, columns if op == "MatrixSolveLs" else rows)
    if op == "BandedTriangularSolve":
        matrix = floats(*batches[0], random.randint(1, rows), rows)
    return call_of(op, matrix, floats(*batches[1], rows, count), np.array(1.0))


@CALLS("TridiagonalMatMul TridiagonalSolve")
def tridiagonal(random, op):
    *batch, size, count = dims = sizes(random, 2)
    if op == "TridiagonalSolve":
        return call_of(op, floats(*batch, 3, size) * np.float32([[1], [4], [1]]), floats(*dims))
    return call_of(op, *[floats(*batch, 1, size) for _ in range(3)], floats(*batch, size, count))


@CALLS("Cross")
def cross(random, op):
    dims = sizes(random, 0, 2)
    return call_of(op, floats(*dims, 3), floats(*dims, 3))


@CALLS("Diag DiagPart MatrixDiag")
def diagonal(random, op):
    dims = sizes(random, 1, 2)
    return call_of(op, floats(*(dims + dims if op == "DiagPart" else dims)))


@CALLS(
    "MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3 MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 MatrixDiagV2 MatrixDiagV3"
)
def band(random, op):
    *batch, rows, columns = dims = sizes(random, 2)
    low, high = sorted(random.randint(1 - rows, columns - 1) if "V" in op else 0 for _ in range(2))
    k = ints(low if low == high and flip(random) else [low, high])
    length = min(rows + min(high, 0), columns - max(low, 0))
    packed = floats(*batch, *([high - low + 1] if low < high else []), length)
    if "Part" in op:
        return call_of(op, floats(*dims), k, floats())
    if "Set" in op:
        return call_of(op, floats(*dims), packed, k)
    return call_of(
        op, packed, k, *[ints(random.choice([size, -1])) for size in (rows, columns)], floats()
    )


def test_every_rule_is_tried():
    assert set(CALLS) == ops_of("linalg")


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op], EXCUSED) == []


def cost(operation, shapes):
    return cost_of(operands_of(operation, shapes))


def made(op, sound):
    with tf.Graph().as_default():
        return getattr(tf.raw_ops, op)(**sound.inputs, **sound.attrs).op


@pytest.mark.parametrize("op", ["MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"])
def test_a_product_costs_half_the_profilers_flops(op):
    for seed in range(12):
        sound = CALLS[op](Random(seed), op)
        if sound.attrs.get("adj_x"):  # The profiler overlooks it.
            continue
        operation = made(op, sound)
        flops = ops.get_stats_for_node_def(operation.graph, operation.node_def, "flops").value
        assert 2 * cost(operation, [tuple(it.shape) for it in operation.inputs]) == flops


@pytest.mark.parametrize(
    ("equation", "shapes", "count"),
    [
        ("abc,cde->abde", [(2, 3, 5), (5, 7, 11)], 2 * 3 * 5 * 7 * 11),
        ("...ab,...bc->...ac", [(7, 1, 2, 3), (11, 3, 5)], 7 * 11 * 2 * 3 * 5),
        ("abx,bc->ac", [(2, 3, 13), (3, 5)], 2 * 3 * 5),
        ("ab->ba", [(2, 3)], 0),
    ],
)
def test_an_einsum_costs_as_the_matrix_product_that_it_is(equation, shapes, count):
    sound = call_of("Einsum", [floats(*dims) for dims in shapes], equation=equation)
    assert cost(made("Einsum", sound), shapes) == count


def test_a_cost_is_a_multiple_of_the_batch_size():
    batch, operation = Unknown(), made("MatMul", call_of("MatMul", floats(1, 3), floats(3, 5)))
    assert cost(operation, [(batch, 3), (3, 5)]) == batch * 15
    assert isinstance(cost(operation, [None, (Unknown(), 5)]), Unknown)


@pytest.mark.parametrize("op", ["_MklFusedMatMul", "_MklQuantizedMatMulWithBiasAndRelu"])
def test_a_onednn_product_without_a_shape_rule_has_a_cost(op):
    node = operands(op, (2, 3), (5, 3), transpose_b=True)
    assert cost_rule.by_op[op](node, [Fact()]) == 2 * 3 * 5
