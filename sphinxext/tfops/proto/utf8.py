"""Text files, in which a byte that is not UTF-8 is an error only where it would be shown.

Decoding keeps such a byte as a lone surrogate, which a reader then passes over in a comment
and refuses elsewhere.
"""

import re
from pathlib import Path

from sphinxext.tfops.errors import InputError

STRAY_BYTE = re.compile("[\udc80-\udcff]")
NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8"


def file_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")


def require_utf8(text: str, first_line: int = 1) -> str:
    """`text` itself, or an InputError at the line of its first stray byte."""
    if stray := STRAY_BYTE.search(text):
        raise InputError(NOT_UTF8, first_line + text.count("\n", 0, stray.start()))
    return text
