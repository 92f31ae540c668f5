"""Models that parse strings, or look them up."""

from typing import Any

import tensorflow as tf

from runtimes.function_models.saving import floats, spec, takes


@takes(spec("string", None))
def parsed_examples(m: Any, records: Any) -> Any:
    features = {"x": tf.io.FixedLenFeature([4], tf.float32)}
    return tf.io.parse_example(records, features)["x"] @ m.weights(4, 1)


@takes(spec("string", None))
def csv_rows(lines: Any) -> Any:
    return tf.stack(tf.io.decode_csv(lines, [0.0, 0.0]), 1)


@takes(floats(None, 3))
def labelled(scores: Any) -> Any:
    return tf.gather(tf.constant(["cat", "dog", "bird"]), tf.argmax(scores, 1))


@takes(spec("string", None))
def joined_words(words: Any) -> Any:
    return tf.strings.join([tf.strings.upper(words), "!"])


@takes(spec("int64", None))
def remapped_ids(m: Any, ids: Any) -> Any:
    def table() -> Any:
        keys = tf.constant([1, 5], tf.int64)
        return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, ["a", "b"]), "")

    return m.kept("table", table).lookup(ids)


@takes(spec("int64", None))
def cache(m: Any, ids: Any) -> Any:
    table = m.kept("table", lambda: tf.lookup.experimental.MutableHashTable("int64", "float32", 0))
    table.insert(ids, tf.cast(ids, tf.float32))
    return table.lookup(ids + 1)
