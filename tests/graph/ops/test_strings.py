import numpy as np
import pytest

pytest.importorskip("tensorflow")
from rule_calls import faults
from shape_trials import Call, floats, ints, sizes


def texts(*dims):
    return np.full(dims, b"ab", object)


def reduce_join(random, op):
    dims = sizes(random)
    axes = random.sample(range(len(dims)), random.randint(0, len(dims)))
    axes = [axis - random.choice([0, len(dims)]) for axis in axes]
    inputs = {"inputs": texts(*dims), "reduction_indices": ints(axes)}
    return Call(inputs, {"keep_dims": random.random() < 0.5})


def join(random, op):
    dims = sizes(random)
    return Call({"inputs": [texts(*random.choice([dims, dims, []])) for _ in range(3)]})


def formatted(random, op):
    count = random.randint(1, 3)
    inputs = [floats(*sizes(random)) for _ in range(count)]
    return Call({"inputs": inputs}, {"template": "a %s" * count})


def decode(random, op):
    return Call({"input": texts(*sizes(random))}, {"input_encoding": "UTF-8"})


def encode(random, op):
    rows = random.randint(1, 4)
    inputs = {"input_values": ints([65] * rows), "input_splits": ints(range(rows + 1), np.int64)}
    return Call(inputs, {"output_encoding": "UTF-8"})


CALLS = {
    "ReduceJoin": reduce_join,
    "StringJoin": join,
    "StringSplit": lambda random, op: Call(
        {"input": texts(random.randint(1, 4)), "delimiter": texts()}
    ),
    "StringSplitV2": lambda random, op: Call(
        {"input": texts(random.randint(1, 4)), "sep": texts()}
    ),
    "StringFormat": formatted,
    "Substr": lambda random, op: Call(
        {"input": texts(*sizes(random)), "pos": ints(0), "len": ints(1)}
    ),
    "UnicodeDecode": decode,
    "UnicodeDecodeWithOffsets": decode,
    "UnicodeEncode": encode,
}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []
