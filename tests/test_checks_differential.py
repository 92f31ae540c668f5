"""The checks against TensorFlow's importer: on damaged graphs, and on real ones."""

import json
import sys
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.checks.finding import Severity
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry.registry import Registry

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
from differential import Outcome, compare, damaged_cases
from oracle.damage import damaged
from oracle.importer import Importer


def training_graph(tf):
    """TensorFlow 1 throughout: reference variables, colocation, a loop of Merge and Switch."""
    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None, 8, 8, 1], name="x")
        kernel = v1.Variable(tf.ones([3, 3, 1, 2]), use_resource=False)
        with tf.device("/cpu:0"):
            left, right = tf.split(tf.nn.conv2d(x, kernel, 1, "SAME"), 2, axis=3)
        loss = tf.reduce_sum(tf.concat([tf.nn.relu(left), right], 0))
        v1.train.GradientDescentOptimizer(0.1).minimize(loss, var_list=[kernel])
        old_style_loop(tf, loss)
    return graph.as_graph_def(add_shapes=True)


def old_style_loop(tf, start):
    ops = tf.raw_ops
    entered = ops.Enter(data=start, frame_name="loop")
    merged, _ = ops.Merge(inputs=[entered, entered])
    done, going = ops.Switch(data=merged, pred=ops.LoopCond(input=merged > merged * merged))
    merged.op._update_input(1, ops.NextIteration(data=-going))
    return ops.Exit(data=done)


def calling_graph(tf):
    """Nested calls, which the importer follows, and branches and loops, which it doesn't."""

    @tf.function(autograph=False)
    def inner(x):
        values, index = tf.unique(tf.reshape(x, [-1]))
        return tf.add_n(tf.split(values, 2)), index

    @tf.function(autograph=False)
    def middle(x):
        total, index = inner(tf.matmul(x, x))
        total = tf.cond(index[0] > 0, lambda: total * 2, lambda: -total)
        return tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, t + 1), (0, total))

    outer = tf.function(lambda x: middle(x), autograph=False)
    return outer.get_concrete_function(tf.TensorSpec([2, 2])).graph.as_graph_def()


def directly_calling_graph(tf):
    """A function that is called as an op, and that the importer follows."""
    from tensorflow.python.framework.function import Defun

    @Defun(tf.float32, tf.int32)
    def gather_twice(x, index):
        return tf.stack([tf.gather(x, index)] * 2), tf.cast(index, tf.int64)

    with tf.Graph().as_default() as graph:
        tf.identity_n(gather_twice(tf.constant([1.0, 2.0]), tf.constant(1)))
    graph_def = graph.as_graph_def()
    for node in graph_def.node:
        node.attr.pop("_disable_call_shape_inference", None)
    return graph_def


@pytest.fixture(scope="module")
def graphs(tf):
    made = {}
    for make in (training_graph, calling_graph, directly_calling_graph):
        made[make.__name__] = new_message("GraphDef")
        made[make.__name__].ParseFromString(make(tf).SerializeToString())
    return made


@pytest.fixture(scope="module")
def importer():
    with closing(Importer()) as importer:
        yield importer


def test_sound_graphs_import(graphs, importer):
    for name, graph_def in graphs.items():
        assert compare(importer, graph_def, name).outcome is Outcome.IMPORTED


def test_damaged_graphs_get_tensorflows_verdict(graphs, importer):
    by_outcome = {outcome: [] for outcome in Outcome}
    for case in damaged_cases(importer, graphs, seed=0, count=150):
        by_outcome[case.outcome].append(case)
    assert by_outcome[Outcome.FALSE_ALARM] == []
    assert by_outcome[Outcome.MISS] == []
    assert len(by_outcome[Outcome.SHAPE_MISS]) <= 6
    assert len(by_outcome[Outcome.IMPORTED]) >= 30
    assert len(by_outcome[Outcome.REFUSED]) >= 30


def test_a_crash_is_a_refusal_and_the_importer_goes_on(graphs, importer):
    recursive = new_message("GraphDef")
    recursive.node.add(name="call", op="Again")
    function = recursive.library.function.add()
    function.signature.name = "Again"
    function.node_def.add(name="call", op="Again")
    case = compare(importer, recursive, "recursion")
    assert "calls itself" in case.ours
    assert case.tensorflows.startswith("crashed")
    assert importer.refusal(graphs["calling_graph"].SerializeToString()) == ""


def test_damage_follows_its_seed(graphs):
    graph_def = graphs["calling_graph"]
    assert damaged(Random(1), graph_def) == damaged(Random(1), graph_def)
    assert damaged(Random(1), graph_def) != damaged(Random(2), graph_def)


def test_real_graphs_get_their_recorded_verdict(shared):
    corpus = shared / "corpus"
    manifest = json.loads((corpus / "manifest.json").read_bytes())
    disagreements = {}
    for entry in (entry for entry in manifest if entry["path"].startswith("graphs/")):
        expected = entry["expected"]
        graph = read_graph(corpus / entry["path"], expected.get("tags") or None)
        findings = check_graph(Program(graph, Registry()))
        if any(found.severity is Severity.REFUSED for found in findings) == expected["import_ok"]:
            disagreements[entry["path"]] = expected["import_error"]
    # Its constants are in weight files, so TensorFlow's shape inference sees a stride of zero.
    assert list(disagreements) == ["graphs/tfjs-use/model.json"]
