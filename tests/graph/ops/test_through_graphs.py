"""Explanations, and the rules that need more of a graph than one node."""

import re

import pytest

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.views.explain import input_meaning, node_meaning
from sphinxext.tfops.graph.views.model import Edge
from sphinxext.tfops.registry.registry import Registry


@pytest.fixture
def graph(tf):
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture
def x(tf, graph):
    return tf.compat.v1.placeholder("float32", [None, 6, 8, 3], "x")


def entries_of(graph, folder):
    (folder / "g.pb").write_bytes(graph.as_graph_def().SerializeToString())
    view = Analysis(read_graph(folder / "g.pb"), Registry()).view({"view": "nodes"})
    return {entry.name: entry for entry in view.main.entries}


def test_computed_values_are_explained(tf, graph, x, tmp_path):
    tf.raw_ops.Transpose(x=x, perm=tf.reverse(tf.range(tf.rank(x)), [0]), name="turned")
    tf.raw_ops.Reshape(tensor=x, shape=tf.stack([tf.shape(x)[0], -1]), name="flat")
    tf.raw_ops.Sum(input=x, axis=tf.range(1, 3), name="sum")
    tf.raw_ops.MaxPoolV2(
        input=x, ksize=tf.add([0, 1, 2, 0], 1), strides=[1] * 4, padding="SAME", name="pool"
    )
    tf.strided_slice(x, [0, 1], tf.stack([tf.shape(x)[0], tf.add(2, 3)]), name="cut")
    entries = entries_of(graph, tmp_path)
    assert input_meaning(entries["turned"], "perm", ()).endswith("in the order 3, 2, 1, 0.")
    assert input_meaning(entries["flat"], "shape", ()) == "Axis 1 takes whatever size is left."
    assert input_meaning(entries["sum"], "reduction_indices", ()) == "Axes 1, 2, counted from 0."
    assert input_meaning(entries["pool"], "ksize", ()) == "Height 2, width 3."
    assert "`x[0:end[0], 1:5]`" in node_meaning(entries["cut"], ())


def test_no_explanation_tells_a_secret_key(tf, graph, x, tmp_path, project):
    salt = tf.constant([918273, 645546], tf.int64)
    tf.raw_ops.SparseCrossHashed(
        indices=[],
        values=[],
        shapes=[],
        dense_inputs=[[["a"]]],
        num_buckets=9,
        strong_hash=True,
        salt=salt,
    )
    steps = tf.constant([1, 1], tf.int64)
    tf.strided_slice(x, salt, salt * steps, steps, name="cut")
    tf.raw_ops.Pad(input=x[0, 0], paddings=tf.stack([salt, salt]), name="padded")
    tf.transpose(x, [3, 2, 1, 0])
    entries = entries_of(graph, tmp_path)
    assert "918273" in node_meaning(entries["cut"], ())
    assert "918273" in input_meaning(entries["padded"], "paddings", ())

    project.page("index", project.directive("tf-graph", tmp_path / "g.pb", view="nodes"))
    html = (project.build().out / "index.html").read_text("utf-8")
    assert not re.search("918273|645546", html)
    assert "in the order 3, 2, 1, 0" in html


def test_a_restored_slice_has_the_shape_that_tensorflow_gives(tf, graph, tmp_path):
    specs = ["10 4 0,5:-", "", "7 2,3", "2 3 4 -:1,2:-"]
    restored = tf.raw_ops.RestoreV2(
        prefix="p", tensor_names=[*"abcd"], shape_and_slices=specs, dtypes=[tf.float32] * 4
    )
    entry = entries_of(graph, tmp_path)["RestoreV2"]
    ours = [Edge(entry, port).fact.dims for port in range(4)]
    assert ours == [None if it.shape.rank is None else tuple(it.shape) for it in restored]
    assert ours[0] == (5, 4)
