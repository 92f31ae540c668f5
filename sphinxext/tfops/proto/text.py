"""Parses protobuf's text format, with errors that name the line."""

import re
from typing import Any

from google.protobuf import text_format

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.utf8 import NOT_UTF8, STRAY_BYTE

#: Protobuf's own limit for binary messages.
MAX_NESTING = 100

_BEFORE_COMMENT = re.compile(r"""^(?:[^#"']|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)*+""")


def parse_text(text: str, message_name: str) -> Any:
    """`text` as a ``tensorflow.<message_name>``. Raises InputError."""
    message = new_message(message_name)
    # Protobuf takes quadratic time over a run of backslashes.
    escaped = text.replace("\\\\", "\\134")
    # A field of bytes may hold raw ones. Any other field refuses them, escaped or not.
    escaped = STRAY_BYTE.sub(lambda stray: f"\\{ord(stray[0]) & 0xFF:03o}", escaped)
    try:
        text_format.Parse(escaped, message, descriptor_pool=message.DESCRIPTOR.file.pool)
    except text_format.ParseError as error:
        # The library's message starts with the position and may quote a whole, long line.
        reason = re.sub(r"^\d+:\d+ : ('.*': )?", "", str(error), count=1, flags=re.DOTALL)
        if line := _line_of_stray_byte(text, reason, error.GetLine() or 0):
            raise InputError(NOT_UTF8, line) from None
        reason = reason[:200].rstrip(".")
        raise InputError(f"not a valid text {message_name}: {reason}", error.GetLine()) from None
    except RecursionError:
        raise InputError(f"messages nest more than {MAX_NESTING} deep") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"not a valid text {message_name}: {str(error)[:200]}") from None
    return message


def _line_of_stray_byte(text: str, reason: str, error_line: int) -> int | None:
    """The line of a byte that is not UTF-8, if that is what stopped the parser."""
    lines = text.split("\n", error_line)[:error_line]
    # The parser decodes a string once it has moved on to the next token.
    first = 1 if "codec can't decode" in reason else max(error_line, 1)
    for number in range(len(lines), first - 1, -1):
        if STRAY_BYTE.search(_BEFORE_COMMENT.findall(lines[number - 1])[0]):
            return number
    return None
