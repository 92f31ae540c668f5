"""Parses text that has one field to a line, as TensorFlow writes it, several times faster.

Most lines of such a file repeat, so protobuf parses each distinct one only once.
"""

import re
from functools import lru_cache
from typing import Any

from google.protobuf.message import DecodeError

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.text import MAX_NESTING, parse_text
from sphinxext.tfops.proto.wire import LENGTH_DELIMITED, encode_varint

_ONE_FIELD = re.compile(
    r'(?P<name>\w+)(?: \{|: (?:[-+.\w]+|"(?P<plain>[^"\\\0]+)"|"[^"\\]*+(?:\\.[^"\\]*+)*+"))',
    re.ASCII,
)
_PACKAGE = "tensorflow."


class _OtherLayoutError(Exception):
    pass


def parse_lines(text: str, message_name: str) -> Any:
    """Like `parse_text`, to which it leaves any other layout, and every error."""
    message = new_message(message_name)
    try:
        message.ParseFromString(_encode(text, message.DESCRIPTOR))
    except (InputError, DecodeError, UnicodeError, _OtherLayoutError):
        return parse_text(text, message_name)
    return message


def _encode(text: str, descriptor: Any) -> bytes:
    encoded = bytearray()
    # The single-valued fields of the open message that are already set.
    taken: set[str] = set()
    outer: list[tuple[Any, bytearray, set[str]]] = []
    for line in map(str.strip, text.split("\n")):
        if line == "}" and outer:
            inner = encoded
            descriptor, encoded, taken = outer.pop()
            encoded += encode_varint(len(inner)) + inner
        elif line and line[0] != "#":
            slot, data, opened = _encode_line(line, descriptor)
            if slot in taken or len(outer) >= MAX_NESTING:
                raise _OtherLayoutError
            if slot:
                taken.add(slot)
            encoded += data
            if opened:
                outer.append((descriptor, encoded, taken))
                descriptor, encoded, taken = opened, bytearray(), set()
    if outer:
        raise _OtherLayoutError
    return bytes(encoded)


@lru_cache(maxsize=4096)
def _encode_line(line: str, descriptor: Any) -> tuple[str, bytes, Any]:
    """The field or oneof that a line fills unless it repeats, its bytes, and the type it opens."""
    match = _ONE_FIELD.fullmatch(line)
    field = match and descriptor.fields_by_name.get(match["name"])
    if not match or not field or not descriptor.full_name.startswith(_PACKAGE):
        raise _OtherLayoutError
    slot, tag = _layout(field)
    if line.endswith("{") != bool(field.message_type):
        raise _OtherLayoutError
    if field.message_type:
        return slot, tag, field.message_type
    if match["plain"] and field.type in (field.TYPE_STRING, field.TYPE_BYTES):
        string = match["plain"].encode(errors="surrogateescape")
        return slot, tag + encode_varint(len(string)) + string, None
    message = parse_text(line, descriptor.full_name.removeprefix(_PACKAGE))
    return slot, message.SerializeToString(), None


@lru_cache(maxsize=4096)
def _layout(field: Any) -> tuple[str, bytes]:
    # Protobuf 7 replaced `label` with `is_repeated`.
    repeats = (
        field.is_repeated if hasattr(field, "is_repeated") else field.label == field.LABEL_REPEATED
    )
    slot = "" if repeats else (field.containing_oneof or field).name
    return slot, encode_varint(field.number << 3 | LENGTH_DELIMITED)
