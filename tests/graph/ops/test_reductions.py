import pytest

pytest.importorskip("tensorflow")
import numpy as np
from rule_calls import Makers, axis_of, call_of, faults, numbers, ops_of
from shape_trials import false_claims, floats, ints, sizes

CALLS = Makers()


@CALLS("Sum Prod Max Min Mean EuclideanNorm All Any")
def reduction(random, op):
    dims = sizes(random, 0, 3)
    chosen = random.sample(range(len(dims)), random.randint(0, len(dims)))
    axes = [axis - random.choice([0, len(dims)]) for axis in chosen]
    axes = axes[0] if len(axes) == 1 and random.random() < 0.5 else axes
    dtype = bool if op in ("All", "Any") else random.choice([np.int32, np.int32, np.float32])
    return call_of(
        op, numbers(random, dims, dtype, -1, 3), ints(axes), keep_dims=random.random() < 0.5
    )


@CALLS("ArgMax ArgMin")
def extreme(random, op):
    dims = sizes(random, 1)
    return call_of(op, floats(*dims), ints(axis_of(random, len(dims))))


@CALLS(
    "SegmentSum SegmentProd SegmentMax SegmentMin SegmentMean SegmentSumV2 SegmentProdV2 SegmentMaxV2 SegmentMinV2"
)
def sorted_segments(random, op):
    dims = sizes(random, 1, 3)
    ids = np.sort(numbers(random, dims[:1], least=0, most=2))
    return call_of(op, floats(*dims), ids, ints(random.randint(3, 5)), runs=not op.endswith("V2"))


@CALLS(
    "UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentJoin"
)
def unsorted_segments(random, op):
    dims = sizes(random, 1, 3)
    data = np.full(dims, b"a", object) if op.endswith("Join") else floats(*dims)
    ids = numbers(random, dims[: random.randint(1, len(dims))], least=0, most=2)
    return call_of(op, data, ids, ints(random.randint(3, 5)))


@CALLS("Bincount DenseBincount")
def bincount(random, op):
    dims = sizes(random, 1, 1 if op == "Bincount" else 2)
    return call_of(op, numbers(random, dims, least=0), ints(random.randint(1, 9)), floats(*dims))


@CALLS("HistogramFixedWidth")
def histogram(random, op):
    return call_of(
        op, floats(*sizes(random)), np.array([0, 2], np.float32), ints(random.randint(1, 5))
    )


def test_every_rule_is_tried():
    assert {*CALLS, "ReduceJoin"} == ops_of("reductions")  # That one is tried among strings.


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []


#: TensorFlow can't run these on a CPU.
NEVER_RUN = tuple(f"Segment{it}V2" for it in ("Sum", "Prod", "Max", "Min"))


@pytest.mark.parametrize("op", [op for op in CALLS if op not in NEVER_RUN])
def test_partly_known_inputs_give_nothing_false(op):
    assert false_claims(op, CALLS[op], 8) == []
