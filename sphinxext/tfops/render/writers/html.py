"""Content as HTML."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from html import escape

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
    Link,
    Markup,
    Quote,
    Span,
    Table,
    Tree,
    TreeRow,
    plain_text,
)
from sphinxext.tfops.render.escaping import name_parts, visible

#: Content that only Sphinx can write: it highlights code and knows every node.
Delegated = Code | Authored
_REMEMBERED = 2048
_LONG = 28
_LONG_NAME = re.compile(rf"(?<![\w.:(])([\w.:(]{{{_LONG},}})")


def _attributes(classes: str, anchor: str = "", names: str = "") -> str:
    text = f' class="{classes}"' if classes else ""
    text += f' id="{escape(anchor)}"' if anchor else ""
    return f'{text} data-names="{escape(visible(names))}"' if names else text


def _lengths(tree: Tree) -> dict[int, int]:
    """The longest text of each column, counted from 1. The first allows for its indent."""
    lengths = {place: len(column.title) + 1 for place, column in enumerate(tree.columns, 1)}
    for depth, row in tree._replace(prints_whole=True).printed():
        for place, cell in enumerate(row.cells, 1):
            size = len(plain_text(cell)) + (2 * depth if place == 1 else 0)
            lengths[place] = max(lengths[place], size)
    return lengths


def _has_link(inlines: str | Iterable[Inline]) -> bool:
    spans = () if isinstance(inlines, str) else (it for it in inlines if isinstance(it, Span))
    return any(span.link or _has_link(span.content) for span in spans)


def _escaped(text: str) -> str:
    return escape(visible(text), False)


def breakable(name: str) -> str:
    return "<wbr/>".join(map(_escaped, name_parts(name)))


class HtmlWriter:
    def __init__(
        self,
        out: list[str],
        delegate: Callable[[Delegated], None],
        texts: list[str],
        *,
        is_prose: bool = False,
    ) -> None:
        """`delegate` appends to `out`. `texts` gets each piece of text, without most repeats.

        In prose, a name too long for a phone may break.
        """
        self.is_prose = is_prose
        self.write = out.append
        self.delegate = delegate
        self.texts = texts
        # A page says the same names, types and notes again and again.
        self.text = lru_cache(_REMEMBERED)(self._text)
        self.leaf = lru_cache(_REMEMBERED)(self._leaf)
        #: Like nodes share their rows. Each is kept with its HTML, so that its id stays its own.
        self.lines: dict[int, tuple[Line, str]] = {}

    def blocks(self, contents: Iterable[Content]) -> None:
        for content in contents:
            self.block(content)

    def block(self, content: Content) -> None:
        write = self.write
        match content:
            case Line():
                write(self.line(content))
            case Box():
                self.wrap("div", _attributes(content.classes, content.anchor), content.children)
            case Item():
                attributes = _attributes(content.classes, content.anchor, content.names)
                self.wrap("div", attributes, [content.head, *content.children])
            case Fold():
                is_open = ' open="open"' if content.is_open else ""
                write(f"<details{_attributes(content.classes, content.anchor)}{is_open}>")
                write(f"<summary>{self.inlines(content.summary)}</summary>\n")
                self.blocks(content.children)
                write("</details>\n")
            case Heading():
                self.block(Line([content.text], "tf-heading"))
            case Items():
                tag = "ul" if content.start is None else "ol"
                write(
                    f'<{tag} class="simple"'
                    + (f' start="{content.start}">' if tag == "ol" else ">")
                )
                for item in content.items:
                    self.wrap("li", "", item)
                write(f"</{tag}>\n")
            case Quote():
                self.wrap("blockquote", "", content.children)
            case Table():
                self.table(content)
            case Tree():
                self.tree(content)
            case Anchors():
                write("".join(f"<div{_attributes('', anchor)}></div>\n" for anchor in content.ids))
            case Markup():
                write(content.text)
            case Formula():
                write(_formula(content, is_inline=False))
            case Code() | Authored():
                self.delegate(content)

    def line(self, line: Line) -> str:
        if known := self.lines.get(id(line)):
            return known[1]
        inlines, classes, label, anchor = line
        if label is None:
            html = f"<p{_attributes(classes, anchor)}>{self.inlines(inlines)}</p>\n"
        else:
            attributes = _attributes(f"tf-row {classes}".rstrip(), anchor)
            html = f"<p{attributes}>{self.cell([label])} {self.cell(inlines)}</p>\n"
        if len(self.lines) == _REMEMBERED:
            self.lines.clear()
        self.lines[id(line)] = line, html
        return html

    def wrap(self, tag: str, attributes: str, children: Iterable[Content]) -> None:
        self.write(f"<{tag}{attributes}>")
        self.blocks(children)
        self.write(f"</{tag}>\n")

    def table(self, table: Table) -> None:
        self.write('<table class="tf-table"><thead><tr>')
        self.table_cells("th", table.head)
        self.write("</tr></thead><tbody>\n")
        for row in table.rows:
            self.write(f"<tr{_attributes('', row.anchor)}>")
            self.table_cells("td", row.cells)
            self.write("</tr>\n")
        self.write("</tbody></table>\n")

    def tree(self, tree: Tree) -> None:
        """A real table can't nest, nor open without a script."""
        style = "".join(f"--tf-length-{place}:{size};" for place, size in _lengths(tree).items())
        self.write(f'<div class="tf-layers tf-columns-{len(tree.columns)}" style="{style}">')
        self.tree_line([[column.title] for column in tree.columns], "tf-cells tf-titles")
        for row in tree.rows:
            self.tree_row(row)
        if tree.total:
            self.tree_line(tree.total, "tf-cells tf-total")
        self.write("</div>\n")

    def tree_line(self, cells: Iterable[Sequence[Inline]], classes: str, tag: str = "p") -> None:
        line = " ".join(self.cell(cell, is_narrow=True) for cell in cells)
        self.write(f'<{tag} class="{classes}">{line}</{tag}>\n')

    def tree_row(self, row: TreeRow) -> None:
        self.write(f"<div{_attributes('tf-layer', row.anchor, row.names)}>")
        opens = bool(row.children or row.details)
        # A <summary> may hold no link, and nothing can come between it and what it opens. So
        # the cells and notes then come first, and the style sheet lays the summary over them.
        is_apart = not opens or bool(row.notes) or any(map(_has_link, row.cells))
        if is_apart:
            self.tree_line(row.cells, "tf-cells")
            self.blocks(row.notes)
        if opens:
            self.write('<details open="open">' if row.is_open else "<details>")
            if is_apart:
                self.tree_line([[f"Inside {plain_text(row.cells[0])}"]], "tf-opener", "summary")
            else:
                self.tree_line(row.cells, "tf-cells", "summary")
            for child in row.children:
                self.tree_row(child)
            if row.details:
                self.wrap("div", _attributes("tf-inside"), row.details)
            self.write("</details>")
        self.write("</div>\n")

    def cell(self, inlines: Sequence[Inline], is_narrow: bool = False) -> str:
        """One element, for the style sheet to line up."""
        html = self.inlines(inlines, is_narrow)
        is_one = len(inlines) == 1 and isinstance(first := inlines[0], Span) and not first.link
        return html if is_one else f"<span>{html}</span>"

    def table_cells(self, tag: str, cells: Iterable[Sequence[Inline]]) -> None:
        for cell in cells:
            self.write(f"<{tag}>{self.inlines(cell)}</{tag}>")

    def inlines(self, inlines: Iterable[Inline], is_narrow: bool = False) -> str:
        html = ""
        for inline in inlines:
            if isinstance(inline, str):
                html += self.text(inline)
            elif not isinstance(inline, Span):
                html += _formula(inline, is_inline=True)
            elif isinstance(inline.content, str):
                html += self.leaf(inline, is_narrow)
            else:
                opening, closing = _tags(*inline[1:])
                html += opening + self.inlines(inline.content, is_narrow) + closing
        return html

    def _text(self, text: str, may_break: bool = False) -> str:
        self.texts.append(text)
        if may_break:
            return breakable(text)
        if self.is_prose and len(text) >= _LONG and len(parts := _LONG_NAME.split(text)) > 1:
            return "".join(breakable(it) if n % 2 else _escaped(it) for n, it in enumerate(parts))
        return _escaped(text)

    def _leaf(self, span: Span, is_narrow: bool) -> str:
        content, classes, link, tag = span
        opening, closing = _tags(classes, link, tag)
        may_break = is_narrow or classes.endswith("tf-long")
        return opening + self._text(str(content), may_break) + closing


def _formula(formula: Formula, *, is_inline: bool) -> str:
    from sphinxext.tfops.render.writers.mathml import formula_html

    return formula_html(formula.latex, is_inline)


@lru_cache(256)
def _tags(classes: str, link: Link | None, tag: str) -> tuple[str, str]:
    opening = f'<{tag} class="{classes}"' if classes else f"<{tag}"
    title = f' title="{escape(visible(link.tooltip))}"' if link and link.tooltip else ""
    if not link or not link.uri:
        return f"{opening}{title}>", f"</{tag}>"
    anchor = f'<a href="{escape(link.uri)}"{title}>'
    if tag == "span" and not classes:
        return anchor, "</a>"
    return f"{anchor}{opening}>", f"</{tag}></a>"
