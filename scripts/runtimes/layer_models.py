"""Small Keras models whose layers or open sizes matter to a converter."""

from collections.abc import Callable
from typing import Any

import keras
from keras import layers

MODELS: dict[str, Callable[[], Any]] = {}


def _chain(name: str, shape: tuple[Any, ...], stack: Callable[[], Any], **options: Any) -> None:
    MODELS[name] = lambda: keras.Sequential([keras.Input(shape, **options), *stack()])


_IMAGE, _ANY_IMAGE, _STEPS = (16, 16, 3), (None, None, 3), (6, 4)

_chain("dense", (8,), lambda: [layers.Dense(8, "softplus"), layers.Dense(2, "softmax")])
_chain("dense_float64", (8,), lambda: [layers.Dense(4, "tanh", dtype="float64")], dtype="float64")
_chain(
    "activations",
    (8,),
    lambda: [layers.Dense(8, it) for it in ("mish", "softsign", "hard_sigmoid", "log_softmax")],
)
_chain("any_size_conv", _ANY_IMAGE, lambda: [layers.Conv2D(4, 3), layers.GlobalMaxPooling2D()])
_chain(
    "any_size_decoder",
    _ANY_IMAGE,
    lambda: [layers.Conv2DTranspose(2, 3, 2), layers.UpSampling2D(interpolation="bilinear")],
)
_chain("volumes", (6, 6, 6, 1), lambda: [layers.Conv3D(2, 3), layers.AveragePooling3D(2)])
_chain("padded_volumes", (4, 4, 4, 1), lambda: [layers.ZeroPadding3D(), layers.Conv3D(2, 3)])
_chain("one_lstm", _STEPS, lambda: [layers.LSTM(4), layers.Dense(1)], batch_size=1)
_chain("any_batch_lstm", _STEPS, lambda: [layers.LSTM(4), layers.Dense(1)])
_chain("one_gru", _STEPS, lambda: [layers.GRU(4, return_sequences=True)], batch_size=1)
_chain("any_length_gru", (None, 4), lambda: [layers.GRU(4)])
_chain("one_bidirectional", _STEPS, lambda: [layers.Bidirectional(layers.LSTM(3))], batch_size=1)
_chain("any_length_rnn", (None, 4), lambda: [layers.SimpleRNN(4)], batch_size=1)
_chain(
    "masked_average",
    (None,),
    lambda: [layers.Embedding(20, 4, mask_zero=True), layers.GlobalAveragePooling1D()],
    dtype="int64",
)
_chain(
    "bag_of_words",
    (1,),
    lambda: [
        layers.TextVectorization(vocabulary=["a", "b", "a b"], ngrams=2, output_mode="count"),
        layers.Dense(1),
    ],
    dtype="string",
)
_chain(
    "string_lookup",
    (3,),
    lambda: [layers.StringLookup(vocabulary=["a", "b"]), layers.Embedding(3, 2)],
    dtype="string",
)
_chain(
    "integer_lookup",
    (3,),
    lambda: [layers.IntegerLookup(vocabulary=[4, 7]), layers.Embedding(3, 2)],
    dtype="int64",
)
_chain("hashing", (2,), lambda: [layers.Hashing(8), layers.Embedding(8, 2)], dtype="string")
_chain("salted_hashing", (2,), lambda: [layers.Hashing(8, salt=3)], dtype="int64")
_chain("buckets", (3,), lambda: [layers.Discretization([0.0, 1.0]), layers.Embedding(3, 2)])
_chain("normalized", (3,), lambda: [layers.Normalization(mean=1.0, variance=2.0), layers.Dense(1)])
_chain("multi_hot", (3,), lambda: [layers.CategoryEncoding(5), layers.Dense(1)], dtype="int32")
_chain("counts", (3,), lambda: [layers.CategoryEncoding(5, "count")], dtype="int32")
_chain("resized", _ANY_IMAGE, lambda: [layers.Resizing(8, 8), layers.Conv2D(2, 3)], dtype="uint8")
_chain("bicubic", _IMAGE, lambda: [layers.Resizing(8, 8, "bicubic"), layers.Conv2D(2, 3)])
_chain("lanczos", _IMAGE, lambda: [layers.Resizing(8, 8, "lanczos3")])
_chain("cropped", _IMAGE, lambda: [layers.CenterCrop(8, 8), layers.Cropping2D(1)])
_chain(
    "augmented",
    _IMAGE,
    lambda: [layers.RandomFlip(), layers.RandomRotation(0.1), layers.Conv2D(2, 3)],
)
_chain(
    "mel_layer",
    (512,),
    lambda: [layers.MelSpectrogram(fft_length=128, sequence_stride=64, num_mel_bins=8)],
)
_chain("unit_norm", _STEPS, lambda: [layers.Permute((2, 1)), layers.UnitNormalization()])
_chain("repeated", (4,), lambda: [layers.RepeatVector(3), layers.UpSampling1D(), layers.Flatten()])
