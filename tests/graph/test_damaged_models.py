"""Seeded damage to whole models, through shapes, layers, the diagram's sketch and the runtimes."""

import random

import pytest
from damaging import damaged

from sphinxext.tfops.cli import main
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.sketch import sketch_of
from sphinxext.tfops.registry.registry import Registry

ROUNDS = 60


@pytest.fixture(scope="module", params=["functions", "lowered"])
def sound(request, tf):
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    @tf.function
    def model(images, words):
        with tf.name_scope("conv"):
            x = tf.nn.relu(tf.nn.conv2d(images, tf.fill([3, 3, 1, 4], 0.5), 1, "SAME") + [1.0] * 4)
        with tf.name_scope("pool"):
            x = tf.reshape(tf.nn.max_pool2d(x, 2, 2, "VALID"), [tf.shape(x)[0], -1, 4])
        with tf.name_scope("steps"):
            x = tf.map_fn(lambda row: tf.tanh(row @ tf.constant([[0.5] * 4] * 4)), x)
        with tf.name_scope("words"):
            ids = tf.strings.to_hash_bucket_fast(words, 3)
            x += tf.gather(tf.constant([[0.5] * 4] * 3), ids)[:, None]
        return tf.cond(tf.reduce_sum(x) > 0, lambda: tf.nn.softmax(x), lambda: x[:, ::-1])

    specs = tf.TensorSpec([None, 8, 8, 1]), tf.TensorSpec([None], tf.string)
    traced = model.get_concrete_function(*specs)
    frozen = convert_variables_to_constants_v2(traced, request.param == "lowered")
    graph_def = frozen.graph.as_graph_def()
    # TensorFlow's own order changes from run to run, and the damage would change with it.
    graph_def.node.sort(key=lambda node: node.name)
    graph_def.library.function.sort(key=lambda function: function.signature.name)
    return graph_def


def test_damage_gives_a_page_or_a_message(sound, tmp_path, capsys):
    path, shown = tmp_path / "g.pb", 0
    for seed in range(ROUNDS):
        draw = random.Random(seed)
        path.write_bytes(damaged(sound, draw).SerializeToString())
        view = draw.choice(["model", "nodes"])
        status = main(["show", str(path), "--view", view, "--runtimes", "tflite,tfjs,onnx,xla"])
        out, err = capsys.readouterr()
        assert (status, bool(out)) == (0, True) or (status, bool(err)) == (2, True), seed
        if status == 0:
            found = Analysis(read_graph(path), Registry(())).view({"view": view})
            sketch = sketch_of(found.layers, found.outline, 400)
            shown += bool(sketch and sketch.boxes)
    assert shown > ROUNDS * 0.8
