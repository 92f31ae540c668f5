"""AttrValue messages as plain values."""

from functools import lru_cache
from typing import Any

from sphinxext.tfops.proto.schema import dtype_of, new_message
from sphinxext.tfops.proto.tensors import shape_from_proto, tensor_from_proto
from sphinxext.tfops.values import AttrRef, Blob, Func, Value

#: A longer string attribute is a payload, not something to read.
MAX_STRING_BYTES = 512
_SHORT_VALUE_BYTES = 256


def attrs_from_proto(attrs: Any) -> dict[str, Value]:
    """A map of attributes, sorted by name: protobuf's own order changes from run to run."""
    return {name: value_from_proto(attrs[name]) for name in sorted(attrs)}


def _func(proto: Any) -> Func:
    return Func(proto.name, tuple(attrs_from_proto(proto.attr).items()))


def _list(items: Any) -> Value:
    return (
        *items.i,
        *items.s,
        *items.f,
        *items.b,
        *map(dtype_of, items.type),
        *map(shape_from_proto, items.shape),
        *map(tensor_from_proto, items.tensor),
        *map(_func, items.func),
    )


@lru_cache(maxsize=1024)
def _short_value(data: bytes) -> Value:
    """Most nodes state the same few shapes, strides and small constants."""
    return _list_or_tensor(new_message("AttrValue").FromString(data))


def _list_or_tensor(proto: Any) -> Value:
    return _list(proto.list) if proto.HasField("list") else tensor_from_proto(proto.tensor)


def value_from_proto(proto: Any) -> Value:
    match proto.WhichOneof("value"):
        case "type":
            return dtype_of(proto.type)
        case "list" | "tensor":
            data = proto.SerializeToString()
            return _short_value(data) if len(data) <= _SHORT_VALUE_BYTES else _list_or_tensor(proto)
        case "s":
            size = len(proto.s) + sum(proto.omitted_bytes)
            return Blob(size) if size > MAX_STRING_BYTES else bytes(proto.s)
        case "i":
            return int(proto.i)
        case "f":
            return float(proto.f)
        case "b":
            return bool(proto.b)
        case "shape":
            return shape_from_proto(proto.shape)
        case "func":
            return _func(proto.func)
        case "placeholder":
            return AttrRef(proto.placeholder)
    return None
