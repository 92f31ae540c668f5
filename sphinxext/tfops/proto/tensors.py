"""Decodes the first elements of a TensorProto, the way TensorFlow's runtime reads them."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import dtype_of
from sphinxext.tfops.values import Element, Shape, Tensor

HEAD_ELEMENTS = 32
#: More of strings, which may be the labels of classes.
HEAD_STRINGS = 5000
#: TensorFlow stops at 254. Multiplying out many more sizes would take quadratic time.
MAX_RANK = 1000


def _small_float(exponent: int, mantissa: int, bias: int, special: str, bits: int) -> float:
    """Decodes a float of 8 bits or fewer. `special` says how the format spells NaN."""
    width = exponent + mantissa
    sign = -1.0 if bits >> width & 1 else 1.0
    magnitude = bits & (1 << width) - 1
    power, fraction = divmod(magnitude, 1 << mantissa)
    if special == "ieee" and power == (1 << exponent) - 1:
        return math.nan if fraction else sign * math.inf
    if special == "all ones" and magnitude == (1 << width) - 1:
        return math.nan
    if special == "negative zero" and sign < 0 and not magnitude:
        return math.nan
    if power:
        fraction += 1 << mantissa
    return sign * math.ldexp(fraction, max(power, 1) - bias - mantissa)


def _wrap(width: int, signed: bool, number: int) -> int:
    number &= (1 << width) - 1
    return number - (1 << width) if signed and number >> width - 1 else number


def _half(bits: int) -> float:
    return float(struct.unpack("<e", struct.pack("<H", bits & 0xFFFF))[0])


def _bfloat16(bits: int) -> float:
    return float(struct.unpack("<f", struct.pack("<I", (bits & 0xFFFF) << 16))[0])


class _Encoding(NamedTuple):
    field: str
    #: The struct code of one number in ``tensor_content``.
    code: str
    convert: Callable[[Any], Element]
    numbers_per_element: int = 1


def _integer(code: str, width: int, field: str = "int_val") -> _Encoding:
    return _Encoding(field, code, partial(_wrap, width, code.islower()))


def _float8(exponent: int, mantissa: int, bias: int, special: str) -> _Encoding:
    return _Encoding("float8_val", "B", partial(_small_float, exponent, mantissa, bias, special))


_ENCODINGS = {
    "float32": _Encoding("float_val", "f", float),
    "float64": _Encoding("double_val", "d", float),
    "float16": _Encoding("half_val", "H", _half),
    "bfloat16": _Encoding("half_val", "H", _bfloat16),
    "complex64": _Encoding("scomplex_val", "f", float, 2),
    "complex128": _Encoding("dcomplex_val", "d", float, 2),
    "bool": _Encoding("bool_val", "?", bool),
    "int2": _integer("b", 2),
    "uint2": _integer("B", 2),
    "int4": _integer("b", 4),
    "uint4": _integer("B", 4),
    "int8": _integer("b", 8),
    "uint8": _integer("B", 8),
    "int16": _integer("h", 16),
    "uint16": _integer("H", 16),
    "int32": _integer("i", 32),
    "uint32": _integer("I", 32, "uint32_val"),
    "int64": _integer("q", 64, "int64_val"),
    "uint64": _integer("Q", 64, "uint64_val"),
    "float8_e5m2": _float8(5, 2, 15, "ieee"),
    "float8_e4m3fn": _float8(4, 3, 7, "all ones"),
    "float8_e4m3fnuz": _float8(4, 3, 8, "negative zero"),
    "float8_e4m3b11fnuz": _float8(4, 3, 11, "negative zero"),
    "float8_e5m2fnuz": _float8(5, 2, 16, "negative zero"),
    "float4_e2m1fn": _float8(2, 1, 1, "none"),
}


def _encoding(dtype: str) -> _Encoding | None:
    # A quantized integer is stored like the plain one.
    return _ENCODINGS.get(dtype.removeprefix("q"))


def element_bytes(dtype: str) -> int | None:
    """The size of one element; None for strings, resources and variants."""
    encoding = _encoding(dtype)
    if encoding is None:
        return None
    return struct.calcsize(f"<{encoding.code}") * encoding.numbers_per_element


def shape_from_proto(proto: Any) -> Shape:
    if proto.unknown_rank:
        return Shape(None)
    if len(proto.dim) > MAX_RANK:
        raise InputError(f"a shape has {len(proto.dim):,} axes; the limit is {MAX_RANK:,}")
    return Shape(tuple([dim.size for dim in proto.dim]))


def tensor_from_proto(proto: Any) -> Tensor:
    dtype = dtype_of(proto.dtype)
    shape = shape_from_proto(proto.tensor_shape)
    wanted = min(shape.size or 0, HEAD_STRINGS if dtype == "string" else HEAD_ELEMENTS)
    content: bytes = proto.tensor_content
    encoding = _encoding(dtype)
    is_unmeasured = proto.omitted_bytes == [0]
    if content:
        stored = 0 if is_unmeasured else len(content) + sum(proto.omitted_bytes)
        if dtype == "string":
            return Tensor(dtype, shape, _strings(content, shape.size or 0)[:wanted], False, stored)
        return Tensor(dtype, shape, _unpack(content, encoding, wanted), False, stored)

    if is_unmeasured:  # The values are in another file.
        return Tensor(dtype, shape, ())

    given: list[Element]
    if dtype == "string":
        given = list(proto.string_val[:HEAD_STRINGS]) or [b""]
    elif encoding:
        numbers = getattr(proto, encoding.field)[: HEAD_ELEMENTS * encoding.numbers_per_element]
        given = _elements(numbers, encoding) or _elements([0] * 2, encoding)[:1]
    else:
        return Tensor(dtype, shape, ())
    head = given[:wanted] + given[-1:] * (wanted - len(given))
    # Of a text file's strings, those that were dropped are not measured.
    is_measured = proto.string_val and (proto.omitted_bytes or len(proto.string_val) == shape.size)
    strings = sum(map(len, proto.string_val)) + sum(proto.omitted_bytes) if is_measured else 0
    return Tensor(dtype, shape, tuple(head), len(given) == 1, 0, strings)


def _elements(numbers: Sequence[Any], encoding: _Encoding) -> list[Element]:
    if encoding.numbers_per_element == 2:
        return [complex(*pair) for pair in zip(numbers[::2], numbers[1::2], strict=False)]
    return [encoding.convert(number) for number in numbers]


def _unpack(content: bytes, encoding: _Encoding | None, wanted: int) -> tuple[Element, ...]:
    if encoding is None:
        return ()
    available = len(content) // struct.calcsize(f"<{encoding.code}")
    count = min(wanted * encoding.numbers_per_element, available)
    return tuple(_elements(struct.unpack_from(f"<{count}{encoding.code}", content), encoding))


def _strings(content: bytes, count: int) -> tuple[bytes, ...]:
    """Reads `count` lengths as varints, then as many of the strings as `content` still holds."""
    lengths: list[int] = []
    position = length = shift = 0
    while len(lengths) < count:
        if position == len(content) or shift > 63:
            return ()
        length |= (content[position] & 0x7F) << shift
        shift += 7
        if content[position] < 0x80:
            lengths.append(length)
            length = shift = 0
        position += 1
    strings = []
    for length in lengths:
        if position + length > len(content):
            break
        strings.append(content[position : position + length])
        position += length
    return tuple(strings)
