"""Small Keras models that between them have every kind of layer, for Keras 2 or 3."""

from collections.abc import Callable
from typing import Any

APPLICATIONS = (
    *("ConvNeXtTiny", "DenseNet121", "EfficientNetB0", "EfficientNetV2B0", "InceptionResNetV2"),
    *("InceptionV3", "MobileNet", "MobileNetV2", "MobileNetV3Small", "NASNetMobile", "ResNet50"),
    *("ResNet50V2", "VGG16", "Xception"),
)
#: Each takes the Keras module and its layers.
MODELS: dict[str, Callable[[Any, Any], Any]] = {}


def _model(build: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    MODELS[build.__name__] = build
    return build


def build(keras: Any, name: str) -> Any:
    keras.backend.clear_session()
    if name in APPLICATIONS:
        return getattr(keras.applications, name)(weights=None)
    return MODELS[name](keras, keras.layers)


def _chain(keras: Any, shape: tuple[int, ...], *layers: Any, **options: Any) -> Any:
    first = last = keras.Input(shape, **options)
    for layer in layers:
        last = layer(last)
    return keras.Model(first, last)


@_model
def attention(keras: Any, layers: Any) -> Any:
    ids = keras.Input((16,), dtype="int32")
    x = layers.Embedding(100, 32)(ids)
    for causal in (False, True):
        attended = layers.MultiHeadAttention(4, 8)(x, x, use_causal_mask=causal)
        x = layers.LayerNormalization()(x + attended)
        fed = layers.Dense(32)(layers.Dense(64, activation="gelu")(x))
        x = layers.LayerNormalization()(x + layers.Dropout(0.1)(fed))
    return keras.Model(ids, layers.Dense(2, "softmax")(layers.GlobalAveragePooling1D()(x)))


@_model
def other_attention(keras: Any, layers: Any) -> Any:
    first = keras.Input((6, 16))
    x = layers.Attention(use_scale=True)([first, first])
    x = layers.AdditiveAttention()([x, first])
    if hasattr(layers, "GroupQueryAttention"):
        x = layers.GroupQueryAttention(4, 4, 2)(x, x)
    return keras.Model(first, layers.MultiHeadAttention(2, 4, use_bias=False)(x, first))


@_model
def recurrent(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (12,),
        layers.Embedding(50, 8, mask_zero=True),
        layers.Bidirectional(layers.LSTM(6, return_sequences=True)),
        layers.GRU(5, return_sequences=True),
        layers.SimpleRNN(7, return_sequences=True),
        layers.TimeDistributed(layers.Dense(3)),
        layers.LSTM(4),
        layers.Dense(2),
        dtype="int32",
    )


@_model
def unrolled(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (4, 3),
        layers.LSTM(6, return_sequences=True, unroll=True),
        layers.Bidirectional(layers.GRU(5, return_sequences=True, unroll=True)),
        layers.SimpleRNN(7, unroll=True),
    )


@_model
def stateful(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (4, 3),
        layers.Masking(),
        layers.LSTM(6, return_sequences=True, stateful=True),
        layers.GRU(5, return_sequences=True, reset_after=False, go_backwards=True),
        layers.GRU(4, stateful=True),
        batch_size=2,
    )


@_model
def sequence_to_sequence(keras: Any, layers: Any) -> Any:
    source = keras.Input((None, 5))
    _, *states = layers.LSTM(8, return_state=True, name="encoder")(source)
    x = layers.LSTM(8, return_sequences=True, name="decoder")(source, initial_state=states)
    x = layers.Bidirectional(layers.GRU(3, return_sequences=True), merge_mode="sum")(x)
    x = layers.LSTM(4, activation="relu", use_bias=False, name="plain")(x)
    return keras.Model(source, layers.Dense(5)(x))


@_model
def video(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (4, 12, 12, 2),
        layers.ConvLSTM2D(3, 3, return_sequences=True),
        layers.BatchNormalization(),
        layers.Conv3D(4, 2, activation="relu"),
        layers.MaxPooling3D((1, 2, 2)),
        layers.Conv3DTranspose(2, 2, strides=2),
        layers.TimeDistributed(layers.Conv2D(3, 3), name="each_frame"),
        layers.GlobalAveragePooling3D(),
    )


@_model
def images(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (32, 32, 3),
        layers.Rescaling(1 / 255),
        layers.Normalization(),
        layers.Conv2D(8, 3, dilation_rate=2, activation="selu"),
        layers.PReLU(shared_axes=[1, 2]),
        layers.SeparableConv2D(8, 3, activation="swish"),
        layers.GroupNormalization(2),
        layers.Conv2DTranspose(4, 3, 2, activation="elu"),
        layers.Conv2D(4, 3, groups=2),
        layers.DepthwiseConv2D(3, depth_multiplier=2),
        layers.GroupNormalization(-1),
        layers.UpSampling2D(),
        layers.AveragePooling2D(4),
        layers.BatchNormalization(scale=False),
        layers.LeakyReLU(),
        layers.Flatten(),
        layers.BatchNormalization(center=False, scale=False),
        layers.Dense(3, use_bias=False),
    )


@_model
def signals(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (32, 4),
        layers.Conv1D(5, 3, padding="causal", dilation_rate=2, activation="tanh"),
        layers.MaxPooling1D(),
        layers.DepthwiseConv1D(3),
        layers.SeparableConv1D(3, 3),
        layers.Conv1DTranspose(3, 3),
        getattr(layers, "RMSNormalization", layers.LayerNormalization)(),
        layers.EinsumDense("abc,cd->abd", (14, 6), bias_axes="d"),
        layers.LayerNormalization(center=False),
        layers.Dense(4, "relu"),
    )


@_model
def channels_first(keras: Any, layers: Any) -> Any:
    first = {"data_format": "channels_first"}
    return _chain(
        keras,
        (3, 16, 16),
        layers.Conv2D(4, 3, activation="relu", **first),
        layers.BatchNormalization(axis=1),
        layers.SeparableConv2D(5, 3, **first),
        layers.MaxPooling2D(**first),
        layers.Conv2DTranspose(2, 3, **first),
        layers.GlobalAveragePooling2D(**first),
    )


@_model
def text(keras: Any, layers: Any) -> Any:
    return _chain(
        keras,
        (),
        layers.TextVectorization(vocabulary=["a", "b", "c"], output_sequence_length=6),
        layers.Embedding(5, 4),
        layers.GlobalMaxPooling1D(),
        layers.Dense(1, "sigmoid"),
        dtype="string",
    )


@_model
def lookups(keras: Any, layers: Any) -> Any:
    word = keras.Input((1,), dtype="string")
    known = layers.StringLookup(vocabulary=["a", "b"])(word)
    hashed = layers.IntegerLookup(vocabulary=[1, 2])(layers.Hashing(7)(word))
    x = layers.Concatenate()([layers.Embedding(3, 4)(known), layers.Embedding(3, 2)(hashed)])
    return keras.Model(word, layers.Dense(2)(layers.Flatten()(x)))


@_model
def nested(keras: Any, layers: Any) -> Any:
    inner = [layers.Conv2D(4, 3), layers.BatchNormalization(), layers.ReLU(), layers.Conv2D(4, 3)]
    pair = keras.Sequential([layers.DepthwiseConv2D(1), layers.Conv2D(4, 1)], name="pair")
    head = keras.Sequential([layers.Dense(3), layers.Activation("relu")], name="head")
    backbone = keras.Sequential([*inner, pair], name="backbone")
    return _chain(keras, (8, 8, 3), backbone, layers.GlobalAveragePooling2D(), head)


@_model
def subclassed(keras: Any, layers: Any) -> Any:
    class Block(keras.Model):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.attend, self.norm = layers.MultiHeadAttention(2, 4), layers.LayerNormalization()
            self.wide, self.gate, self.narrow = layers.Dense(16), layers.Dense(16), layers.Dense(8)

        def call(self, x: Any) -> Any:
            x = self.norm(x + self.attend(x, x))
            return x + self.narrow(self.wide(x) * keras.activations.sigmoid(self.gate(x)))

    return _chain(keras, (5, 8), Block(), Block(), layers.Dense(2))


@_model
def shared(keras: Any, layers: Any) -> Any:
    twice, norm = layers.Dense(8, "tanh", name="twice"), layers.BatchNormalization()
    return _chain(keras, (8,), twice, norm, layers.Dense(8), twice, norm, layers.Dense(2))


@_model
def mixed_precision(keras: Any, layers: Any) -> Any:
    half = {"dtype": "mixed_float16"}
    return _chain(
        keras,
        (8, 8, 3),
        layers.Conv2D(4, 3, activation="gelu", **half),
        layers.BatchNormalization(**half),
        layers.Reshape((36, 4), **half),
        layers.LayerNormalization(**half),
        layers.LSTM(3, **half),
        layers.Dense(2, "softmax", **half),
    )


@_model
def quantized(keras: Any, layers: Any) -> Any:
    stack = layers.Embedding(20, 8), layers.Dense(6, "relu"), layers.Flatten(), layers.Dense(2)
    model = _chain(keras, (4,), *stack, dtype="int32")
    if hasattr(model, "quantize"):
        model.quantize("int8")
    return model
