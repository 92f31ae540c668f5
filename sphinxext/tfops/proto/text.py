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

#: Protobuf quotes the line and the value, which may be private, so we say the cause ourselves.
_CAUSES = {
    "String missing ending quote": "a string lacks its closing quote",
    "Expected string but found": "expected a string in quotes",
    "Couldn't parse string": "a string holds a wrong escape, or bytes that are not UTF-8",
    "Couldn't parse integer": "expected an integer",
    "Couldn't parse float": "expected a number",
    "Invalid octal float": "expected a number with no leading zero",
    "out of range": "a number is out of range",
    "Expected identifier": "expected a field's name",
}
#: These name only parts of the schema, and a misspelt field or enum value.
_HARMLESS = re.compile(
    r"""(Message\ type\ "[\w.]+"\ (has\ no\ field\ named\ "\w+"|should\ not\ have\ multiple\ .*)
    | Field\ "\w+"\ is\ specified\ along\ with\ .*
    | Enum\ type\ "[\w.]+"\ has\ no\ value\ (named|with\ number)\ -?\w+
    | Expected\ ("\W"|"true"\ or\ "false")
    )\.""",
    re.VERBOSE,
)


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
        cause = _cause(reason, str(error))
        raise InputError(f"not a valid text {message_name}: {cause}", error.GetLine()) from None
    except RecursionError:
        raise InputError(f"messages nest more than {MAX_NESTING} deep") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"not a valid text {message_name}: {_cause('', str(error))}") from None
    return message


def _cause(reason: str, whole_message: str) -> str:
    if _HARMLESS.fullmatch(reason):
        return reason[:200].rstrip(".")
    known = (cause for words, cause in _CAUSES.items() if words in whole_message)
    return next(known, "a value or sign that doesn't belong here")


def _line_of_stray_byte(text: str, reason: str, error_line: int) -> int | None:
    """The line of a byte that is not UTF-8, if that is what stopped the parser."""
    lines = text.split("\n", error_line)[:error_line]
    # The parser decodes a string once it has moved on to the next token.
    first = 1 if "codec can't decode" in reason else max(error_line, 1)
    for number in range(len(lines), first - 1, -1):
        if STRAY_BYTE.search(_BEFORE_COMMENT.findall(lines[number - 1])[0]):
            return number
    return None
