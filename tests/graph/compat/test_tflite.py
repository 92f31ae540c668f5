"""Each rule, on a small model that the real converter is also given."""

import pytest
from analysed import in_style, view_of

from sphinxext.tfops.graph.compat.runtimes import verdict_on
from sphinxext.tfops.registry.runtimes import Standing

tf = pytest.importorskip("tensorflow")

from runtimes.tflite import try_model  # noqa: E402

ROWS, STEPS = [None, 3], [4, None, 3]
ROOT_OF_HALF = 0.5**0.5


def written_in_a_loop(x, **settings):
    def step(place, items):
        return place + 1, items.write(place, x)

    empty = tf.TensorArray(x.dtype, 4, **settings)
    return tf.while_loop(lambda place, _: place < 4, step, (0, empty))[1].stack()


def running_sum(_, x):
    return tf.scan(tf.add, x)


def checked(_, x):
    tf.debugging.assert_less(tf.math.erf(x), 1.0)
    return x + 1


def with_unused_noise(_, x):
    tf.random.truncated_normal([2])
    return x + 1


def printed(_, x):
    tf.print(x)
    return x + 1


def convolved(_, x):
    return tf.nn.conv2d(x, tf.ones([2, 2, 2, 4]), 1, "SAME")


def letterboxed(then):
    def build(_, x):
        return convolved(_, then(tf.image.resize_with_pad(x, 8, 8)))

    return build


def spectrogram_image(_, x):
    return tf.abs(tf.signal.stft(x, 8, 4))[..., None]


def dilated(rank):
    kernel = [2] * rank + [3, 4]
    return lambda _, x: tf.nn.convolution(x, tf.ones(kernel), dilations=2, padding="SAME")


def dequantized(count):
    def build(_, x):
        weights = tf.bitcast(tf.constant([it % 256 for it in range(count)], tf.uint8), tf.quint8)
        return x + tf.quantization.dequantize(weights, 0, 1, "MIN_FIRST")

    return build


def chosen(index):
    return lambda _, x: tf.switch_case(index(x), [lambda: tf.math.erf(x), lambda: x + 1])


def lookup_in_a_branch(m, x):
    return tf.cond(x[0] > 0, lambda: m.table.lookup(x), lambda: m.table.lookup(x + 1))


def saved(folder, build, shape, dtype="float32", values=None):
    module = tf.Module()
    module.weights = tf.Variable(tf.linspace(0.0, 1.0, 300))
    module.word = tf.Variable("a")
    if values:
        entries = tf.lookup.KeyValueTensorInitializer(tf.constant([1], tf.int64), values)
        module.table = tf.lookup.StaticHashTable(entries, values[0])
    traced = tf.function(lambda x: build(module, x), [tf.TensorSpec(shape, dtype)], autograph=False)
    tf.saved_model.save(module, str(folder), signatures=traced)
    return folder


def agreed_blockers(path, **ends):
    """Ours, once they are shown to agree with the converter's verdict and its list of ops."""
    verdict, real = verdict_on(view_of(path), "tflite"), try_model({"path": str(path), **ends})
    worst = max((one.standing for one in verdict.obstacles), default=Standing.TAKEN)
    assert worst.name.lower() == real["standing"]
    assert set(verdict.blockers) <= set(real.get("ops", verdict.blockers))
    return " ".join(verdict.blockers)


MODELS = {
    "rewritten": ("", lambda _, x: tf.nn.softplus(x), ROWS),
    "by type": ("Tanh", lambda _, x: tf.tanh(x), ROWS, "float64"),
    "bfloat16": ("Mul", lambda _, x: tf.cast(tf.cast(x, "bfloat16") * 3, "float32"), ROWS),
    "of weights alone": ("", lambda m, x: x + tf.math.erf(m.weights), [None, 300]),
    "of a written variable": ("Erf", lambda m, x: tf.math.erf(m.weights.assign_add(x)), [300]),
    "a variable of strings": ("AssignVariableOp", lambda m, x: m.word.assign(x), [], "string"),
    "assertion": ("", checked, ROWS),
    "unused noise": ("", with_unused_noise, ROWS),
    "effect": ("PrintV2 StringFormat", printed, ROWS),
    "constant branch": ("", chosen(lambda _: tf.constant(1)), ROWS),
    "open branch": ("Erf StatelessCase", chosen(lambda x: tf.shape(x)[0]), ROWS),
    "gelu": ("", lambda _, x: tf.nn.gelu(x), ROWS),
    "gelu by erf": ("", lambda _, x: 0.5 * x * (1 + tf.math.erf(x / tf.sqrt(2.0))), ROWS),
    "gelu in another order": ("Erf", lambda _, x: x * (0.5 * (1 + tf.math.erf(x * ROOT_OF_HALF))), ROWS),
    "no gelu": ("Erf", lambda _, x: 0.5 * x * (1 + tf.math.erf(x * 0.3)), ROWS),
    "list of fixed items": ("", running_sum, [4, 2, 3]),
    "list of open items": ("TensorListReserve", running_sum, STEPS),
    "list of open length": ("", lambda _, x: tf.map_fn(tf.tanh, x), ROWS),
    "list sized by its items": ("", lambda _, x: written_in_a_loop(x), [3]),
    "list outside a loop": ("", lambda _, x: tf.TensorArray(x.dtype, 1).write(0, x).stack(), ROWS),
    "growing list": ("TensorListSetItem", lambda _, x: written_in_a_loop(x, dynamic_size=True), [3]),
    "list of strings": ("TensorListReserve", lambda _, x: written_in_a_loop(x), [3], "string"),
    "table of words": ("", lambda m, x: m.table.lookup(x), [None], "int64", ["a"]),
    "table of numbers": ("HashTableV2 LookupTableFindV2", lambda m, x: m.table.lookup(x), [None], "int64", [1.0]),
    "table in a branch": ("HashTableV2 LookupTableFindV2", lookup_in_a_branch, [2], "int64", ["a"]),
    "five axes": ("", lambda _, x: x @ x, [2] * 5),
    "six axes": ("BatchMatMulV2", lambda _, x: x @ x, [2] * 6),
    "dilated": ("", dilated(2), [None, None, None, 3]),
    "dilated in 3D": ("BatchToSpaceND SpaceToBatchND", dilated(3), [None, 4, 4, 4, 3]),
    "open channels": ("Conv2D", convolved, [1, 4, 4, None]),
    "channels first in 3D": ("Conv3D", lambda _, x: tf.nn.conv3d(x, tf.ones([2] * 5), [1] * 5, "SAME", "NCDHW"), [2] * 5),
    "letterbox": ("Conv2D", letterboxed(lambda x: x / 255), [1, None, None, 2]),
    "letterbox of a fixed size": ("", letterboxed(lambda x: x / 255), [None, 4, 6, 2]),
    "letterbox less a mean": ("", letterboxed(lambda x: x - [1.0, 2]), [1, None, None, 2]),
    "letterbox reshaped": ("", letterboxed(lambda x: tf.reshape(x, [1, 8, 8, 2])), [1, None, None, 2]),
    "new axis, one open size": ("", lambda _, x: x[:, None, :], ROWS),
    "new axis, two open sizes": ("StridedSlice", lambda _, x: x[:, None, :], [None, None]),
    "new axis after an ellipsis": ("StridedSlice", lambda _, x: x[..., None], [None, None]),
    "new axis, few indices": ("", lambda _, x: x[:, None], [None, None]),
    "new axis on frames": ("StridedSlice", spectrogram_image, [None, 32]),
    "new axis on frames of one clip": ("", spectrogram_image, [1, 32]),
    "labels": ("", lambda _, x: tf.gather(["a", "b"], x), [None], "int32"),
    "rows of strings": ("GatherV2", lambda _, x: tf.gather([["a"], ["b"]], x), [None], "int32"),
    "angles": ("", lambda _, x: tf.atan2(x, x + 1), ROWS),
    "angles that broadcast": ("Atan2", lambda _, x: tf.atan2(x, [1.0, 2, 3]), ROWS),
    "quantized weights": ("", dequantized(2049), [None, 1]),
    "cast of uint64": ("Cast", lambda _, x: tf.cast(x, "int32"), ROWS, "uint64"),
    "cast of uint32": ("", lambda _, x: tf.cast(x, "int32"), ROWS, "uint32"),
    "cast of complex128": ("Cast", lambda _, x: tf.cast(x, "complex64"), ROWS, "complex128"),
    "a known shape": ("", lambda _, x: tf.ensure_shape(x, ROWS) + 1, ROWS),
    "a narrower shape": ("EnsureShape", lambda _, x: tf.ensure_shape(x, [2, 3]) + 1, ROWS),
    "fixed size": ("", lambda _, x: tf.roll(x, 1, 1), [2, 3]),
    "open size": ("Roll", lambda _, x: tf.roll(x, 1, 1), ROWS),
}  # fmt: skip


@pytest.mark.parametrize("name", MODELS)
def test_the_verdict_is_the_converters(name, tmp_path):
    blockers, *model = MODELS[name]
    assert agreed_blockers(saved(tmp_path, *model)) == blockers


@pytest.mark.parametrize(("batch", "blockers"), [(1, []), (None, ["Conv2DBackpropInput"])])
def test_a_transposed_convolution_with_channels_first_needs_its_sizes(batch, blockers, tmp_path):
    def enlarged(_, x):
        sizes = [tf.shape(x)[0], 4, 8, 8]
        return tf.nn.conv2d_transpose(x, tf.ones([2, 2, 4, 3]), sizes, 2, data_format="NCHW")

    folder = saved(tmp_path, enlarged, [batch, 3, 4, 4])
    # The converter names the op that it adds, which the model doesn't have.
    assert try_model({"path": str(folder)})["standing"] == ("select" if blockers else "taken")
    assert verdict_on(view_of(folder), "tflite").blockers == blockers


@pytest.mark.parametrize(("count", "blockers"), [(2048, ""), (2049, "Dequantize")])
def test_only_small_quantized_weights_fold_in_a_frozen_graph(count, blockers, tmp_path):
    graph_def = in_style("frames", lambda x: dequantized(count)(None, x), [None, 1])
    (tmp_path / "graph.pb").write_bytes(graph_def.SerializeToString())
    assert agreed_blockers(tmp_path / "graph.pb", inputs=["x0"], outputs=["y"]) == blockers


def test_a_custom_op_is_refused(tmp_path):
    graph_def = in_style("frames", tf.tanh, ROWS)
    next(node for node in graph_def.node if node.op == "Tanh").op = "Warp"
    (tmp_path / "graph.pb").write_bytes(graph_def.SerializeToString())
    assert agreed_blockers(tmp_path / "graph.pb", inputs=["x0"], outputs=["y"]) == "Warp"


def test_a_type_that_no_probe_has_is_unknown(tmp_path):
    verdict = verdict_on(view_of(saved(tmp_path, lambda _, x: x * x, ROWS, "int16")), "tflite")
    assert [one[:3] for one in verdict.obstacles] == [("Mul", Standing.UNKNOWN, "with `T=int16`")]


def test_text_vectorization_is_stopped_by_its_string_ops_alone(tmp_path):
    keras = pytest.importorskip("keras")
    words = keras.layers.TextVectorization(vocabulary=["a", "b"], output_sequence_length=4)
    layers = [keras.Input((1,), dtype="string"), words, keras.layers.Embedding(4, 2)]
    keras.Sequential(layers).export(str(tmp_path), verbose=False)
    expected = "RaggedTensorToTensor StaticRegexReplace StringLower StringSplitV2"
    assert agreed_blockers(tmp_path) == expected
