"""Writes the site's example models into the current folder. Their weights are untrained."""

from pathlib import Path

import keras
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


def digits() -> None:
    image = keras.Input((28, 28, 1), name="image")
    x = layers.Conv2D(16, 3, 2, "same", activation="relu", use_bias=False, name="conv")(image)
    x = layers.MaxPool2D(name="pool")(x)
    x = layers.GlobalAveragePooling2D(name="average")(x)
    scores = layers.Dense(10, activation="softmax", name="classify")(x)
    keras.Model(image, {"scores": scores}, name="digits").export("digits")


def next_digits() -> None:
    image = keras.Input((32, 32, 1), name="image")
    x = layers.Conv2D(16, 3, 2, "same", activation="gelu", use_bias=False, name="conv")(image)
    x = layers.MaxPool2D(name="pool")(x)
    x = layers.GlobalAveragePooling2D(name="average")(x)
    x = layers.LayerNormalization(name="norm")(x)
    scores = layers.Dense(10, activation="softmax", name="classify")(x)
    keras.Model(image, {"scores": scores}, name="digits").export("digits-2")


def reviews() -> None:
    text = keras.Input((), dtype="string", name="text")
    x = layers.TextVectorization(
        vocabulary=["good", "bad"], output_sequence_length=8, name="words"
    )(text)
    x = layers.GlobalAveragePooling1D(name="average")(layers.Embedding(4, 8, name="embed")(x))
    score = layers.Dense(1, activation="sigmoid", name="score")(x)
    keras.Model(text, {"positive": score}, name="reviews").export("reviews")


def sentiment() -> None:
    tokens = keras.Input((64,), dtype="int32", name="tokens")
    x = layers.Embedding(5000, 32, name="embed")(tokens)
    x = layers.LSTM(64, name="lstm")(x)
    score = layers.Dense(1, activation="sigmoid", name="score")(x)
    keras.Model(tokens, {"positive": score}, name="sentiment").export("sentiment")


def transformer() -> None:
    tokens = keras.Input((32, 64), name="tokens")
    x = layers.MultiHeadAttention(4, 16, name="attention")(tokens, tokens)
    x = layers.LayerNormalization(name="norm_1")(layers.Add(name="skip_1")([tokens, x]))
    y = layers.Dense(64, name="project")(layers.Dense(256, activation="gelu", name="expand")(x))
    x = layers.LayerNormalization(name="norm_2")(layers.Add(name="skip_2")([x, y]))
    keras.Model(tokens, {"encoded": x}, name="encoder").export("transformer")


def prices() -> None:
    module = tf.Module()
    initializer = tf.lookup.KeyValueTensorInitializer(["tea", "cake"], [2.5, 4.0])
    module.table = tf.lookup.StaticHashTable(initializer, default_value=0.0)
    module.discount = tf.Variable(0.9, name="discount")

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "items")])
    def bill(items: tf.Tensor) -> dict[str, tf.Tensor]:
        total = tf.reduce_sum(module.table.lookup(items, name="prices"), name="total")
        return {"due": tf.cond(total > 20, lambda: total * module.discount, lambda: total)}

    tf.saved_model.save(module, "prices", signatures=bill)


def resnet() -> None:
    model = keras.applications.ResNet50(weights=None)
    function = tf.function(lambda images: model(images))
    traced = function.get_concrete_function(tf.TensorSpec([None, 224, 224, 3]))
    graph_def = convert_variables_to_constants_v2(traced).graph.as_graph_def(add_shapes=True)
    Path("resnet50.pb").write_bytes(graph_def.SerializeToString())


for export in (digits, next_digits, reviews, sentiment, transformer, prices, resnet):
    export()
