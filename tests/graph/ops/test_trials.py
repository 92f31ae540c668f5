"""The trials must find a false rule, and blame no true one."""

from random import Random

import pytest

pytest.importorskip("tensorflow")
import shape_trials
from rule_calls import call_of

from sphinxext.tfops.graph.shapes.facts import MisfitError, shaped


def verdict(monkeypatch, op, call, rule, is_sound=True):
    monkeypatch.setattr(shape_trials, "rule_of", lambda _: rule)
    return shape_trials.disagreement(op, call, Random(0), True, is_sound).partition(":")[0]


def refuses(node):
    raise MisfitError("no")


@pytest.mark.parametrize(
    ("op", "expected"),
    [("MatMul", "false"), ("_MklMatMul", "less known"), ("SelfAdjointEig", "false")],
)
def test_a_wrong_shape_and_a_false_alarm_are_found(monkeypatch, op, expected):
    call = call_of(op, (2, 2), (2, 2), runs=op != "_MklMatMul")
    assert verdict(monkeypatch, op, call, lambda node: shaped(9, 9)) == expected
    assert verdict(monkeypatch, op, call, refuses) == "false alarm"


def test_a_call_that_tensorflow_refuses_whole_is_not_sound(monkeypatch):
    call = call_of("MatMul", (2, 3), (2, 3))
    assert verdict(monkeypatch, "MatMul", call, refuses) == "the call is not sound"
    assert verdict(monkeypatch, "MatMul", call, refuses, is_sound=False) == ""


def test_a_negative_size_that_the_shape_function_lets_pass_is_no_refusal(monkeypatch):
    call = call_of("ResizeBilinear", (1, 4, 4, 1), [-7, 2], runs=False)
    assert verdict(monkeypatch, "ResizeBilinear", call, refuses, is_sound=False) == "false alarm"
