"""Parses the text that protobuf itself writes, with one field on each line, several times faster.

A registry repeats a few thousand distinct lines, so each of them is parsed only once.
"""

from functools import lru_cache
from typing import Any

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.text import MAX_NESTING, parse_text


def parse_lines(text: str, message_name: str) -> Any:
    """Like `parse_text`, to which it leaves any other layout, and every error."""
    message = new_message(message_name)
    try:
        if _merge_lines(text, message):
            return message
    except (InputError, KeyError, AttributeError):
        pass
    return parse_text(text, message_name)


def _merge_lines(text: str, root: Any) -> bool:
    stack = [root]
    for line in map(str.strip, text.split("\n")):
        message = stack[-1]
        if line == "}" and len(stack) > 1:
            stack.pop()
        elif line.endswith("{") and line[0] != "#" and len(stack) < MAX_NESTING:
            field = getattr(message, line[:-1].rstrip())
            if hasattr(field, "add"):
                stack.append(field.add())
            else:
                field.SetInParent()
                stack.append(field)
        elif line:
            message.MergeFromString(_encode(line, message.DESCRIPTOR.full_name))
    return len(stack) == 1


@lru_cache(maxsize=1024)
def _encode(line: str, full_name: str) -> bytes:
    return bytes(parse_text(line, full_name.removeprefix("tensorflow.")).SerializeToString())
