import numpy as np
import pytest

pytest.importorskip("tensorflow")
from rule_calls import faults
from shape_trials import Call, floats, ints, sizes


def neighbors(random, op):
    points, centers, width, wanted = sizes(random, 4, 4)
    return Call(
        {
            "points": floats(points, width),
            "centers": floats(centers, width),
            "k": ints(wanted, np.int64),
        }
    )


def centers(random, op):
    count, width = sizes(random, 2, 2)
    points = np.arange(6 * width, dtype=np.float32).reshape(6, width)
    numbers = {"num_to_sample": count, "seed": 1, "num_retries_per_sample": 1}
    return Call({"points": points} | {name: ints(it, np.int64) for name, it in numbers.items()})


CALLS = {"NearestNeighbors": neighbors, "KmeansPlusPlusInitialization": centers}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []
