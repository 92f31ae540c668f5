"""Shapes that can't fit. TensorFlow confirms each verdict, by importing and running the graph."""

from functools import partial

import pytest
from analysed import node, sizes
from checked import (
    BOOL,
    DISABLED,
    FAILS,
    FLOAT,
    FLOATS,
    INT,
    REFUSED,
    call,
    const,
    findings_of,
    function,
    library,
    neg,
    tensorflows_verdict,
)

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.checks.reach import followed_call
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers import Origin, parse_path, read_graph
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.shapes.importing import Import
from sphinxext.tfops.registry.registry import Registry


def floats(name, *dims):
    return const(name, tensor=f"dtype: DT_FLOAT tensor_shape {{ {sizes(*dims)} }}")


def ints(name, *values):
    tensor = f"dtype: DT_INT32 tensor_shape {{ {sizes(len(values))} }} int_val: {list(values)}"
    return const(name, "DT_INT32", tensor)


def stating(*dims):
    return {"_output_shapes": f"list {{ shape {{ {sizes(*dims)} }} }}"}


def flag(value):
    return const("flag", "DT_BOOL", f"dtype: DT_BOOL bool_val: {value}")


def squared(name, source):
    return node(name, "MatMul", source, source, T=FLOAT)


def choice(name, condition):
    """It gives `x` as it is if the condition is false."""
    branches = {"then_branch": 'func { name: "F" }', "else_branch": 'func { name: "G" }'}
    return node(name, "If", condition, "x", Tcond=BOOL, Tin=FLOATS, Tout=FLOATS, **branches)


def old_branch(taken):
    switch = node("s", "Switch", "x", "flag", T=FLOAT)
    merge = node("out", "Merge", "s", "m", T=FLOAT, N="i: 2")
    return X + flag(taken) + switch + node("m", "Add", "s:1", "wrong", T=FLOAT) + merge


X = floats("x", 2, 3)
SQUARING = library(function(squared("m", "a"), returns="m:product:0"), function(name="G"))
#: It is `x`, but the importer doesn't know its shape.
HIDDEN = X + flag("false") + choice("y", "flag") + library(function(), function(name="G"))
SOME_ROWS = node(
    "rows", "PlaceholderWithDefault", "x", dtype=FLOAT, shape=f"shape {{ {sizes(-1, 3)} }}"
)
THREE = f"shape {{ {sizes(3)} }} "
HANDLE = node("v", "VarHandleOp", dtype=FLOAT, shape=f"shape {{ {sizes(2)} }}")

FAULTS = {
    "product": (REFUSED, "shape-mismatch", X + squared("out", "x")),
    "by the declared shape of a resized variable": (
        *(REFUSED, "shape-mismatch"),
        node("v", "VariableV2", dtype=FLOAT, shape=f"shape {{ {sizes(1)} }}") + floats("square", 2, 2)
        + node("resize", "Assign", "v", "square", T=FLOAT, validate_shape="b: false") + squared("out", "v"),
    ),
    "in a call": (REFUSED, "shape-mismatch", X + call() + SQUARING),
    "in a call that is not followed": (FAILS, "shape-mismatch", X + call(**DISABLED) + SQUARING),
    "in a branch": (FAILS, "shape-mismatch", X + flag("true") + choice("out", "flag") + SQUARING),
    "after a branch": (FAILS, "shape-mismatch", HIDDEN + squared("out", "y")),
    "in an old branch that is not taken": (
        *(REFUSED, "shape-mismatch"),
        old_branch("false") + floats("wrong", 4),
    ),
    "by a product of unknowns": (
        *(FAILS, "shape-mismatch"),
        X + SOME_ROWS
        + node("shape", "Shape", "rows", T=FLOAT) + ints("factors", 1, 0) + ints("rest", 0, -1)
        + node("kept", "Mul", "shape", "factors", T=INT) + node("sizes", "Add", "kept", "rest", T=INT)
        + node("same", "Reshape", "rows", "sizes", T=FLOAT) + floats("wrong", 4)
        + node("out", "Add", "same", "wrong", T=FLOAT),
    ),
    "that only the kernel sees": (
        *(FAILS, "shape-mismatch"),
        X + ints("twice", 0, 0) + node("out", "Transpose", "x", "twice", T=FLOAT),
    ),
    "stated, once for a whole chain": (
        *(REFUSED, "output-shapes"),
        X + neg("y", "x", **stating(5, 3)) + neg("out", "y", **stating(5, 3)),
    ),
    "stated as TensorFlow 1 did for a gradient's unused outputs": (
        *(REFUSED, "output-shapes"),
        floats("x", 1, 2, 2, 3) + floats("v", 3)
        + node("out", "FusedBatchNormGrad", *"xxvvv", T=FLOAT, _output_shapes=(
            f"list {{ shape {{ unknown_rank: true }} {THREE * 4} }}"
        )),
    ),
    "stated for a call": (REFUSED, "output-shapes", X + call(**stating(7)) + library(function())),
    "a list's element shape": (
        *(REFUSED, "shape-mismatch"),
        const("zero", "DT_INT32")
        + node("out", "EmptyTensorList", "zero", "zero", element_dtype=FLOAT, shape_type=INT),
    ),
    "a variable's type": (REFUSED, "handle-type", HANDLE + node("out", "ReadVariableOp", "v", dtype=INT)),
    "a variable's open size": (
        *(FAILS, "kernel-demand"),
        node("v", "VariableV2", dtype=FLOAT, shape=f"shape {{ {sizes(-1, 3)} }}")
        + X + node("out", "Assign", "v", "x", T=FLOAT),
    ),
}  # fmt: skip

SOUND = {
    "a branch that is not taken": X + flag("false") + choice("out", "flag") + SQUARING,
    "a wrong statement that no loader sees": HIDDEN + neg("out", "y", **stating(5)),
    "a wrong statement in a call": (
        X + call() + library(function(neg("n", "a", **stating(5)), returns="n:y:0"))
    ),
    "a misfit of a wrong statement alone": (
        X + node("y", "PlaceholderWithDefault", "x", dtype=FLOAT, shape="shape { unknown_rank: true }", **stating(5))
        + call(source="y", **DISABLED)
        + library(function(floats("c", 3), node("n", "Add", "a", "c:output:0", T=FLOAT), returns="n:z:0"))
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTS)
def test_a_misfit_is_refused_only_where_the_importer_sees_it(tf, name):
    severity, rule, text = FAULTS[name]
    assert [(it.severity, it.rule) for it in findings_of(text)] == [(severity, rule)]
    assert tensorflows_verdict(tf, text, run=True) is severity


@pytest.mark.parametrize("name", SOUND)
def test_what_loads_and_runs_has_no_finding(tf, name):
    assert findings_of(SOUND[name]) == []
    assert tensorflows_verdict(tf, SOUND[name], run=True) is None


def test_a_shape_that_tensorflow_gets_wrong_is_no_fault(tf, tmp_path):
    with tf.Graph().as_default() as graph:
        volume = tf.compat.v1.placeholder(tf.float32, [1, 9, 9, 9, 1])
        window = {"strides": [1] * 5, "padding": "VALID", "dilations": [1, 1, 2, 3, 1]}
        -tf.raw_ops.Conv3D(input=volume, filter=tf.ones([2, 2, 2, 1, 1]), **window)
    (tmp_path / "g.pb").write_bytes(graph.as_graph_def(add_shapes=True).SerializeToString())
    analysis = Analysis(read_graph(Origin(tmp_path / "g.pb")), Registry())
    assert analysis.shapes.main.misfits
    assert analysis.findings == []


def test_real_graphs_that_load_have_no_misfit(corpus):
    for entry in corpus:
        path, expected = entry["file"], entry["expected"]
        graph = read_graph(Origin(path, tags=expected.get("tags") or None))
        rules = {it.rule for it in Analysis(graph, Registry()).findings if it.severity != "logged"}
        if expected["import_ok"]:
            assert rules.isdisjoint(["shape-mismatch", "output-shapes", "handle-type"]), path


@pytest.mark.parametrize("name", ["tfnet-kmeans.meta", "tfnet-lstm-crf.meta", "mlnet-sentiment"])
def test_a_refusal_rests_on_no_shape_that_the_importer_lacks(tf, shared, name):
    graph_def = parse_path(shared / "corpus/graphs" / name).graph_def
    for node_def in graph_def.node:
        node_def.attr.pop("_output_shapes", None)
    with tf.Graph().as_default() as imported:
        theirs = tf.compat.v1.GraphDef.FromString(graph_def.SerializeToString())
        tf.graph_util.import_graph_def(theirs, name="")
    program = Program(graph_from_parsed(Parsed(Format.GRAPH_DEF, graph_def)), Registry())
    ours = next(Import(program, partial(followed_call, program)).calls(program.main)).outputs
    pairs = [
        (tensor, tf.TensorShape([None if size < 0 else size for size in fact.shape.dims]))
        for op in imported.get_operations()
        for tensor, fact in zip(op.outputs, ours[op.name], strict=False)
        if fact.shape
    ]
    assert len(pairs) > 100
    assert [tensor for tensor, shape in pairs if not tensor.shape.is_subtype_of(shape)] == []
