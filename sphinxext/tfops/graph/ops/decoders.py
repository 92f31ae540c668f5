"""The ops that expect a string in a certain encoding, and the features that they ask of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import DType, Shape, Tensor, Value, text_of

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
    #: It takes any multiple of that many.
    is_list: bool = False
    is_required: bool = False


def features_of(parser: Wired, constant: Callable[[int], Tensor | None]) -> Iterator[Feature]:
    """`constant` gives an input that is one, by its position."""
    slots = parser.slots(parser.op.inputs, len(parser.inputs)) if parser.op else ()

    def given(name: str) -> list[Tensor | None]:
        runs = (
            range(start, start + (length or 0)) for arg, start, length in slots if arg.name == name
        )
        return [constant(position) for run in runs for position in run]

    def keys(name: str) -> list[str]:
        fed = [key for tensor in given(name) if tensor for key in tensor.head]
        return [text_of(key) for key in fed or listed(name) if isinstance(key, bytes)]

    def listed(name: str) -> Sequence[Value]:
        value = parser.attr(name)
        return value if isinstance(value, tuple) else ()

    dense = keys("dense_keys"), listed("Tdense"), listed("dense_shapes"), given("dense_defaults")
    for key, dtype, shape, default in zip(*dense, strict=False):
        if isinstance(dtype, DType) and isinstance(shape, Shape):
            dims = shape.dims or ()
            size, is_list = Shape(tuple(map(abs, dims))).size or 0, -1 in dims
            is_required = not is_list and default is not None and default.shape.size == 0
            yield Feature(key, dtype, size, is_list, is_required)
    for names, types in (("sparse_keys", "sparse_types"), ("ragged_keys", "ragged_value_types")):
        for key, dtype in zip(keys(names), listed(types), strict=False):
            if isinstance(dtype, DType):
                yield Feature(key, dtype, 1, is_list=True)
