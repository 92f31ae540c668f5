import json
import subprocess
import sys
from pathlib import Path

import pytest

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.families import family_rule, signatures
from sphinxext.tfops.graph.ops.helpers.patterns import patterns
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.shapes.facts import SCALAR, Fact, MisfitError, shaped
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled

SCRIPT = Path(__file__).parents[3] / "scripts/refresh_shapes.py"


def apply(op, *inputs, **attrs):
    wired = Wired(Node("n", op, attrs=attrs), bundled.op(op))
    wired.output_slots = wired.slots(wired.op.outputs)
    return family_rule(op)(Operands(wired, inputs))


def test_each_signature_has_a_pattern_for_each_argument():
    for name, signature in signatures().items():
        op = bundled.op(name)
        for side, args in zip(patterns(signature), (op.inputs, op.outputs), strict=True):
            assert [it.is_list for it in side] == [it.is_list for it in args], name


def test_an_unknown_size_keeps_its_identity():
    batch = Unknown()
    assert apply("Softmax", shaped(batch, 3)) == [shaped(batch, 3)]
    assert apply("Multinomial", shaped(batch, 3), Fact((), (5,))) == [shaped(batch, 5)]


def test_the_variables_behind_handles_must_fit():
    handles = [Fact((), None, (shaped(size),)) for size in (2, 3)]
    with pytest.raises(MisfitError, match="2 and 3"):
        apply("ResourceApplyAdagrad", *handles, SCALAR, shaped(2))


def test_a_huge_number_of_outputs_is_not_made():
    with pytest.raises(UnsureError):
        apply("BoostedTreesFlushQuantileSummaries", SCALAR, num_features=1 << 40)


@pytest.mark.parametrize(
    "op", ["MatMul", "Equal", "BiasAdd", "Reshape", "Pack", "BlockLSTM", "XlaDot", "NoSuchOp"]
)
def test_an_op_that_depends_on_an_attribute_or_a_value_has_no_family(op):
    assert family_rule(op) is None


def test_a_false_signature_is_caught():
    pytest.importorskip("tensorflow")
    from maintain.shape_checks import real_runs, wrong_inferences

    op, signature = bundled.op("AddV2"), "[*a] [*] -> [*a]"
    assert any(wrong_inferences(op, signature, 1, 20))
    assert any(real_runs(op, signature, 1, 40))


def test_the_signatures_hold_on_new_nodes_and_in_real_runs():
    pytest.importorskip("tensorflow")
    done = subprocess.run([sys.executable, SCRIPT, "--check", "1"], capture_output=True, check=True)
    results = json.loads(done.stdout.splitlines()[-1])
    assert [(op, fault) for op, (_, fault) in results if fault] == []
    assert {op for op, (kind, _) in results if kind == "inferred"} == set(signatures())
    assert len({op for op, (kind, _) in results if kind == "ran"}) > 150
