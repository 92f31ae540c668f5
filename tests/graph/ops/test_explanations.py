"""What is said of a node's own values, in graphs that TensorFlow builds."""

import re

import numpy as np
import pytest
from analysed import view_of
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinxext.tfops.graph.views.explain import input_meaning, node_meaning


@pytest.fixture
def graph(tf):
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture
def x(tf, graph):
    return tf.compat.v1.placeholder("float32", [None, 6, 8, 3], "x")


def entries_of(graph):
    return {entry.name: entry for entry in view_of(graph.as_graph_def(), view="nodes").main.entries}


def test_computed_values_are_explained(tf, graph, x):
    tf.raw_ops.Transpose(x=x, perm=tf.reverse(tf.range(tf.rank(x)), [0]), name="turned")
    tf.raw_ops.Reshape(tensor=x, shape=tf.stack([tf.shape(x)[0], -1]), name="flat")
    tf.raw_ops.Sum(input=x, axis=tf.range(1, 3), name="sum")
    tf.raw_ops.MaxPoolV2(
        input=x, ksize=tf.add([0, 1, 2, 0], 1), strides=[1] * 4, padding="SAME", name="pool"
    )
    tf.strided_slice(x, [0, 1], tf.stack([tf.shape(x)[0], tf.add(2, 3)]), name="cut")
    entries = entries_of(graph)
    assert input_meaning(entries["turned"], "perm", ()).endswith("in the order 3, 2, 1, 0.")
    assert input_meaning(entries["flat"], "shape", ()) == "Axis 1 takes whatever size is left."
    assert input_meaning(entries["sum"], "reduction_indices", ()) == "Axes 1, 2, counted from 0."
    assert input_meaning(entries["pool"], "ksize", ()) == "Height 2, width 3."
    assert "`x[0:end[0], 1:5]`" in node_meaning(entries["cut"], ())


def test_no_explanation_tells_a_secret_key(tf, graph, x, project):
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
    entries = entries_of(graph)
    assert "918273" in node_meaning(entries["cut"], ())
    assert "918273" in input_meaning(entries["padded"], "paddings", ())

    project.write("g.pb", graph.as_graph_def().SerializeToString())
    project.page("index", project.directive("tf-graph", "g.pb", view="nodes"))
    html = (project.build().out / "index.html").read_text("utf-8")
    assert not re.search("918273|645546", html)
    assert "in the order 3, 2, 1, 0" in html


def last_entry(tf, build):
    with tf.Graph().as_default() as graph:
        build(tf.compat.v1.placeholder("int32", [4, 5, 6], "x"))
    return view_of(graph.as_graph_def(), view="nodes").main.entries[-1]


vectors = st.lists(st.integers(-3, 3), min_size=3, max_size=3)
masks = st.integers(0, 7)


@settings(max_examples=150)
@given(vectors, vectors, vectors, masks, masks, st.sampled_from([0, 1, 2, 4]), masks, masks)
def test_a_slice_in_words_takes_what_tensorflow_takes(
    tf, begin, end, steps, first, last, ellipsis, new, shrink
):
    # TensorFlow refuses a step of 0, and any step but 1 on an axis that it drops.
    steps = [1 if shrink >> axis & 1 else step or 1 for axis, step in enumerate(steps)]
    x = np.arange(120, dtype="int32").reshape(4, 5, 6)

    def take(tensor):
        return tf.strided_slice(tensor, begin, end, steps, first, last, ellipsis, new, shrink)

    expression = node_meaning(last_entry(tf, take), ()).split("`")[1]
    expected = take(tf.constant(x)).numpy()
    np.testing.assert_array_equal(
        eval(expression, {"x": x, "newaxis": None}), expected, strict=True
    )


def test_a_computed_bound_is_named(tf):
    entry = last_entry(tf, lambda x: x[:, 1 : x[0, 0, 0], tf.newaxis])
    assert "`x[:, 1:end[1], newaxis]`" in node_meaning(entry, ())


@pytest.mark.parametrize(
    ("op", "arg", "value", "expected"),
    [
        ("Transpose", "perm", [2, 0, 1], "in the order 2, 0, 1"),
        ("Pad", "paddings", [[0, 0], [1, 2], [0, 0]], "Axis 1 gets 1 before and 2 after."),
        ("Reshape", "shape", [2, -1], "Axis 1 takes whatever size is left."),
        ("ExpandDims", "axis", -1, "The last axis."),
    ],
)
def test_small_constant_inputs_are_explained(tf, op, arg, value, expected):
    names = {"Transpose": "x", "Reshape": "tensor"}
    entry = last_entry(
        tf, lambda x: getattr(tf.raw_ops, op)(**{names.get(op, "input"): x, arg: value})
    )
    assert expected in input_meaning(entry, entry.wired.op.inputs[1].name, ())


def test_space_to_batch_pads_the_axes_after_the_batch(tf):
    paddings = [[1, 2]]
    assert tf.space_to_batch(tf.zeros([4, 5, 6]), [1], paddings).shape == [4, 8, 6]
    entry = last_entry(tf, lambda x: tf.space_to_batch(x, [1], paddings))
    meaning = input_meaning(entry, "paddings", ())
    assert meaning == "Axis 1 gets 1 before and 2 after."


def test_an_input_that_is_only_named_like_an_axis_is_not_explained(tf):
    entry = last_entry(tf, lambda x: tf.raw_ops.SobolSample(dim=2, num_results=3, skip=0))
    assert input_meaning(entry, "dim", ()) == ""
