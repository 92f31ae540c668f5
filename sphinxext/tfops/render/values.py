"""Attribute values and tensors as short text."""

import json
import math
import struct
from collections.abc import Iterable
from functools import lru_cache

from sphinxext.tfops.proto.attrs import MAX_STRING_BYTES
from sphinxext.tfops.values import (
    AttrRef,
    Blob,
    DType,
    Element,
    Func,
    Shape,
    Tensor,
    Value,
    byte_size,
    clipped,
    counted,
)

MAX_LIST_ITEMS = 24
# A short tensor is shown whole, since it is often a shape or a padding.
_WHOLE_TENSOR, _TENSOR_START = 8, 4
_MAX_STRING_LENGTH = 120


@lru_cache(maxsize=1024)
def type_text(dtype: DType | None, shape: Shape | None) -> str:
    """``float32[?,224,224,3]``. A scalar has ``[]``, and a tensor of unknown rank ``[…]``."""
    if dtype == "resource" or not (dtype or shape):
        return dtype or ""
    return f"{dtype or ''}{clipped(str(shape or Shape(None)), 100)}"


def _number(number: float, is_double: bool) -> str:
    """The fewest digits that give the same float32 back."""
    if is_double or not math.isfinite(number):
        return repr(number)
    for digits in (6, 7, 8):
        short = float(f"{number:.{digits}g}")
        if abs(short) < 3.4e38 and struct.unpack("f", struct.pack("f", short))[0] == number:
            return repr(short)
    return repr(float(f"{number:.9g}"))


def _element(element: Element, is_double: bool = False) -> str:
    match element:
        case bool():
            return str(element).lower()
        case float():
            return _number(element, is_double)
        case complex():
            imaginary = _number(element.imag, is_double)
            sign = "" if imaginary.startswith("-") else "+"
            return f"{_number(element.real, is_double)}{sign}{imaginary}j"
        case bytes():
            return _string(element)
    return str(element)


def _string(data: bytes) -> str:
    # Of a long string the readers may have kept only the start, so its end and size are unknown.
    text = data.decode(errors="replace")
    start = text[:_MAX_STRING_LENGTH]
    if "\ufffd" in start or "\0" in start:
        is_long = len(data) > MAX_STRING_BYTES
        return f"<{'over ' if is_long else ''}{byte_size(min(len(data), MAX_STRING_BYTES))}>"
    return json.dumps(text if start == text else f"{start}…", ensure_ascii=False)


def _list(items: Iterable[str], left: str = "") -> str:
    return f"[{', '.join([*items, left] if left else items)}]"


def is_shown_whole(tensor: Tensor) -> bool:
    """Whether `tensor_values` leaves none of its values out."""
    return tensor.uniform or _is_short(tensor)


def _is_short(tensor: Tensor) -> bool:
    return len(tensor.head[:_WHOLE_TENSOR]) == tensor.shape.size


def tensor_values(tensor: Tensor, strings: bool) -> str:
    """At most a few values; nothing if there are none to show."""
    if tensor.shape.size == 0:
        return "[]"
    if not tensor.head or (tensor.dtype == "string" and not strings):
        return ""
    is_double = tensor.dtype in ("float64", "complex128")
    is_whole = _is_short(tensor)
    shown = tensor.head[: _WHOLE_TENSOR if is_whole else _TENSOR_START]
    texts = [_element(element, is_double) for element in shown]
    dims = tensor.shape.dims or ()
    if not dims:
        return texts[0]
    if not is_whole:
        return f"all {texts[0]}" if tensor.uniform else _list(texts, "…")
    for size in reversed(dims[1:] if len(dims) <= _WHOLE_TENSOR else ()):
        texts = [_list(texts[start : start + size]) for start in range(0, len(texts), size)]
    return _list(texts)


def value_count(shape: Shape | None) -> str:
    size = shape.size if shape else None
    if size is None or size >= 1 << 64:
        return ""
    return counted(size, "value")


def value_text(value: Value, strings: bool = False) -> str:
    match value:
        case None:
            return "(no value)"
        case DType():
            return value
        case tuple():
            left = len(value) - MAX_LIST_ITEMS
            items = (value_text(item, strings) for item in value[:MAX_LIST_ITEMS])
            return _list(items, f"… {left:,} more" if left > 0 else "")
        case Shape():
            return "unknown rank" if value.dims is None else clipped(str(value), 100)
        case Tensor():
            return f"{type_text(value.dtype, value.shape)} {tensor_values(value, strings)}".rstrip()
        case Blob():
            return f"<{byte_size(value.size)}>"
        case Func():
            return clipped(value.name) or "(no function)"
        case AttrRef():
            return f"${clipped(value.name)}"
    return _element(value)
