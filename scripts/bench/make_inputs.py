"""Generates the benchmark's graphs with TensorFlow: ``make_inputs.py FOLDER NAME...``."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from google.protobuf import json_format
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


def frozen(application: str) -> Any:
    model = getattr(keras.applications, application)(weights=None)
    function = tf.function(lambda x: model(x)).get_concrete_function(
        tf.TensorSpec(model.input_shape)
    )
    return convert_variables_to_constants_v2(function).graph.as_graph_def()


def layers(count: int, width: int = 2) -> Any:
    """A placeholder, then `count` layers of five nodes."""
    random = np.random.default_rng(0)
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [None, width], "x")
        for index in range(count):
            with tf.name_scope(f"block{index // 20}/layer{index}/"):
                kernel = tf.constant(random.random((width, width), np.float32), name="kernel")
                bias = tf.constant(random.random(width, np.float32), name="bias")
                x = tf.nn.relu(tf.nn.bias_add(x @ kernel, bias))
    return graph.as_graph_def(add_shapes=True)


def with_input() -> Any:
    graph_def = tf.compat.v1.GraphDef()
    graph_def.node.add(name="x", op="Placeholder").attr["dtype"].type = 1
    return graph_def


def chain(count: int) -> Any:
    graph_def = with_input()
    for index in range(count):
        previous = graph_def.node[-1].name
        graph_def.node.add(name=f"n{index}", op="Neg", input=[previous]).attr["T"].type = 1
    return graph_def


def wide(count: int) -> Any:
    graph_def = with_input()
    for index in range(count):
        graph_def.node.add(name=f"n{index}", op="Neg", input=["x"]).attr["T"].type = 1
    total = graph_def.node.add(name="sum", op="AddN", input=[f"n{n}" for n in range(count)])
    total.attr["T"].type, total.attr["N"].i = 1, count
    return graph_def


def calls(depth: int, fan_out: int) -> Any:
    """Each function calls the next one `fan_out` times."""
    graph_def = with_input()
    graph_def.node.add(name="y", op="f0", input=["x"])
    for level in range(depth):
        function = graph_def.library.function.add()
        function.signature.name = f"f{level}"
        function.signature.input_arg.add(name="x", type=1)
        function.signature.output_arg.add(name="y", type=1)
        function.node_def.add(name="neg", op="Neg", input=["x"]).attr["T"].type = 1
        for index in range(fan_out if level + 1 < depth else 0):
            previous = f"{function.node_def[-1].name}:y:0"
            function.node_def.add(name=f"c{index}", op=f"f{level + 1}", input=[previous])
        function.ret["y"] = f"{function.node_def[-1].name}:y:0"
    return graph_def


def transformer(depth: int) -> Any:
    ids = keras.Input((128,), dtype="int32")
    x = keras.layers.Embedding(1000, 64)(ids)
    for _ in range(depth):
        x = keras.layers.LayerNormalization()(x + keras.layers.MultiHeadAttention(4, 16)(x, x))
        wider = keras.layers.Dense(256, activation="gelu")(x)
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(64)(wider))
    return keras.Model(ids, x)


def loops(depth: int) -> Any:
    """An LSTM within `depth` loops."""
    x = keras.Input((3,) * depth + (5, 4))
    lstm = keras.layers.LSTM(8)
    lstm.build((None, 5, 4))

    def mapped(part: Any) -> Any:
        return lstm(part) if len(part.shape) == 3 else tf.map_fn(mapped, part)

    layer = keras.layers.Lambda(mapped, output_shape=(3,) * depth + (8,))
    layer.lstm = lstm
    return keras.Model(x, layer(x))


def detector() -> Any:
    """MobileNetV2 with boxes and scores at four scales, and non-maximum suppression."""
    base = keras.applications.MobileNetV2((320, 320, 3), include_top=False, weights=None)
    names = ("block_6_expand_relu", "block_13_expand_relu", "out_relu")
    maps = [base.get_layer(name).output for name in names]
    maps.append(keras.layers.SeparableConv2D(256, 3, 2, "same")(maps[-1]))

    def head(size: int) -> Any:
        predictions = (keras.layers.Conv2D(6 * size, 3, padding="same")(it) for it in maps)
        rows = [keras.layers.Reshape((-1, size))(it) for it in predictions]
        return keras.layers.Concatenate(1)(rows)

    def best(image: Any) -> Any:
        boxes, scores = image
        kept = [tf.image.non_max_suppression(boxes, it, 10) for it in tf.unstack(scores, axis=1)]
        found = tf.gather(boxes, tf.concat(kept, 0))[:100]
        return tf.pad(found, [[0, 100 - tf.shape(found)[0]], [0, 0]])

    suppression = keras.layers.Lambda(
        lambda both: tf.map_fn(best, tuple(both), fn_output_signature=tf.float32),
        output_shape=(100, 4),
    )
    return keras.Model(base.input, suppression([head(4), head(90)]))


MODELS: dict[str, Callable[[], Any]] = {
    "small": lambda: keras.Sequential([keras.Input((4,)), keras.layers.Dense(2)]),
    "xception": partial(keras.applications.Xception, weights=None),
    "resnet50": partial(keras.applications.ResNet50, weights=None),
    "resnet50-10-classes": partial(keras.applications.ResNet50, weights=None, classes=10),
    "transformer": partial(transformer, 24),
    "detector": detector,
    "loops": partial(loops, 5),
}
GRAPHS: dict[str, Callable[[], Any]] = {
    "resnet50": partial(frozen, "ResNet50"),
    "efficientnet": partial(frozen, "EfficientNetB0"),
    "nasnet": partial(frozen, "NASNetMobile"),
    "small": partial(layers, 4),
    "2000": partial(layers, 400),
    "20000": partial(layers, 4000),
    "64-light": partial(layers, 64),
    "64-heavy": partial(layers, 64, 2048),
    "12-light": partial(layers, 12),
    "12-heavy": partial(layers, 12, 1024),
    "chain": partial(chain, 50_000),
    "wide": partial(wide, 10_000),
    "functions": partial(calls, 1000, 1),
    "fan-out": partial(calls, 14, 2),
}


def write(path: Path) -> None:
    if path.suffix == ".model":
        keras.backend.clear_session()
        MODELS[path.stem]().export(path, verbose=False)
        return
    graph_def = GRAPHS[path.stem]()
    match path.suffix:
        case ".pb":
            path.write_bytes(graph_def.SerializeToString())
        case ".pbtxt":
            path.write_text(str(graph_def))
        case ".meta":
            path.write_bytes(tf.compat.v1.MetaGraphDef(graph_def=graph_def).SerializeToString())
        case ".json":
            path.write_text(json.dumps({"modelTopology": json_format.MessageToDict(graph_def)}))
        case ".logs":
            with tf.summary.create_file_writer(str(path)).as_default():
                tf.summary.graph(graph_def)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        write(Path(sys.argv[1], name))
