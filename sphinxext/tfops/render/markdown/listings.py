"""Code blocks and their languages."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from textwrap import dedent
from typing import NamedTuple

from sphinxext.tfops.render.content import Code, Content

_DOCTEST = re.compile(r"(?: *+(?:#.*+)?\n)*+ *+>>>")
_PYTHON = re.compile(
    r"^ *+(?:import \w|from [\w.]++ import |def \w++\(|with tf\.|(?:\w++ = )?(?:tf|np)\.[\w.]++\()",
    re.MULTILINE,
)


class Listing(NamedTuple):
    """Unfenced code, still indented, which may go on after a blank line."""

    text: str


def with_listings_joined(blocks: Iterable[Content | Listing]) -> list[Content]:
    """Makes one code block of each run of listings."""
    content: list[Content] = []
    for _, run in groupby(blocks, type):
        texts = []
        for block in run:
            if isinstance(block, Listing):
                texts.append(block.text)
            else:
                content.append(block)
        if texts:
            content += code_blocks("\n\n".join(texts))
    return content


def code_blocks(text: str, label: str = "") -> list[Code]:
    """Nothing, if the text is blank."""
    text = dedent(text).lstrip("\n").rstrip()
    return [Code(text, _language(text, label.lower().partition(" ")[0]))] if text else []


def _language(text: str, label: str) -> str:
    if _DOCTEST.match(text):
        return "pycon"
    if label and label in _lexer_names():
        return label
    return "python" if _PYTHON.search(text) else "text"


@cache
def _lexer_names() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(name for _, names, _, _ in get_all_lexers(plugins=False) for name in names)
