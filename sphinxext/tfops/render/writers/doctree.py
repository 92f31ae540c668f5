"""Content as standard docutils nodes, for every builder but the HTML ones."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from docutils import nodes

from sphinxext.tfops.render.content import (
    Anchors,
    Authored,
    Box,
    Code,
    Content,
    Fold,
    Formula,
    Heading,
    Inline,
    Item,
    Items,
    Line,
    Markup,
    Quote,
    Span,
    Table,
    Tree,
    joined,
    rows_within,
)
from sphinxext.tfops.render.escaping import visible, visible_lines
from sphinxext.tfops.render.writers.aligned import aligned_rows
from sphinxext.tfops.render.writers.references import reference_node

_INLINE_NODES = {
    "span": nodes.inline,
    "code": nodes.literal,
    "em": nodes.emphasis,
    "strong": nodes.strong,
}
_LONG_NAME = re.compile(r"_*[A-Za-z0-9]{27,}")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
#: Sphinx lets code break only after a few marks, and an underscore is not among them.
_LONG_RUN = re.compile(r"[^ .,;?!/]{50}")
#: In a narrow column: at a hump, after a separator, and within a run that has neither.
_NARROW_BREAK = re.compile(r".{1,16}?(?:[a-z](?=[A-Z][a-z])|[_/-]|$)|.{1,8}", re.DOTALL)
#: Their own tables cut names apart, can't align numbers, or have no cell across the columns.
_FIXED_WIDTH_FORMATS = ("text", "man", "texinfo")
#: Sphinx's writers search a node's siblings for its place, which is slow in a long list.
_MAX_SIBLINGS = 500
_TREE_STYLE = "\n\\begingroup\\small\\hyphenpenalty=10000\\relax"
_KNOWN_TO_PDFLATEX = "←→…–—‘’“”•"  # noqa: RUF001


def _for_pdflatex(letter: str) -> str:
    if letter < "\u0100" or letter in _KNOWN_TO_PDFLATEX:
        return letter
    name = unicodedata.name(letter, "")
    return name.split()[-1].lower() if name.startswith("GREEK ") else f"<U+{ord(letter):04X}>"


class DoctreeWriter:
    def __init__(
        self, output_format: str = "", latex_engine: str = "", is_in_cell: bool = False
    ) -> None:
        self.is_in_cell = is_in_cell
        self.format = output_format
        self.is_narrow = False
        self.is_pdflatex = output_format == "latex" and latex_engine == "pdflatex"

    def text(self, text: str) -> str:
        """Spells out the characters at which pdfLaTeX would stop."""
        if self.is_pdflatex and not text.isascii():
            return "".join(map(_for_pdflatex, text))
        return text

    def blocks(self, contents: Iterable[Content]) -> list[nodes.Node]:
        result: list[nodes.Node] = []
        for are_rows, run in groupby(_unfolded(contents), _is_row):
            if are_rows:
                rows = [row for row in run if isinstance(row, Line)]
                result += _target(*(row.anchor for row in rows))
                result.append(nodes.line_block("", *map(self.row, rows)))
            else:
                result += [node for content in run for node in self.block(content)]
        if len(result) <= _MAX_SIBLINGS:
            return result
        starts = range(0, len(result), _MAX_SIBLINGS)
        return [nodes.container("", *result[start : start + _MAX_SIBLINGS]) for start in starts]

    def row(self, row: Line) -> nodes.line:
        label = row.label
        if label and isinstance(label, str):
            label = Span(f"{label}:", tag="em")
        return nodes.line("", "", *self.inlines([label or "and", " ", *row.content]))

    def entry(self, head: Line, body: Sequence[Content]) -> nodes.Node:
        """A node or an op's member: its name, with the rest indented below."""
        (name, *rest), children = head.content, self.blocks(body)
        line = nodes.line("", "", *self.inlines([Span([name], tag="strong"), *rest]))
        if len(children) == 1 and isinstance(children[0], nodes.line_block):
            return nodes.line_block("", line, children[0])
        paragraph = nodes.paragraph("", "", *line.children)
        return nodes.container(
            "", paragraph, *([nodes.block_quote("", *children)] if children else ())
        )

    def block(self, content: Content) -> Iterator[nodes.Node]:
        if isinstance(content, Line | Box | Item | Fold):
            yield from _target(content.anchor)
        match content:
            case Line():
                yield nodes.paragraph("", "", *self.inlines(content.content))
            case Item():
                yield self.entry(content.head, content.children)
            case Box():
                yield from self.blocks(content.children)
            case Fold():
                yield from self.block(Line([Span(content.summary, tag="em")]))
                yield from self.blocks(content.children)
            case Heading():
                yield from self.block(Line([Span(content.text, tag="strong")]))
            case Items():
                items = [nodes.list_item("", *self.blocks(item)) for item in content.items]
                if content.start is None:
                    yield nodes.bullet_list("", *items, bullet="*")
                else:
                    style = {"enumtype": "arabic", "prefix": "", "suffix": "."}
                    yield nodes.enumerated_list("", *items, start=content.start, **style)
            case Quote():
                yield nodes.block_quote("", *self.blocks(content.children))
            case Code():
                text = self.text(visible_lines(content.text))
                # `force`: upstream's examples don't always lex, which is no cause for a warning.
                yield nodes.literal_block(text, text, language=content.language, force=True)
            case Formula():
                # Sphinx renamed "nowrap" in 8.2.
                wrapping = {"nowrap": False, "no-wrap": False}
                yield nodes.math_block("", content.latex, number=None, label=None, **wrapping)
            case Table() if self.is_in_cell:
                # Only HTML can nest any table in another.
                rows = (joined(map(Span, filter(None, one.cells)), " – ") for one in content.rows)
                yield from self.block(Items([[Line([*row])] for row in rows]))
            case Table():
                yield self.table(content)
            case Tree():
                yield from self.tree(content)
            case Anchors():
                yield from _target(*content.ids)
            case Markup():
                yield nodes.raw("", content.text, format=content.format)
            case Authored():
                yield from content.node.children

    def tree(self, tree: Tree) -> Iterator[nodes.Node]:
        if self.format in _FIXED_WIDTH_FORMATS or self.is_in_cell:
            yield from self.aligned_tree(tree)
        else:
            yield from self.tabular_tree(tree)
        for row in rows_within(tree.rows) if tree.prints_details else ():
            if row.details:
                yield from self.block(Line([Span(row.cells[0], tag="strong")]))
                yield nodes.block_quote("", *self.blocks(row.details))

    def aligned_tree(self, tree: Tree) -> Iterator[nodes.Node]:
        yield from _target(*(row.anchor for row in rows_within(tree.rows)))
        waiting: list[str] = []
        for lines, notes in aligned_rows(tree):
            waiting += lines
            if notes:
                yield from self.block(Code("\n".join(waiting)))
                yield nodes.block_quote("", nodes.block_quote("", *self.blocks(notes)))
                waiting = []
        if waiting:
            yield from self.block(Code("\n".join(waiting)))

    def tabular_tree(self, tree: Tree) -> Iterator[nodes.Node]:
        rows, below = [], []
        for depth, row in tree.printed():
            self.is_narrow = True
            rows.append(self.table_row(row.cells))
            self.is_narrow = False
            # A link to a row that isn't printed lands on the row around it.
            hidden = () if tree.shows_children(row) else rows_within(row.children)
            targets = _target(*(one.anchor for one in (row, *hidden)))
            texts = [*rows[-1].findall(nodes.paragraph)]
            texts[0][:0] = [_latex(rf"\leftskip={depth}em\relax{{}}"), *targets]
            for text in texts:
                text.insert(0, _latex(r"\raggedright\arraybackslash{}"))
            notes = self.blocks(row.notes)
            if not all(isinstance(note, nodes.paragraph) for note in notes):
                # A cell can't hold all that a page can, nor break across pages.
                below.append(self.entry(Line([Span(row.cells[0])]), row.notes))
            elif notes:
                # Filling the width keeps a short note from being aligned like the numbers.
                start = _latex(rf"\leftskip={depth + 1}em\relax")
                end = _latex(r"\par\nointerlineskip\hbox{\rule{\linewidth}{0pt}}")
                cell = nodes.entry("", start, *notes, end, morecols=len(row.cells) - 1)
                rows.append(nodes.row("", cell))
        if tree.total:
            rows.append(self.table_row([Span(it, tag="strong")] if it else [] for it in tree.total))
        head = self.table_row([column.title] for column in tree.columns)
        table = _table(head, rows, [column.width for column in tree.columns])
        if self.format == "latex":
            table["classes"] = ["longtable", "booktabs", "nocolorrows"]
            yield from [_latex(_TREE_STYLE), _column_spec(tree), table]
            yield _latex("\\endgroup\n")
        else:
            yield table
        yield from below

    def table_row(self, cells: Iterable[Sequence[Inline]]) -> nodes.row:
        return nodes.row("", *(nodes.entry("", *self.block(Line(cell))) for cell in cells))

    def table(self, table: Table) -> nodes.table:
        widths = table.widths or [100 // len(table.head) or 1] * len(table.head)
        rows = [self.table_row(one.cells) for one in table.rows]
        return _table(self.table_row(table.head), rows, widths)

    def inlines(self, inlines: Iterable[Inline]) -> list[nodes.Node]:
        """As few nodes as will do: each takes about 500 bytes, and a visit by every walk."""
        result: list[nodes.Node] = []
        for is_text, run in groupby(self.unwrapped(inlines), lambda it: isinstance(it, str)):
            parts = [*run]
            result += map(self.inline, ["".join(map(str, parts))] if is_text else parts)
        return result

    def unwrapped(self, inlines: Iterable[Inline]) -> Iterator[Inline]:
        for inline in inlines:
            if not isinstance(inline, Span) or not self.is_bare(inline):
                yield inline
            elif isinstance(inline.content, str):
                yield inline.content
            else:
                yield from self.unwrapped(inline.content)

    def is_bare(self, span: Span) -> bool:
        """Whether this format would show only its content."""
        content, _, link, tag = span
        # Plain text has no links, and would put every name and value in quotes.
        if self.format == "text" and tag != "strong" and isinstance(content, str):
            return True
        may_break = isinstance(content, str) and _LONG_NAME.fullmatch(content)
        return tag == "span" and not (link and link.uri) and not may_break

    def is_too_wide(self, code: str) -> bool:
        return self.is_narrow or ("_" in code and _LONG_RUN.search(code) is not None)

    def breakable(self, parts: Iterable[str]) -> list[nodes.Node]:
        """LaTeX won't break a long name by itself, and lets it run out of its column."""
        first, *others = map(self.inline, parts)
        return [first, *chain.from_iterable((_latex(r"\allowbreak{}"), part) for part in others)]

    def inline(self, inline: Inline) -> nodes.Node:
        if isinstance(inline, str):
            return nodes.Text(self.text(visible(inline)))
        if isinstance(inline, Formula):
            return nodes.math("", inline.latex)
        content, _, link, tag = inline
        if not isinstance(content, str):
            children = self.inlines(content)
        elif self.format == "latex" and tag == "code" and content and self.is_too_wide(content):
            children = self.breakable(_NARROW_BREAK.findall(content))
        elif self.format == "latex" and _LONG_NAME.fullmatch(content):
            children = self.breakable(_HUMP.split(content))
        else:
            children = [self.inline(content)]
        node = _INLINE_NODES[tag]("", "", *children)
        return reference_node(link, node) if link and link.uri else node


def _latex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def _table(head: nodes.row, rows: Sequence[nodes.row], widths: Sequence[int]) -> nodes.table:
    columns = (nodes.colspec(colwidth=width) for width in widths)
    parts = (*columns, nodes.thead("", head), nodes.tbody("", *rows))
    group = nodes.tgroup("", *parts, cols=len(widths))
    return nodes.table("", group, classes=["longtable", "colwidths-given"])


def _column_spec(tree: Tree) -> nodes.Node:
    from sphinx.addnodes import tabular_col_spec

    total = sum(column.width for column in tree.columns)
    sides = (("left" if it.is_numeric else "right", it.width) for it in tree.columns)
    spec = "".join(
        rf">{{\ragged{side}\arraybackslash}}\X{{{width}}}{{{total}}}" for side, width in sides
    )
    return tabular_col_spec(spec=spec)


def _unfolded(contents: Iterable[Content]) -> Iterator[Content]:
    """Without the summaries that only stand in for what a fold hides."""
    for content in contents:
        if isinstance(content, Fold) and (content.is_digest or content.is_overflow):
            yield from content.children
        else:
            yield content


def _is_row(content: Content) -> bool:
    return isinstance(content, Line) and content.label is not None


def _target(*anchors: str) -> list[nodes.Node]:
    """One for all: from each target, the LaTeX writer walks past all that follow it."""
    ids = [*filter(None, anchors)]
    return [nodes.target("", "", ids=ids)] if ids else []
