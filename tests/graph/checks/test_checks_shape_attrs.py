"""In a function that it follows, the importer finds just the faults that a shape function meets."""

import json
import subprocess
import sys

import pytest
from analysed import node
from checked import (
    FAILS,
    FLOAT,
    INT,
    REFUSED,
    call,
    const,
    findings_of,
    function,
    library,
    tensorflows_verdict,
)
from projects import ROOT

from sphinxext.tfops.graph.ops.shape_attrs import noticed_faults

WRONG_KIND = "f: 0.5"
VECTOR = const("x", tensor="dtype: DT_FLOAT tensor_shape { dim { size: 2 } }")
ANY_RANK = node("x", "Placeholder", dtype=FLOAT)
ONE = const("one", "DT_INT32", "dtype: DT_INT32 tensor_shape { dim { size: 1 } } int_val: 1")
ANY_INDEX = node("one", "Placeholder", dtype=INT, shape="shape { dim { size: 1 } }")
STACK = node("n", "Pack", "a", T=FLOAT, N="i: 1", axis=WRONG_KIND)
SLICE = node(
    "n", "StridedSlice", "a", *["one:output:0"] * 3, T=FLOAT, Index=INT, end_mask=WRONG_KIND
)
WINDOW = {"T": FLOAT, "strides": "list { i: [1, 1, 1, 1] }"}

CASES = {
    "whatever the inputs": (
        REFUSED, ANY_RANK, node("n", "MatMul", "a", "a", T=FLOAT, transpose_a=WRONG_KIND)
    ),
    "a missing one": (REFUSED, ANY_RANK, node("n", "Conv2D", "a", "a", **WINDOW)),
    "no such choice": (REFUSED, ANY_RANK, node("n", "Conv2D", "a", "a", padding='s: "?"', **WINDOW)),
    "one that no shape depends on": (
        FAILS, VECTOR, node("n", "LeakyRelu", "a", T=FLOAT, alpha="i: 1")
    ),
    "with the ranks": (REFUSED, VECTOR, STACK),
    "without the ranks": (FAILS, ANY_RANK, STACK),
    "with the values": (REFUSED, VECTOR, ONE, SLICE),
    "without the values": (FAILS, VECTOR, ANY_INDEX, SLICE),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_refused_where_a_shape_function_meets_it(tf, name):
    severity, argument, *nodes = CASES[name]
    text = argument + call() + library(function(*nodes))
    assert [it.severity for it in findings_of(text)] == [severity]
    assert (tensorflows_verdict(tf, text, run=False) or FAILS) is severity


def test_the_table_holds_on_new_nodes(tf):
    command = [sys.executable, ROOT / "scripts/refresh_shape_attrs.py", "--check", "1"]
    done = subprocess.run(command, capture_output=True, check=True)
    found = json.loads(done.stdout.splitlines()[-1])
    assert found == {" ".join(fault): known for fault, known in noticed_faults().items()}
