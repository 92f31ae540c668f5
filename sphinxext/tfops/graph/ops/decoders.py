"""The ops that expect a string in a certain encoding, and the features that they ask of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import DType, Element, Shape, Value, text_of

EXAMPLE, JPEG, PNG, WAV = "tf.train.Example", "JPEG", "PNG", "WAV"
ENCODINGS = {
    **dict.fromkeys(("ParseExample", "ParseExampleV2", "ParseSingleExample"), EXAMPLE),
    **dict.fromkeys(("DecodeJpeg", "DecodeAndCropJpeg", "DecodeImage"), JPEG),
    "DecodePng": PNG,
    "DecodeWav": WAV,
}


class Feature(NamedTuple):
    key: str
    dtype: DType
    #: How many values to give it.
    size: int


def features_of(parser: Wired, constant: Callable[[int], Sequence[Element]]) -> Iterator[Feature]:
    """The dense and sparse ones. `constant` gives the values of an input, by its position."""

    def keys(name: str) -> list[str]:
        slots = parser.slots(parser.op.inputs, len(parser.inputs)) if parser.op else ()
        fed = [
            key
            for arg, start, length in slots
            if arg.name == name
            for position in range(start, start + (length or 0))
            for key in constant(position)
        ]
        return [text_of(key) for key in fed or listed(name) if isinstance(key, bytes)]

    def listed(name: str) -> Sequence[Value]:
        value = parser.attr(name)
        return value if isinstance(value, tuple) else ()

    dense = zip(keys("dense_keys"), listed("Tdense"), listed("dense_shapes"), strict=False)
    for key, dtype, shape in dense:
        if isinstance(dtype, DType) and isinstance(shape, Shape):
            yield Feature(key, dtype, Shape(tuple(map(abs, shape.dims or ()))).size or 0)
    for key, dtype in zip(keys("sparse_keys"), listed("sparse_types"), strict=False):
        if isinstance(dtype, DType):
            yield Feature(key, dtype, 1)
