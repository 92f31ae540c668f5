import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import Makers, broadcastable, call_of, faults, numbers, ops_of
from shape_trials import false_claims, floats, sizes

CALLS = Makers()
INTEGERS = [np.int32, np.int64]
FLOATS = [np.float32, np.float64]


def operand(random, dims, dtype, least=-4):
    """Now and then large, so that integers wrap round."""
    values = numbers(random, dims, dtype, least)
    scale = 0.3 if dtype in FLOATS else random.choice([1, 1, 1, 100_003])
    return np.asarray(values * scale).astype(dtype)


@CALLS("Neg Abs Sign Square Sqrt Floor Ceil Round Rint")
def unary(random, op):
    dtypes = FLOATS + INTEGERS if op in ("Neg", "Abs", "Sign", "Square") else FLOATS
    return call_of(op, operand(random, sizes(random, 0, 3), random.choice(dtypes)))


@CALLS(
    "Add AddV2 Sub Mul Div RealDiv FloorDiv TruncateDiv FloorMod Mod TruncateMod Maximum Minimum Pow Equal NotEqual Less LessEqual Greater GreaterEqual"
)
def binary(random, op):
    dims, dtype = (
        sizes(random, 0, 3),
        random.choice(FLOATS if op == "RealDiv" else FLOATS + INTEGERS),
    )
    x, y = (operand(random, broadcastable(random, dims), dtype) for _ in range(2))
    if op == "Pow":
        y = numbers(random, y.shape, dtype, 0)
    elif "Div" in op or "Mod" in op:
        y[y == 0] = 2
    return call_of(op, x, y)


@CALLS("LogicalNot LogicalAnd LogicalOr")
def logical(random, op):
    dims = sizes(random, 0, 3)
    return call_of(
        op, *[numbers(random, broadcastable(random, dims), bool, 0, 1) for _ in range(2)]
    )


@CALLS("Cast")
def cast(random, op):
    source = operand(random, sizes(random, 0, 2), random.choice(FLOATS + INTEGERS + [bool]))
    return call_of(
        op,
        source,
        DstT=random.choice([tf.int8, tf.uint8, tf.int32, tf.float32, tf.float16, tf.bool]),
    )


@CALLS("AddN AccumulateNV2")
def add_all(random, op):
    dims = sizes(random, 0, 3)
    terms = [operand(random, dims, np.int32) for _ in range(random.randint(1, 3))]
    return call_of(op, terms) if op == "AddN" else call_of(op, terms, shape=dims, runs=False)


@CALLS("Select SelectV2")
def select(random, op):
    dims = sizes(random, 0, 3)
    shapes = [random.choice([[], dims[:1], dims]), dims, dims]
    if op == "SelectV2":
        shapes = [broadcastable(random, dims) for _ in range(3)]
    return call_of(
        op, numbers(random, shapes[0], bool, 0, 1), *[numbers(random, it) for it in shapes[1:]]
    )


@CALLS("Betainc")
def incomplete_beta(random, op):
    dims = sizes(random)
    return call_of(op, *[floats(*random.choice([dims, []])) for _ in range(3)])


def test_every_rule_is_tried():
    assert set(CALLS) == ops_of("elementwise")


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []


#: TensorFlow can't run these on a CPU.
NEVER_RUN = ("AccumulateNV2",)


@pytest.mark.parametrize("op", [op for op in CALLS if op not in NEVER_RUN])
def test_partly_known_inputs_give_nothing_false(op):
    assert false_claims(op, CALLS[op], 8) == []
