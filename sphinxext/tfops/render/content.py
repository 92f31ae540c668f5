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
    children: "Sequence[Content]"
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


class Fold(NamedTuple):
    """Content that a reader can open and close, where the format allows."""

    summary: Sequence[Inline]
    children: "Sequence[Content]"
    classes: str = ""
    anchor: str = ""
    is_open: bool = False
    #: The summary is a short form of the children, so a format without folds needs only one.
    is_digest: bool = False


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


class Markup(NamedTuple):
    """A finished picture, in the markup of the one format that it was drawn for."""

    format: Literal["html", "latex"]
    text: str


class Authored(NamedTuple):
    """The author's own text, as Sphinx parsed it."""

    node: "nodes.Element"


Content: TypeAlias = (
    Line | Box | Item | Fold | Heading | Items | Quote | Code | Formula | Table | Markup | Authored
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
