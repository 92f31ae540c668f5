"""The vocabulary of page content.

These are plain tuples, not docutils nodes, because a page holds hundreds of thousands of them.
All text in them is literal: each writer escapes it for its own format.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeAlias

if TYPE_CHECKING:
    from docutils import nodes


class Link(NamedTuple):
    #: "#anchor" on this page, or a URI. Nothing for a tooltip alone.
    uri: str
    tooltip: str = ""


class Span(NamedTuple):
    content: "str | Sequence[Inline]"
    classes: str = ""
    link: Link | None = None
    tag: Literal["span", "code", "em", "strong"] = "span"


class Formula(NamedTuple):
    """LaTeX, within a line or as a block of its own."""

    latex: str


Inline: TypeAlias = str | Span | Formula


class Line(NamedTuple):
    """A paragraph. With a label, it is one of a run of compact, aligned rows."""

    content: Sequence[Inline]
    classes: str = ""
    label: Inline | None = None
    anchor: str = ""


class Box(NamedTuple):
    #: A long list is made only as it is written, so writers go through these once.
    children: "Iterable[Content]"
    classes: str = ""
    anchor: str = ""


class Item(NamedTuple):
    """A node, or a member of an op: a line that names it, with the rest set below."""

    head: Line
    children: "Sequence[Content]"
    classes: str = ""
    anchor: str = ""
    #: Its children are short rows, not prose.
    is_tabular: bool = False
    #: Other names that a filter finds it by.
    names: str = ""


class Fold(NamedTuple):
    """Content that a reader can open and close, where the format allows."""

    summary: Sequence[Inline]
    children: "Sequence[Content]"
    classes: str = ""
    anchor: str = ""
    is_open: bool = False
    #: The summary is a short form of the children, so a format without folds needs only one.
    is_digest: bool = False
    #: The summary only counts the children, which go on with the list above.
    is_overflow: bool = False


class Heading(NamedTuple):
    """A small heading that stays out of the table of contents."""

    text: str


class Items(NamedTuple):
    items: "Sequence[Sequence[Content]]"
    #: The first number of a numbered list.
    start: int | None = None


class Quote(NamedTuple):
    children: "Sequence[Content]"


class Code(NamedTuple):
    text: str
    #: The name of a Pygments lexer.
    language: str = "text"


class TableRow(NamedTuple):
    cells: Sequence[Sequence[Inline]]
    anchor: str = ""


class Table(NamedTuple):
    head: Sequence[Sequence[Inline]]
    rows: Sequence[TableRow]
    #: The columns' shares of a printed page's width.
    widths: Sequence[int] = ()


class Column(NamedTuple):
    title: str
    #: Its share of the width.
    width: int
    is_numeric: bool = False


class TreeRow(NamedTuple):
    cells: Sequence[Sequence[Inline]]
    anchor: str
    #: Always shown with the row.
    notes: "Sequence[Content]" = ()
    #: A row opens on these, or on its children.
    details: "Sequence[Content]" = ()
    children: "Sequence[TreeRow]" = ()
    is_open: bool = False
    #: Other names that a filter finds it by.
    names: str = ""


class Tree(NamedTuple):
    """A table whose rows hold rows."""

    columns: Sequence[Column]
    rows: Sequence[TreeRow]
    total: Sequence[Sequence[Inline]] = ()
    #: Whether the details are listed below the table, in a format where rows can't be opened.
    prints_details: bool = False
    #: A format in which rows can't be opened shows all of them, not just the open ones.
    prints_whole: bool = True

    def shows_children(self, row: TreeRow) -> bool:
        return row.is_open or self.prints_whole

    def printed(self) -> Iterator[tuple[int, TreeRow]]:
        """The rows that such a format shows, each with its depth."""
        pending = [(0, row) for row in reversed(self.rows)]
        while pending:
            depth, row = pending.pop()
            yield depth, row
            if self.shows_children(row):
                pending += [(depth + 1, child) for child in reversed(row.children)]


def rows_within(rows: Sequence[TreeRow]) -> Iterator[TreeRow]:
    for row in rows:
        yield row
        yield from rows_within(row.children)


class Anchors(NamedTuple):
    """Places for links to land, with nothing to show."""

    ids: Sequence[str]


class Markup(NamedTuple):
    """A finished picture, in the markup of the one format that it was drawn for."""

    format: Literal["html", "latex"]
    text: str


class Authored(NamedTuple):
    """The author's own text, as Sphinx parsed it."""

    node: "nodes.Element"


Content: TypeAlias = (
    Line
    | Box
    | Item
    | Fold
    | Heading
    | Items
    | Quote
    | Code
    | Formula
    | Table
    | Tree
    | Anchors
    | Markup
    | Authored
)


class OpLinks(Protocol):
    def __call__(self, name: str, /) -> Link | None:
        """Where the op of this name is documented; None if it is no op."""


def code(text: str, classes: str = "", link: Link | None = None) -> Span:
    return Span(text, classes, link, "code")


def joined(items: Iterable[Inline], separator: str = ", ") -> Iterator[Inline]:
    for index, item in enumerate(items):
        if index:
            yield separator
        yield item


def plain_text(content: str | Sequence[Inline]) -> str:
    if isinstance(content, str):
        return content
    return "".join([item if isinstance(item, str) else plain_text(item[0]) for item in content])
