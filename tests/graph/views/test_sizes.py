"""Parameters, tables and assets in a graph's header."""

import json
from dataclasses import replace

import pytest
from projects import rows, text_of

from sphinxext.tfops.cli.common import read_registry
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import read_graph


def header(project, path="model", **options):
    return text_of(project.graph(path, no_diagram=True, **options).select_one(".tf-header"))


def keras_model(kind):
    import keras
    from keras import layers

    keras.backend.clear_session()
    x = keras.Input(batch_shape=(2, 5, 4))
    if kind == "stateful":
        return keras.Model(x, layers.LSTM(3, stateful=True, dropout=0.1)(x))
    if kind == "statistics":
        scale, shared = layers.Normalization(), layers.Dense(4, trainable=False)
        scale.adapt(keras.ops.ones((2, 5, 4)))
        return keras.Model(x, shared(layers.BatchNormalization()(shared(scale(x)))))
    model = keras.Model(x, layers.Dense(6)(x))
    model.quantize(kind)
    return model


@pytest.mark.parametrize("kind", ["stateful", "statistics", "int8", "float8"])
def test_the_count_is_that_of_keras(project, tf, kind):
    model = keras_model(kind)
    model.export(project.source / "model", verbose=False)
    text = header(project)
    assert f"size {model.count_params():,} parameters (" in text
    assert "the parameters are variables" in text


def test_each_endpoint_counts_its_own_weights(project, tf):
    import keras

    archive = keras.export.ExportArchive()
    for name, width in (("small", 1), ("large", 9)):
        model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(width)])
        archive.track(model)
        archive.add_endpoint(name, model.call, [tf.TensorSpec([None, 4])])
    archive.write_out(str(project.source / "model"), verbose=False)
    assert "size 5 parameters" in header(project, signature="small")
    assert "size 45 parameters" in header(project, signature="large")


def save(tf, project, function, spec, *held):
    module = tf.Module()
    module.held, module.run = held, tf.function(function, input_signature=[spec])
    tf.saved_model.save(module, str(project.source / "model"), module.run)


def test_a_state_is_no_parameter_without_keras_either(project, tf):
    kernel, state = tf.Variable(tf.ones([3, 3])), tf.Variable(tf.ones([2, 3]), trainable=False)
    spec = tf.TensorSpec([2, 3])
    save(tf, project, lambda x: state.assign(state @ kernel + x) + 0, spec, kernel, state)
    assert "size 9 parameters" in header(project)


def test_zero_states_and_fillers_are_no_parameters_of_a_frozen_graph(project, tf):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x, state = v1.placeholder("float32", [2, 8]), tf.zeros([2, 8])
        kernel, bias = tf.Variable(tf.ones([8, 8])), tf.Variable(tf.zeros([8]))
        tf.multiply((x + state) @ kernel + bias, tf.constant(1.0, shape=[8]), "y")
        session.run([kernel.initializer, bias.initializer])
        frozen = v1.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
    project.write("g.pb", frozen.SerializeToString())
    assert "size 72 parameters" in header(project, "g.pb")
    for one in frozen.node:
        if "value" in one.attr:
            one.attr["value"].tensor.ClearField("tensor_content")
    project.write("stripped.pb", frozen.SerializeToString())
    assert "size 96 parameters" in header(project, "stripped.pb")


def test_the_tables_that_the_outputs_use_are_measured(project, tf):
    used, unused = (
        tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, keys + 1), -1)
        for keys in (tf.range(4096, dtype=tf.int64), tf.range(7, dtype=tf.int64))
    )
    save(tf, project, lambda x: used.lookup(x), tf.TensorSpec([], tf.int64), used, unused)
    assert "; 1 lookup table of 4,096 entries (64.0 KiB)" in header(project)


def test_tensorflow_1_tables_and_assets(project, tf):
    v1, words = tf.compat.v1, project.write("secret-folder/words.txt", "a\nb\n")
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.string, [None])
        initializers = (
            tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1),
            tf.lookup.KeyValueTensorInitializer(["ab", "cde"], tf.constant([1, 2], tf.int64)),
        )
        y = tf.add_n([v1.lookup.StaticHashTable(one, 0).lookup(x) for one in initializers])
        v1.saved_model.simple_save(session, str(project.source / "model"), {"x": x}, {"y": y})
    text = header(project)
    assert "1 lookup table of 2 entries (21 bytes)" in text
    assert "assets words.txt, in the folder assets" in text


@pytest.mark.parametrize("path", ["/home/secret/words.txt", r"C:\secret\words.txt"])
def test_an_asset_is_named_without_its_folder(project, path):
    asset = f"asset_file_def {{ filename: {json.dumps(path)} }}"
    project.write(
        "g.pbtxt", f'meta_graphs {{ graph_def {{ node {{ name: "n" op: "NoOp" }} }} {asset} }}'
    )
    page = project.graph("g.pbtxt")
    assert "assets words.txt, in the folder assets" in rows(page, ".tf-header > *")
    assert "secret" not in str(page)


def test_quantized_weights_have_the_size_that_they_are_stored_in(project):
    tensor = "tensor { dtype: DT_FLOAT tensor_shape { dim { size: 64 } } }"
    text = f'node {{ name: "w" op: "Const" attr {{ key: "value" value {{ {tensor} }} }} }}'
    graph = replace(read_graph(project.write("g.pbtxt", text)), stored_bytes={"w": 64})
    parameters = Analysis(graph, read_registry([])).view({}).parameters
    assert (parameters.count, parameters.bytes) == (64, 64)


def test_a_large_vocabulary_has_the_size_of_all_its_words(project, tf):
    words = [f"{number:08}" for number in range(4096)]
    filling = tf.lookup.KeyValueTensorInitializer(words, tf.range(4096, dtype=tf.int64))
    table = tf.lookup.StaticHashTable(filling, -1)
    save(tf, project, lambda x: table.lookup(x), tf.TensorSpec([], tf.string), table)
    assert "; 1 lookup table of 4,096 entries (64.0 KiB)" in header(project)
