"""A table whose rows hold rows, as lines of fixed-width text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from sphinxext.tfops.render.content import Column, Content, Inline, Tree, plain_text
from sphinxext.tfops.render.escaping import visible

#: Past this, one long cell would push every row's numbers off the screen.
_MAX_COLUMN_WIDTH = 32


def aligned_rows(tree: Tree) -> Iterator[tuple[list[str], Sequence[Content]]]:
    """The lines of each row, with its notes. The titles come first, and the total last."""
    rows: list[tuple[list[str], Sequence[Content]]] = [([it.title for it in tree.columns], ())]
    rows += [(_texts(row.cells, depth), row.notes) for depth, row in tree.printed()]
    if tree.total:
        rows.append((_texts(tree.total, 0), ()))
    columns = zip(*(texts for texts, _ in rows), strict=True)
    widths = [min(max(map(len, column)), _MAX_COLUMN_WIDTH) for column in columns]
    for texts, notes in rows:
        yield [*_lines(texts, widths, tree.columns)], notes


def _texts(cells: Sequence[Sequence[Inline]], depth: int) -> list[str]:
    first, *others = (visible(plain_text(cell)) for cell in cells)
    return ["  " * depth + first, *others]


def _lines(texts: list[str], widths: list[int], columns: Sequence[Column]) -> Iterator[str]:
    name, *others = texts
    if len(name) > widths[0]:  # A name stays whole, so that it can be searched for and copied.
        yield name
        name = ""
    wrapped = (textwrap.wrap(text, width) for text, width in zip(others, widths[1:], strict=True))
    for line in zip_longest([name], *wrapped, fillvalue=""):
        yield "  ".join(
            text.rjust(width) if column.is_numeric else text.ljust(width)
            for text, width, column in zip(line, widths, columns, strict=True)
        ).rstrip()
