"""Layers' names, kinds, shapes and counts, against Keras and TensorFlow 1's own functions."""

import json

import pytest
from layer_graphs import Net, leaf_rows, view_of
from oracle import keras_layers, keras_models

#: Frozen, a graph has lost a count, can't tell a scalar weight from a setting, or hides a shape.
LOST_BY_FREEZING = {
    "images": ["normalization"],
    "other_attention": ["attention"],
    "lookups": ["embedding", "embedding_1"],
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", keras_models.MODELS)
def test_as_keras_lists_them(tf, tmp_path, name):
    keras_layers.export(name, tmp_path / "model")
    expected = json.loads((tmp_path / "model.json").read_text())["layers"]
    assert any(layer["parameters"] for layer in expected)
    assert [*keras_layers.differences(tmp_path / "model", expected)] == []
    if name != "stateful":
        for layer, found in keras_layers.differences(tmp_path / "model.pb", expected):
            assert layer["name"] in LOST_BY_FREEZING.get(name, ())
            assert found["kind"] == layer["kind"]


def frozen(tf, tmp_path, function, *shape):
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    traced = tf.function(function).get_concrete_function(tf.TensorSpec(shape))
    graph = convert_variables_to_constants_v2(traced).graph.as_graph_def()
    (tmp_path / "g.pb").write_bytes(graph.SerializeToString())
    return view_of(tmp_path / "g.pb")


def test_lowered_loops(tf, tmp_path):
    layers = tf.keras.layers
    first = layers.GRU(3, return_sequences=True, name="first")
    model = tf.keras.Sequential([tf.keras.Input((5, 2)), first, layers.SimpleRNN(4, name="last")])
    view = frozen(tf, tmp_path, model, None, 5, 2)
    assert [output.tensors for output in view.outputs] == [("Identity:0",)]
    assert leaf_rows(view) == [("first", "GRU, 3 units"), ("last", "SimpleRNN, 4 units")]
    assert all(layer.loop for layer in view.outline.top)


def test_a_model_around_layers_is_not_taken_for_one(tf, tmp_path):
    layers = tf.keras.layers
    forward = layers.LSTM(3, return_sequences=True, name="one")
    stack = [forward, layers.LSTM(3, go_backwards=True, name="two"), layers.Dense(12, name="out")]
    view = frozen(tf, tmp_path, tf.keras.Sequential([tf.keras.Input((5, 2)), *stack]), None, 5, 2)
    assert [kind for _, kind in leaf_rows(view)] == ["LSTM, 3 units"] * 2 + ["Dense, 12 units"]


def test_without_scopes(tf, tmp_path):
    def model(x):
        x = tf.nn.conv2d(x, tf.ones([3, 3, 2, 4]), 2, "SAME") + tf.ones([4])
        x = tf.reshape(tf.nn.max_pool2d(x * tf.sigmoid(x), 2, 2, "SAME"), [-1, 16])
        return tf.sin(tf.nn.softmax(x @ tf.ones([16, 3])))

    assert [kind for _, kind in leaf_rows(frozen(tf, tmp_path, model, None, 8, 8, 2))] == [
        "Conv2D 3×3, stride 2, 4 filters, swish",
        "MaxPooling2D 2×2, stride 2",
        "Reshape",
        "Dense, 3 units, softmax",
        "Sin",
    ]


def test_unrolled_cells_of_tensorflow_1(tf, tmp_path):
    def gru(x, state, gates, candidate):
        reset, update = tf.split(tf.sigmoid(tf.concat([x, state], 1) @ gates), 2, 1)
        return update * state + (1 - update) * tf.tanh(tf.concat([x, reset * state], 1) @ candidate)

    def model(x):
        weights = [(tf.ones([6, 6]), tf.ones([6, 3])) for _ in range(2)]
        states = [x, x]
        with tf.name_scope("decoder"):
            for _ in range(4):
                for level in range(2):
                    with tf.name_scope("level"):
                        x = states[level] = gru(x, states[level], *weights[level])
        return x

    view = frozen(tf, tmp_path, model, None, 3)
    assert leaf_rows(view) == [("decoder", "2 GRU, 3 units, unrolled over 4 steps")]


def test_a_fused_op_of_tensorflow_js():
    net = Net(-1, 8, 8, 4)
    fused = '{ list { s: ["BiasAdd", "Relu6"] } }'
    net.conv("stem", net.x, 3, "_FusedConv2D", net.weight("bias", 4), fused_ops=fused)
    assert leaf_rows(net.view()) == [("stem", "Conv2D 3×3, 4 filters, relu6")]


def test_main_ops_lead_with_the_most_telling():
    net = Net(-1, 8, 8, 4)
    x = net.x
    for index, op in enumerate(["Neg", "Sin", "Sin", "Cos"]):
        x = net.op(f"transform/n{index}", op, x)
    net.conv("head", net.op("transform/filter", "Conv2D", x, x))
    assert leaf_rows(net.view())[0] == ("transform", "Conv2D, 2 Sin, Cos, …")


def test_a_shared_weight_counts_once():
    net = Net(-1, 4)
    kernel = net.weight("kernel", 4, 4)
    # Keras 2 traces both calls into one scope.
    x = net.dense("middle", net.dense("twice", net.x, kernel))
    net.op("twice/MatMul_1", "MatMul", x, kernel)
    first, _, again = top = net.view().outline.top
    assert [(it.name, it.parameters) for it in top] == [
        ("twice", 16),
        ("middle", 16),
        ("twice~2", 0),
    ]
    assert (again.label, again.shares_with) == ("twice", first)


def test_layers_keep_their_names_where_others_lie_between_those_of_a_scope():
    net = Net(-1, 4)
    x = net.op("re_lu/Relu", "Relu", net.dense("block/expand", net.x))
    net.dense("block/project", x)
    assert [it.name for it in net.view().outline.top] == ["block/expand", "re_lu", "block/project"]


def test_the_branches_for_training_and_inference_are_one_layer():
    net = Net(-1, 8, 8, 4)
    flag = net.node("training", "Placeholder", dtype="{ type: DT_BOOL }")
    net.op("norm/cond/Switch", "Switch", net.conv("conv", net.x), flag)
    weights = [net.weight(f"norm/w{index}", 4) for index in range(4)]
    branches = [
        net.op(f"norm/cond/n{port}", "FusedBatchNorm", f"norm/cond/Switch:{port}", *weights)
        for port in (0, 1)
    ]
    net.op("y", "Identity", net.op("norm/cond/Merge", "Merge", *branches, N="{ i: 2 }"))
    assert leaf_rows(net.view())[1:] == [("norm", "BatchNormalization")]


def test_a_layer_of_one_op_is_a_layer():
    net = Net(-1, 4)
    net.op("model/cut/Relu", "Relu", net.dense("model/product", net.x))
    assert leaf_rows(net.view()) == [("product", "Dense, 4 units"), ("cut", "ReLU")]


def test_a_product_in_a_scope_of_its_own_keeps_its_bias():
    net = Net(-1, 4)
    x = net.op("first/BiasAdd", "BiasAdd", net.dense("first/inner", net.x), net.weight("bias", 4))
    net.dense("last", x)
    assert leaf_rows(net.view()) == [("first", "Dense, 4 units"), ("last", "Dense, 4 units")]


def test_a_guard_or_a_clip_is_no_activation(tf, tmp_path):
    cases = {
        "nudged": (lambda x: x + 1e-7, "AddV2"),
        "floored": (lambda x: tf.maximum(x, 1e-7), "Maximum"),
        "pixels": (lambda x: tf.clip_by_value(x, 0.0, 255.0), "Minimum, Maximum"),
        "capped": (lambda x: tf.minimum(tf.nn.relu(x), 20.0), "ReLU, up to 20"),
        "rectified": (lambda x: tf.maximum(x, 0.0), "ReLU"),
        "leaky": (lambda x: tf.maximum(x, 0.3 * x), "LeakyReLU"),
    }

    def model(x):
        x = x @ tf.ones([4, 4])
        for name, (function, _) in cases.items():
            with tf.name_scope(name):
                x = function(x)
        return x

    rows = leaf_rows(frozen(tf, tmp_path, model, None, 4))
    assert rows[1:] == [(name, kind) for name, (_, kind) in cases.items()]


def test_dense_layers_in_a_loop_are_not_recurrent(tf, tmp_path):
    def model(x):
        first, second = (tf.constant(value, shape=[4, 4]) for value in (1.0, 2.0))
        with tf.name_scope("refine"):
            for _ in tf.range(3):
                x = x + tf.tanh(x @ first) @ second
        return x

    kinds = [kind for _, kind in leaf_rows(frozen(tf, tmp_path, model, 2, 4))]
    assert kinds == ["Dense, 4 units, tanh", "Dense, 4 units", "Add"]


@pytest.mark.parametrize("prefix", ["tf.math.", "tf_op_layer_"])
def test_ops_that_keras_2_wraps_one_by_one_make_a_layer(prefix):
    net = Net(-1, 8, 8, 4)
    x = net.op(f"{prefix}add/Add", "AddV2", net.conv(f"{prefix}conv", net.x), net.weight("b", 4))
    x = net.op(f"{prefix}mul/Mul", "Mul", x, net.op(f"{prefix}gate/Sigmoid", "Sigmoid", x))
    net.op(f"{prefix}sin/Sin", "Sin", x)
    assert leaf_rows(net.view()) == [
        (f"{prefix}conv", "Conv2D 3×3, 4 filters, swish"),
        (f"{prefix}sin", "Sin"),
    ]
