"""The checks against TensorFlow's loaders: on damaged graphs, and on real ones."""

import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest
from differential import Outcome, Sample, compare, damaged_cases, sound_samples
from oracle.damage import damaged
from projects import ROOT

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.model import Format, Loader
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers import Origin, read_graph
from sphinxext.tfops.graph.readers.convert import Parsed, node_lists
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry.registry import Registry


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
def graphs(tf, tmp_path_factory):
    made, folder = {}, tmp_path_factory.mktemp("graphs")
    for make in (training_graph, calling_graph, directly_calling_graph):
        graph_def = new_message("GraphDef")
        graph_def.ParseFromString(make(tf).SerializeToString())
        # TensorFlow's order depends on how many functions the process has traced before.
        graph_def.library.function.sort(key=lambda function: function.signature.name)
        made[make.__name__] = Sample(Parsed(Format.GRAPH_DEF, graph_def), folder / make.__name__)
    return made


@pytest.fixture(scope="module")
def models(loaders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    command = [
        sys.executable,
        ROOT / "scripts/oracle/models.py",
        folder / "sound",
    ]
    subprocess.run(command, check=True, capture_output=True)
    return sound_samples(loaders, [folder / "sound"], 800, folder)


def test_sound_files_load(graphs, models, loaders):
    assert len(models) == 9
    for name, sample in (graphs | models).items():
        assert compare(loaders, sample, name).outcome is Outcome.IMPORTED


@pytest.mark.parametrize("format", [Format.GRAPH_DEF, Format.META_GRAPH, Format.SAVED_MODEL])
def test_damaged_files_get_their_loaders_verdict(graphs, models, loaders, format):
    samples = {name: it for name, it in (graphs | models).items() if it.parsed.format is format}
    by_outcome = {outcome: [] for outcome in Outcome}
    for case in damaged_cases(loaders, samples, seed=0, count=150):
        by_outcome[case.outcome].append(case)
    assert by_outcome[Outcome.FALSE_ALARM] == []
    assert by_outcome[Outcome.MISS] == []
    assert by_outcome[Outcome.SHAPE_MISS] == []
    assert len(by_outcome[Outcome.IMPORTED]) >= 20
    assert len(by_outcome[Outcome.REFUSED]) >= 30
    for case in by_outcome[Outcome.REFUSED]:
        assert case.ours.keys() <= case.tensorflows.keys(), case


def nodes_of(meta_graph, op, function=""):
    bodies = node_lists(meta_graph.graph_def)
    nodes = [
        it
        for name, nodes in bodies
        if function in name and bool(name) == bool(function)
        for it in nodes
    ]
    return [it for it in nodes if it.op == op]


def retype_the_served_table(meta_graph):
    nodes_of(meta_graph, "HashTableV2")[0].attr["value_dtype"].type = 3


def retype_pythons_table(meta_graph):
    nodes_of(meta_graph, "HashTableV2", "creator")[0].attr["value_dtype"].type = 3


def return_no_table(meta_graph):
    [creator] = [
        it for it in meta_graph.graph_def.library.function if "creator" in it.signature.name
    ]
    del creator.signature.output_arg[:]


def make_the_table_elsewhere(meta_graph):
    nodes_of(meta_graph, "HashTableV2", "creator")[0].device = "/job:ps/task:1"


def empty_what_python_fills_in(meta_graph):
    attrs = nodes_of(meta_graph, "HashTableV2", "creator")[0].attr
    attrs["container"].Clear()
    attrs["shared_name"].placeholder = "T"


def read_no_words(meta_graph):
    [fill] = nodes_of(meta_graph, "InitializeTableFromTextFileV2", "initializer")
    fill.attr["vocab_size"].i = 0


def restore_elsewhere(meta_graph):
    nodes_of(meta_graph, "Identity", "restore")[-1].device = "/job:ps/task:1"


def assign_elsewhere(meta_graph):
    nodes_of(meta_graph, "AssignVariableOp", "restore")[0].device = "/job:ps/task:1"


def copy_from_a_gpu(meta_graph):
    nodes_of(meta_graph, "Identity", "lookup")[0].op = "_CopyFromGpuToHost"


def save_before_restoring(meta_graph):
    nodes_of(meta_graph, "RestoreV2")[0].input.append("^save/SaveV2")


def misstate_a_size_in_a_branch(meta_graph):
    nodes_of(meta_graph, "Neg", "cond")[0].attr["_output_shapes"].list.shape[0].dim[0].size = 9


def resize_a_variable(meta_graph):
    nodes_of(meta_graph, "VarHandleOp")[0].attr["shape"].shape.dim[0].size = 9


@pytest.mark.parametrize(
    ("name", "change", "refusing"),
    [
        ("table", retype_the_served_table, {Loader.CPP}),
        ("table", retype_pythons_table, {Loader.PYTHON}),
        ("table", return_no_table, {Loader.PYTHON}),
        ("table", make_the_table_elsewhere, {Loader.PYTHON}),
        ("table", empty_what_python_fills_in, set()),
        ("table", copy_from_a_gpu, {Loader.PYTHON, Loader.CPP}),
        ("table", read_no_words, {Loader.PYTHON, Loader.CPP}),
        ("branches", restore_elsewhere, {Loader.CPP}),
        ("loop", assign_elsewhere, set()),
        ("v1_table", save_before_restoring, {Loader.PYTHON, Loader.CPP}),
        ("branches", misstate_a_size_in_a_branch, {Loader.PYTHON}),
        ("loop", resize_a_variable, {Loader.CPP}),
    ],
)
def test_rare_faults_get_each_loaders_verdict(models, loaders, name, change, refusing):
    change(meta_graph := deepcopy(models[name].message))
    case = compare(loaders, models[name].holding(meta_graph), name)
    assert case.ours.keys() == case.tensorflows.keys() == refusing


@pytest.mark.parametrize("lost", ["", "while/Less", "while/cond/Neg", "queue_Close"])
def test_the_records_of_loops_branches_and_queues_need_their_nodes(tf, loaders, tmp_path, lost):
    v1 = tf.compat.v1
    v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default():
            tf.while_loop(lambda x: x < 9, lambda x: tf.cond(x > 0, lambda: -x, lambda: x), [1.0])
            queue = tf.queue.FIFOQueue(1, tf.float32, name="queue")
            v1.train.add_queue_runner(v1.train.QueueRunner(queue, [queue.enqueue(1.0)]))
            v1.train.export_meta_graph(str(tmp_path / "sound.meta"))
    finally:
        v1.enable_control_flow_v2()
    sample = Sample.copied(tmp_path / "sound.meta", tmp_path / "renamed.meta")
    for node in sample.parsed.graph_def.node:
        node.name = "renamed" if node.name == lost else node.name
        node.input[:] = ["renamed" if it == lost else it for it in node.input]
    assert compare(loaders, sample, lost).outcome is (Outcome.REFUSED if lost else Outcome.IMPORTED)


def test_a_crash_is_a_refusal_and_the_loaders_go_on(graphs, loaders):
    recursive = new_message("GraphDef")
    recursive.node.add(name="call", op="Again")
    function = recursive.library.function.add()
    function.signature.name = "Again"
    function.node_def.add(name="call", op="Again")
    case = compare(loaders, graphs["calling_graph"].holding(recursive), "recursion")
    assert "calls itself" in case.ours["import_graph_def"]
    assert case.tensorflows["import_graph_def"].startswith("crashed")
    assert compare(loaders, graphs["calling_graph"], "sound").outcome is Outcome.IMPORTED


def test_damage_follows_its_seed(graphs):
    graph_def = graphs["calling_graph"].message
    assert damaged(Random(1), graph_def) == damaged(Random(1), graph_def)
    assert damaged(Random(1), graph_def) != damaged(Random(2), graph_def)


def test_real_graphs_get_their_recorded_verdict(corpus):
    disagreements = set()
    for entry in corpus:
        expected = entry["expected"]
        graph = read_graph(Origin(entry["file"], tags=expected.get("tags") or None))
        findings = check_graph(Shapes(Program(graph, Registry())))
        if entry["kind"] == "tfjs":
            assert findings == []
        elif any(found.refused_by for found in findings) == expected["import_ok"]:
            disagreements.add(Path(entry["path"]).parts[1])
    # The record is import_graph_def's, and tf.saved_model.load asks more.
    refused_by_python = {"mlnet-types", "ruby-half-plus-two-pbtxt", "serving-counter", "tfx-eval"}
    assert disagreements == refused_by_python


@pytest.mark.parametrize("name", ["mlnet-types", "ruby-half-plus-two-pbtxt"])
def test_real_models_that_only_python_refuses(shared, loaders, tmp_path, name):
    case = compare(loaders, Sample.copied(shared / "corpus/graphs" / name, tmp_path / name), name)
    assert [*case.ours] == [*case.tensorflows] == ["tf.saved_model.load"]
