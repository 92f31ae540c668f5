"""Parses the text that protobuf itself writes, with one field on each line, several times faster.

A registry repeats a few thousand distinct lines, so each of them is parsed only once.
"""

import re
from functools import lru_cache
from typing import Any

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.text import MAX_NESTING, parse_text

_ONE_FIELD = re.compile(r"""(\w++)\s*+(?:{|:\s*+(?:[-+.\w]++|"(?:[^"\\]++|\\.)*+"))""")


class _OtherLayoutError(Exception):
    pass


def parse_lines(text: str, message_name: str) -> Any:
    """Like `parse_text`, to which it leaves any other layout, and every error."""
    message = new_message(message_name)
    try:
        if _merge_lines(text, message):
            return message
    except (InputError, _OtherLayoutError):
        pass
    return parse_text(text, message_name)


def _merge_lines(text: str, root: Any) -> bool:
    # Each open message, with its single-valued fields that are already set.
    stack: list[tuple[Any, set[str]]] = [(root, set())]
    for line in map(str.strip, text.split("\n")):
        if line == "}" and len(stack) > 1:
            stack.pop()
        elif line and line[0] != "#":
            message, taken = stack[-1]
            name, slot, encoded = _parse_line(line, message.DESCRIPTOR.full_name)
            if slot in taken or len(stack) >= MAX_NESTING:
                return False
            if slot:
                taken.add(slot)
            message.MergeFromString(encoded)
            if line.endswith("{"):
                opened = getattr(message, name)
                stack.append((opened if slot else opened[-1], set()))
    return len(stack) == 1


@lru_cache(maxsize=1024)
def _parse_line(line: str, full_name: str) -> tuple[str, str, bytes]:
    """The line's field, the field or oneof that it fills unless it repeats, and its bytes."""
    match = _ONE_FIELD.fullmatch(line)
    if match is None:
        raise _OtherLayoutError
    name = match[1]
    message = parse_text(line + "}" * line.endswith("{"), full_name.removeprefix("tensorflow."))
    field = message.DESCRIPTOR.fields_by_name[name]
    if field.message_type and field.message_type.GetOptions().map_entry:
        raise _OtherLayoutError
    repeats = hasattr(getattr(message, name), "extend")
    slot = "" if repeats else (field.containing_oneof or field).name
    return name, slot, message.SerializeToString()
