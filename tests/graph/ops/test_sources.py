import pytest

pytest.importorskip("tensorflow")
from rule_calls import faults
from shape_trials import Call, floats, ints, sizes


def one_input(random, op):
    return Call({"input": random.choice([floats(*sizes(random)), ints(sizes(random))])})


def with_default(random, op):
    dims = sizes(random)
    return Call({"input": floats(*dims)}, {"shape": [random.choice([size, None]) for size in dims]})


CALLS = {
    **dict.fromkeys(("Identity", "Snapshot", "StopGradient", "PreventGradient"), one_input),
    "IdentityN": lambda random, op: Call({"input": [floats(*sizes(random)), ints([1, 2])]}),
    "PlaceholderWithDefault": with_default,
}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []
