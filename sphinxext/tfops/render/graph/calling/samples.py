"""Source code for a value that an input accepts."""

import json
import keyword
from collections.abc import Iterator, Mapping

from sphinxext.tfops.graph.ops import decoders
from sphinxext.tfops.graph.ops.privacy import is_private_name
from sphinxext.tfops.graph.views.encodings import Encoding
from sphinxext.tfops.graph.views.trial_shapes import Filling
from sphinxext.tfops.values import DType, Shape

_MAX_TEXT_LENGTH = 1000
_MAX_RANK = 32
_PIXELS = "tf.zeros([224, 224, 3], tf.uint8)"
_ENCODED = {
    decoders.JPEG: f"tf.io.encode_jpeg({_PIXELS}).numpy()",
    decoders.PNG: f"tf.io.encode_png({_PIXELS}).numpy()",
    decoders.WAV: "tf.audio.encode_wav(tf.zeros([16000, 1]), 16000).numpy()",
}
_FEATURE_LISTS = {"float32": ("float_list", "0.0"), "int64": ("int64_list", "0")}


class NoCodeError(Exception):
    """No lines could be relied on to run."""


def quoted(text: str) -> str:
    """A literal of both Python and JavaScript."""
    literal = json.dumps(text, ensure_ascii=False)
    if len(text) > _MAX_TEXT_LENGTH or not literal.isprintable():
        raise NoCodeError
    return literal


def is_name(text: str) -> bool:
    is_plain = text.isascii() and text.isidentifier() and len(text) <= _MAX_TEXT_LENGTH
    return is_plain and not keyword.iskeyword(text) and text != "__debug__"


def keywords(values: Mapping[str, str]) -> list[str]:
    if all(map(is_name, values)):
        return [f"{key}={value}" for key, value in values.items()]
    return [f"**{{{quoted(key)}: {value}}}" for key, value in values.items()]


def sizes_for(shape: Shape | None, filling: Filling) -> list[int]:
    dims = (shape.dims if shape else None) or ()
    if len(dims) > _MAX_RANK:
        raise NoCodeError
    return filling.sizes(dims)


def type_name(dtype: DType | None) -> str:
    if dtype is None or dtype.base in ("resource", "variant") or not is_name(dtype):
        raise NoCodeError
    return dtype.base


def tensor(dtype: DType | None, sizes: list[int], text: str = '"text"') -> str:
    name = type_name(dtype)
    if name == "string":
        return f"tf.constant({_nested(text, sizes)})"
    return f"tf.zeros({sizes})" if name == "float32" else f"tf.zeros({sizes}, tf.{name})"


def array(dtype: DType | None, sizes: list[int], text: str = '"text"') -> str:
    """What a session is fed, which converts it to the input's type."""
    return _nested(text, sizes) if type_name(dtype) == "string" else f"np.zeros({sizes})"


def _nested(element: str, sizes: list[int]) -> str:
    for size in reversed(sizes):
        element = f"[{element}]" if size == 1 else f"[{element}] * {size}"
    return element


def encoded(encoding: Encoding, variable: str) -> Iterator[str]:
    """Lines that leave such a string in `variable`."""
    if encoding.name != decoders.EXAMPLE:
        yield f"{variable} = {_ENCODED[encoding.name]}"
        return
    yield "example = tf.train.Example()"
    for key, dtype, size, *_ in encoding.features:
        if is_private_name(key):
            raise NoCodeError
        field, value = _FEATURE_LISTS.get(dtype, ("bytes_list", 'b"text"'))
        values = _nested(value, [size])
        yield f"example.features.feature[{quoted(key)}].{field}.value[:] = {values}"
    yield f"{variable} = example.SerializeToString()"
