"""Collects the descriptors of the messages that the extension reads."""

from typing import Any

from google.protobuf import descriptor_pb2
from tensorflow.core.framework import api_def_pb2
from tensorflow.core.protobuf import config_pb2, saved_model_pb2, tensor_bundle_pb2
from tensorflow.core.util import event_pb2

from sphinxext.tfops.proto.schema import OMITTED_BYTES_FIELD

_Field = descriptor_pb2.FieldDescriptorProto


def wire_schema() -> bytes:
    """A FileDescriptorSet in which each file follows the files that it imports."""
    files: dict[str, descriptor_pb2.FileDescriptorProto] = {}

    def add(descriptor: Any) -> None:
        if descriptor.name in files:
            return
        for dependency in descriptor.dependencies:
            add(dependency)
        file = descriptor_pb2.FileDescriptorProto.FromString(descriptor.serialized_pb)
        file.ClearField("options")
        for message in file.message_type:
            if message.name in ("TensorProto", "AttrValue"):
                _add_omitted_bytes(message)
            if message.name == "AttrValue":
                _add_omitted_bytes(next(m for m in message.nested_type if m.name == "ListValue"))
        files[descriptor.name] = file

    for module in (saved_model_pb2, api_def_pb2, event_pb2, config_pb2, tensor_bundle_pb2):
        add(module.DESCRIPTOR)
    file_set = descriptor_pb2.FileDescriptorSet(file=files.values())
    return file_set.SerializeToString(deterministic=True)


def _add_omitted_bytes(message: descriptor_pb2.DescriptorProto) -> None:
    message.field.add(
        name="omitted_bytes",
        number=OMITTED_BYTES_FIELD,
        type=_Field.TYPE_UINT64,
        label=_Field.LABEL_REPEATED,
    )
