"""Finding an op by a name that people know."""

import random

import pytest

from sphinxext.tfops.cli import main
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.lookup import PYTHON_NAMES, commonest_first, ops_named, python_names

TRACED = [line.split() for line in PYTHON_NAMES.read_text("utf-8").splitlines()]
OPS = [*bundled.names()]


def test_at_least_400_functions_name_a_bundled_op():
    assert len({function for _, function, *_ in TRACED}) >= 400
    assert {op for op, *_ in TRACED} <= {*OPS}
    assert python_names("Const") == ["tf.constant"]
    assert python_names("Shape") == ["tf.shape"]
    assert python_names("Identity") == ["tf.identity"]
    assert python_names("Sum") == ["tf.reduce_sum", "tf.math.reduce_sum"]


def test_a_sample_traces_as_recorded(tf):
    from maintain.python_traces import aliases, calls, working_op

    for function, arguments in random.Random(0).sample([*calls()], 80):
        if op := working_op(function, arguments):
            assert [op, *aliases(function)] in TRACED
        else:
            assert function not in {name for _, name, *_ in TRACED}
    assert working_op("tf.where", "b") == "Where"
    assert working_op("tf.where", "b, x, x") == "SelectV2"
    assert working_op("tf.nn.l2_normalize", "x") == ""


def test_a_function_finds_the_op_of_its_usual_form_first():
    usual = {function: op for op, function, *_ in reversed(TRACED)}
    # Both forms of these are usual.
    assert ops_named("tf.where", OPS)[:2] == ["Where", "SelectV2"]
    del usual["tf.where"], usual["tf.searchsorted"]
    for function, op in usual.items():
        assert ops_named(function, [op for op, *_ in TRACED])[0] == op, function


def test_own_ops_lead_and_internal_ones_come_last():
    ops = ["Bakery>Knead", "Conv2D", "Conv3DBackpropInput", "_FusedConv2D"]
    assert commonest_first(ops[::-1]) == ops
    assert commonest_first(["TRTEngineOp", "Relu"]) == ["Relu", "TRTEngineOp"]


@pytest.mark.parametrize(
    ("query", "op"),
    [
        ("SUM", "Sum"),
        ("Concat", "Concat"),
        ("concat", "ConcatV2"),
        ("tf.raw_ops.Variable", "Variable"),
        ("tf.Variable", "VarHandleOp"),
        ("tensorflow.nn.conv2d()", "Conv2D"),
        ("Op type not registered 'Erfinv' in binary running on host. Make sure", "Erfinv"),
    ],
)
def test_the_command_prints_the_best_fit(capsys, query, op):
    assert main(["op", query]) == 0
    assert capsys.readouterr().out.splitlines()[0] == op


def test_the_command_names_other_fits_and_refuses_unknown_names(capsys):
    assert main(["op", "convolution"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("Conv2D\n")
    assert out.endswith("The name convolution also fits: Conv3D.\n")
    assert main(["op", "Op type not registered 'Bakery>Knead' in binary running on host"]) == 2
    assert "unknown op 'Bakery>Knead'; for a custom op" in capsys.readouterr().err
    assert [main(["op", name]) for name in ("", "tf.", "tf.nn.gelu")] == [2, 2, 2]
