"""Writes small SavedModels and MetaGraphs of many kinds: python scripts/oracle/models.py FOLDER."""

import sys
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

v1 = tf.compat.v1


def _save(path: Path, function: Any, spec: Any, **held: Any) -> None:
    module = tf.Module()
    for name, value in held.items():
        setattr(module, name, value)
    module.serve = tf.function(function, input_signature=[spec], autograph=False)
    tf.saved_model.save(module, str(path), module.serve)


def _word_table(words: Path) -> Any:
    initializer = tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1)
    return tf.lookup.StaticHashTable(initializer, -1)


def _keras_model(folder: Path) -> None:
    image = keras.Input((4, 4, 1))
    features = keras.layers.Conv2D(2, 3, activation="relu", use_bias=False)(image)
    scores = keras.layers.Softmax()(keras.layers.GlobalMaxPooling2D()(features))
    keras.Model(image, scores).export(str(folder / "keras"), verbose=False)


def _modules(folder: Path, words: Path) -> None:
    vector, weight = tf.TensorSpec([2], name="x"), tf.Variable([1.0, 2.0])

    def loop(x: Any) -> Any:
        return tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * weight), [0, x])[1]

    def branches(x: Any) -> Any:
        y = tf.cond(x[0] > 0, lambda: tf.add_n(tf.split(x, 2)), lambda: -x[:1])
        return {"y": y + offset, "index": tf.unique(x).idx}

    @tf.custom_gradient  # type: ignore[untyped-decorator]
    def halved(x: Any) -> Any:
        return x / 2, lambda upstream: upstream

    offset, table = tf.constant([3.0]), _word_table(words)
    _save(folder / "loop", loop, vector, weight=weight)
    _save(folder / "branches", branches, vector)
    _save(folder / "gradient", halved, vector)
    _save(folder / "table", table.lookup, tf.TensorSpec([None], tf.string, "word"), table=table)


def _sessions(folder: Path, words: Path) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        word = v1.placeholder(tf.string, [None], "word")
        rows = v1.get_variable("rows", [3, 2], use_resource=False)
        found = tf.gather(rows, _word_table(words).lookup(word))
        session.run(v1.global_variables_initializer())
        inputs, outputs = {"word": word}, {"found": found}
        init_op = v1.tables_initializer()
        v1.saved_model.simple_save(session, str(folder / "v1_table"), inputs, outputs, init_op)
    with tf.Graph().as_default(), v1.Session() as session:
        x, weight = v1.placeholder(tf.float32, [None, 2], "x"), v1.get_variable("weight", [2, 2])
        y = tf.function(lambda x: tf.nn.relu(x), autograph=False)(x @ weight)
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(folder / "v1_call"), {"x": x}, {"y": y})
        v1.add_to_collection("outputs", y)
        v1.train.export_meta_graph(str(folder / "call.meta"))
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32, [2], "x")
        weight = v1.get_variable("weight", [2], use_resource=False)
        v1.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(x * weight))
        v1.train.Saver().export_meta_graph(str(folder / "training.meta"))


def write_models(folder: Path) -> None:
    folder.mkdir(parents=True)
    words = folder / "words.txt"
    words.write_text("rye\noat\nspelt\n", "utf-8")
    _keras_model(folder)
    _modules(folder, words)
    _sessions(folder, words)
    words.unlink()


if __name__ == "__main__":
    write_models(Path(sys.argv[1]))
