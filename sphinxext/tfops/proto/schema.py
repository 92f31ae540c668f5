"""TensorFlow's message types, in a pool of our own so that importing TensorFlow can't clash.

The schema has one addition: ``omitted_bytes`` on tensors and attribute values, where the
readers record how much of a large payload they passed over. A lone 0 there means an
unknown amount.
"""

from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from sphinxext.tfops.values import DType

SCHEMA_FILE = Path(__file__).parent.parent / "data" / "schema.binpb"
OMITTED_BYTES_FIELD = 9001

_PYTHON_NAMES = {"float": "float32", "double": "float64", "half": "float16"}


@cache
def _pool() -> descriptor_pool.DescriptorPool:
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(SCHEMA_FILE.read_bytes()).file:
        pool.Add(file)
    return pool


def new_message(name: str) -> Any:
    """An empty message of the type ``tensorflow.<name>``."""
    return _message_class(name)()


@cache
def _message_class(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"tensorflow.{name}"))


@cache
def dtypes_by_number() -> dict[int, DType]:
    dtypes = {}
    for value in _pool().FindEnumTypeByName("tensorflow.DataType").values:
        base, ref, _ = value.name.removeprefix("DT_").lower().partition("_ref")
        dtypes[value.number] = DType(_PYTHON_NAMES.get(base, base) + ref)
    return dtypes


def dtype_of(number: int) -> DType:
    return dtypes_by_number().get(number) or DType(f"dtype{number}")
