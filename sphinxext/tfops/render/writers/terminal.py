"""Content as plain text: no colour and no control characters, so that it is safe to pipe."""

import textwrap
from collections.abc import Iterable, Iterator

from sphinxext.tfops.render.content import (
    Box,
    Code,
    Content,
    Fold,
    Formula,
    Heading,
    Item,
    Items,
    Line,
    Quote,
    Table,
    Tree,
    plain_text,
    rows_within,
)
from sphinxext.tfops.render.escaping import visible, visible_lines
from sphinxext.tfops.render.writers.aligned import aligned_rows

_PROSE_WIDTH = 96
_LABEL_WIDTH = 12


def terminal_text(contents: Iterable[Content]) -> str:
    lines = [line.rstrip() for line in _lines(contents)]
    kept = (line for line, before in zip(lines, ["", *lines], strict=False) if line or before)
    return "\n".join(kept).rstrip() + "\n"


def _indented(lines: Iterable[str], first: str = "  ") -> Iterator[str]:
    for index, line in enumerate(lines):
        yield (" " * len(first) if index else first) + line


def _lines(contents: Iterable[Content], is_compact: bool = False) -> Iterator[str]:
    gap = [] if is_compact else [""]
    for content in contents:
        match content:
            case Line(label=None):
                text = visible(plain_text(content.content))
                yield from [*gap, *textwrap.wrap(text, _PROSE_WIDTH, break_long_words=False), *gap]
            case Line(label=label) if label is not None:
                name = visible(plain_text([label]))
                yield f"  {name:<{_LABEL_WIDTH}} {visible(plain_text(content.content))}"
            case Item(is_tabular=True):
                yield from ["", visible(plain_text(content.head.content))]
                yield from _lines(content.children, True)
            case Item():
                yield from _lines([content.head], True)
                yield from _indented(_lines(content.children, True), "    ")
            case Box():
                yield from _lines(content.children, is_compact)
            case Fold(is_digest=True):
                yield f"  {visible(plain_text(content.summary))}"
            case Fold(is_overflow=True):
                yield from _lines(content.children, is_compact)
            case Fold():
                yield from ["", visible(plain_text(content.summary))]
                yield from _indented(_lines(content.children, is_compact))
            case Heading():
                yield from ["", content.text.upper()]
            case Items():
                for index, item in enumerate(content.items, content.start or 0):
                    marker = "- " if content.start is None else f"{index}. "
                    yield from _indented(_lines(item, True), marker)
            case Quote():
                yield from _indented(_lines(content.children, is_compact))
            case Code(text=text) | Formula(latex=text):
                yield from [*gap, *_indented(visible_lines(text).splitlines(), "    "), *gap]
            case Table():
                for cells in (content.head, *(row.cells for row in content.rows)):
                    yield " | ".join(visible(plain_text(cell)) for cell in cells)
            case Tree():
                yield ""
                for lines, notes in aligned_rows(content):
                    yield from _indented([*lines, *_indented(_lines(notes, True), "    ")])
                yield ""
                for row in rows_within(content.rows) if content.prints_details else ():
                    if row.details:
                        yield from ["", visible(plain_text(row.cells[0]))]
                        yield from _indented(_lines(row.details, True))
