"""Parses protobuf's text format, with errors that name the line."""

import re
from typing import Any

from google.protobuf import text_format

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message

#: Protobuf's own limit for binary messages.
MAX_NESTING = 100


def parse_text(text: str, message_name: str) -> Any:
    """`text` as a ``tensorflow.<message_name>``. Raises InputError."""
    message = new_message(message_name)
    # Protobuf takes quadratic time over a run of backslashes.
    text = text.replace("\\\\", "\\134")
    try:
        text_format.Parse(text, message, descriptor_pool=message.DESCRIPTOR.file.pool)
    except text_format.ParseError as error:
        # The library's message starts with the position and may quote a whole, long line.
        reason = re.sub(r"^\d+:\d+ : ('.*': )?", "", str(error), count=1, flags=re.DOTALL)
        reason = reason[:200].rstrip(".")
        raise InputError(f"not a valid text {message_name}: {reason}", error.GetLine()) from None
    except RecursionError:
        raise InputError(f"messages nest more than {MAX_NESTING} deep") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"not a valid text {message_name}: {str(error)[:200]}") from None
    return message
