"""Each case's standing is what tf2onnx and ONNX Runtime made of such a model."""

import numpy as np
import pytest
from analysed import in_style, node, placeholder, view_of

from sphinxext.tfops.graph.compat.runtimes import verdict_on
from sphinxext.tfops.registry.runtimes import Standing, support

tf = pytest.importorskip("tensorflow")


def obstacles(source, **given):
    found = verdict_on(view_of(source, **given), "onnx").obstacles
    return {one.op: one.standing.name.lower() for one in found}


def refused(*ops):
    return dict.fromkeys(ops, "refused")


def magnitudes(x):
    return tf.abs(tf.signal.rfft(x))


def checked(x):
    with tf.control_dependencies([tf.debugging.assert_positive(tf.math.lgamma(x))]):
        return x + x


def collected(write):
    start = (0, tf.TensorArray(tf.float32, 3))
    return tf.while_loop(lambda i, _: i < 3, lambda i, a: (i + 1, write(i, a)), start)[1].stack()


def written_in_a_branch(x):
    return collected(lambda i, a: tf.cond(x[0] > 0, lambda: a.write(i, x), lambda: a.write(i, -x)))


def patches(x):
    return tf.image.extract_patches(x, (1, 2, 2, 1), (1, 2, 2, 1), (1, 1, 1, 1), "VALID")


def dequantized(x):
    return x + tf.quantization.dequantize(
        tf.constant(np.arange(x.shape[0]).astype(np.uint8), tf.quint8), 0, 1
    )


def whole_codes(x):
    return tf.one_hot(tf.cast(x, tf.int32), 3, dtype=tf.int64)


def compiled(x):
    return tf.function(lambda it: tf.function(tf.tanh)(it), jit_compile=True)(x)


CASES = {
    "no handler": (tf.math.erfc, [3], refused("Erfc")),
    "no kernel for the type": (lambda x: tf.tan(tf.cast(x, tf.float64)), [3], refused("Tan")),
    "whole codes of a vector": (whole_codes, [3], {}),
    "whole codes of a matrix": (whole_codes, [3, 3], refused("OneHot")),
    "folded": (lambda x: x + tf.math.erfc(tf.constant([1.0, 2, 3])), [3], {}),
    "dequantized": (dequantized, [25_599], {}),
    "too large to dequantize": (dequantized, [25_600], refused("Dequantize")),
    "only checked": (checked, [3], {}),
    "drawn once": (
        lambda x: x + tf.random.truncated_normal([3]),
        [3],
        {"TruncatedNormal": "unknown"},
    ),
    "magnitudes": (magnitudes, [None, 8], {}),
    "magnitudes of frames": (magnitudes, [1, 4, 8], {}),
    "magnitudes of open frames": (magnitudes, [None, 4, 8], refused("RFFT")),
    "magnitudes of one signal": (magnitudes, [8], refused("RFFT")),
    "magnitudes of any length": (magnitudes, [None, None], refused("RFFT")),
    "real parts": (lambda x: tf.math.real(tf.signal.rfft(x)), [2, 8], refused("RFFT", "Real")),
    "mapped": (lambda x: tf.map_fn(tf.tanh, x), [None, 3], {}),
    "first row read outside": (lambda x: tf.foldl(tf.add, x), [3], {}),
    "written in a branch": (written_in_a_branch, [3], refused("TensorListSetItem")),
    "list without a loop": (
        lambda x: tf.TensorArray(tf.float32, 1).write(0, x).stack(),
        [3],
        refused("TensorListSetItem", "TensorListStack"),
    ),
    "weighted counts": (
        lambda x: tf.raw_ops.Bincount(arr=tf.cast(x, tf.int32), size=4, weights=x),
        [3],
        refused("Bincount"),
    ),
    "segments of rank 2": (
        lambda x: tf.math.unsorted_segment_sum(x, tf.cast(x, tf.int32), 3),
        [3, 3],
        refused("UnsortedSegmentSum"),
    ),
    "8 bits": (tf.quantization.fake_quant_with_min_max_args, [3], {}),
    "2 bits": (
        lambda x: tf.quantization.fake_quant_with_min_max_args(x, num_bits=2),
        [3],
        refused("FakeQuantWithMinMaxArgs"),
    ),
    "patches": (patches, [1, 4, 4, 3], {}),
    "patches of any batch": (patches, [None, 4, 4, 3], refused("ExtractImagePatches")),
    "called": (tf.function(tf.tanh), [3], {}),
    "compiled": (compiled, [3], refused("Tanh")),
    "any rank": (tf.tanh, None, {"Placeholder": "unknown"}),
    "any rank in a product": (lambda x: x @ tf.ones([3, 3]), None, refused("Placeholder")),
}


@pytest.mark.parametrize("case", CASES)
def test_functions(case):
    build, shape, expected = CASES[case]
    assert obstacles(in_style("functions", build, shape), outputs=("y",)) == expected


def test_a_given_shape_is_no_scalar():
    graph_def = in_style("functions", lambda x: x @ tf.ones([3, 3]), None)
    assert obstacles(graph_def, input_shapes="x0=[1,3]") == {}


def test_a_custom_op_is_refused():
    given = placeholder("x", 3)
    assert obstacles(given + node("y", "OurOwnOp", "x")) == refused("OurOwnOp")


def table(keys, values, default):
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)


def looked_up_in_a_branch(m, x):
    return tf.cond(x[0] > 0, lambda: m.ids.lookup(tf.as_string(x)), lambda: tf.cast(x, tf.int64))


STATEFUL = {
    "read": (lambda m, x: m.total + x, {}),
    "overwritten": (lambda m, x: m.total.assign(x) + x, {"AssignVariableOp": "unknown"}),
    "added to": (lambda m, x: m.total.assign_add(x) + x, refused("AssignAddVariableOp")),
    "overwritten in a branch": (
        lambda m, x: tf.cond(x[0] > 0, lambda: m.total.assign(x) + x, lambda: x),
        refused("AssignVariableOp"),
    ),
    "words": (lambda m, x: m.ids.lookup(tf.as_string(x)), {}),
    "numbers": (lambda m, x: m.ranks.lookup(tf.cast(x, tf.int64)), refused("LookupTableFindV2")),
    "words seen": (lambda m, x: m.seen.lookup(tf.as_string(x)), {"LookupTableFindV2": "unknown"}),
    "words in a branch": (looked_up_in_a_branch, refused("LookupTableFindV2")),
}


def save(build, folder):
    model, one = tf.Module(), tf.constant([1], tf.int64)
    model.total = tf.Variable(tf.ones([3]))
    model.ids, model.ranks = table(["a"], one, -1), table(one, one, -1)
    model.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
    model.seen.insert(["a"], one)
    serve = tf.function(lambda x: build(model, x), autograph=False)
    tf.saved_model.save(model, folder, serve.get_concrete_function(tf.TensorSpec([3])))


@pytest.mark.parametrize("case", STATEFUL)
def test_saved_models(case, tmp_path):
    build, expected = STATEFUL[case]
    save(build, tmp_path)
    assert obstacles(tmp_path) == expected


def test_nothing_fills_the_table_of_a_graph_def():
    def build(x):
        return table(["a"], tf.constant([1], tf.int64), -1).lookup(x)

    graph_def = in_style("frames", build, ([3], tf.string))
    assert obstacles(graph_def, outputs=("y",)) == refused("LookupTableFindV2")


@pytest.mark.parametrize("op", ["FusedBatchNormV3", "StringLower", "While", "TensorArraySizeV3"])
def test_a_quirk_of_a_probe_refuses_no_op(op):
    assert support("onnx").of(op)[""] is Standing.TAKEN
