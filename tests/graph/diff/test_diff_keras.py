"""Real exports, all made in one process, so that Keras renumbers every layer."""

import pytest
from compared import diff_of_files, rows


def model(edit=""):
    import keras
    from keras import layers

    name = {"rename": "pixels", "unnamed": None}.get(edit, "image")
    x = image = keras.Input((8, 8, 3), dtype="float16" if edit == "retype" else None, name=name)
    x = layers.Conv2D(8 if edit == "widen" else 4, 3, activation="relu")(x)
    x = layers.BatchNormalization()(x)
    if edit == "insert":
        x = layers.Conv2D(4, 1, activation="relu")(x)
    activation = "gelu" if edit == "activate" else "relu"
    x = layers.Conv2D(4, 1, activation=activation, use_bias=edit != "unbias")(x)
    return keras.Model(image, layers.Dense(2)(layers.Flatten()(x)))


def exported(folder, edit=""):
    model(edit).export(str(folder), verbose=False)
    return folder


@pytest.fixture(scope="module")
def first(tf, tmp_path_factory):
    return exported(tmp_path_factory.mktemp("first"))


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("", []),
        ("insert", [("added", "layer", "Conv2D 1×1, 4 filters, relu")]),
        ("widen", [("changed", "layer", "4 → 8 filters")]),
        ("activate", [("changed", "layer", "relu → gelu")]),
        ("unbias", [("changed", "layer", "bias removed")]),
        ("rename", [("changed", "input", "renamed from image")]),
        ("retype", [("changed", "input", "float32[?,8,8,3] → float16[?,8,8,3]")]),
    ],
)
def test_one_edit_is_one_change(first, tmp_path, edit, expected):
    found = rows(diff_of_files(first, exported(tmp_path, edit)))
    assert [(change, what, text) for change, what, _, text in found] == expected


def test_a_renumbered_key_is_the_only_change_and_does_break_a_caller(tf, tmp_path):
    old, new = (exported(tmp_path / name, "unnamed") for name in "ab")
    diff = diff_of_files(old, new)
    key = diff.old.view.inputs[0].key
    assert [(row[1], row[3]) for row in rows(diff)] == [("input", f"renumbered from {key}")]
    assert diff.is_breaking
    loaded, arguments = [tf.saved_model.load(it) for it in (old, new)], {key: tf.ones((1, 8, 8, 3))}
    loaded[0].signatures["serving_default"](**arguments)
    with pytest.raises(TypeError):
        loaded[1].signatures["serving_default"](**arguments)


def test_freezing_and_stripping_defaults_change_no_layer(tf, first, tmp_path):
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    loaded = tf.saved_model.load(first)
    graph = convert_variables_to_constants_v2(loaded.signatures["serve"]).graph.as_graph_def()
    (frozen := tmp_path / "frozen.pb").write_bytes(graph.SerializeToString())
    assert [row for row in rows(diff_of_files(first, frozen)) if row[1] == "layer"] == []
    from tensorflow.python.framework.meta_graph import strip_graph_default_valued_attrs

    meta = tf.compat.v1.MetaGraphDef(graph_def=graph)
    strip_graph_default_valued_attrs(meta)
    assert meta.graph_def != graph
    (stripped := tmp_path / "stripped.pb").write_bytes(meta.graph_def.SerializeToString())
    assert rows(diff_of_files(frozen, stripped)) == []


def test_wider_attention_is_told_by_its_weights_and_not_by_its_scale(tf, tmp_path):
    import keras

    for width in (4, 8):
        x = keras.Input((6, 4), name="x")
        attention = keras.layers.MultiHeadAttention(2, width, use_bias=False)
        keras.Model(x, attention(x, x)).export(str(tmp_path / str(width)), verbose=False)
    found = rows(diff_of_files(tmp_path / "4", tmp_path / "8"))
    assert [row[3] for row in found] == ["weights [2,4,4] [4,2,4] → [2,8,4] [4,2,8]"]


def test_another_softmax_axis_is_named(tf, tmp_path):
    import keras

    for name, axis in {"last": -1, "rows": 1, "also_last": 3}.items():
        x = keras.Input((5, 5, 3), name="x")
        y = keras.layers.Softmax(axis)(keras.layers.Dense(4)(x))
        keras.Model(x, y).export(str(tmp_path / name), verbose=False)
    found = rows(diff_of_files(tmp_path / "last", tmp_path / "rows"))
    assert [row[3] for row in found] == ["axis -1 → 1"]
    assert rows(diff_of_files(tmp_path / "last", tmp_path / "also_last")) == []
