"""Content as HTML."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from sphinxext.tfops.render.content import (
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
    TreeRow,
)
from sphinxext.tfops.render.escaping import name_parts, visible

#: Content that only Sphinx can write: it highlights code and knows every node.
Delegated = Code | Authored


def _attributes(classes: str, anchor: str = "") -> str:
    return (f' class="{classes}"' if classes else "") + (
        f' id="{escape(anchor)}"' if anchor else ""
    )


def breakable(name: str) -> str:
    return "<wbr/>".join(escape(visible(part), False) for part in name_parts(name))


class HtmlWriter:
    def __init__(self, out: list[str], delegate: Callable[[Delegated], None]) -> None:
        """`delegate` appends to `out`."""
        self.write = out.append
        self.delegate = delegate

    def blocks(self, contents: Iterable[Content]) -> None:
        for content in contents:
            self.block(content)

    def block(self, content: Content) -> None:
        write = self.write
        match content:
            case Line(label=None):
                write(f"<p{_attributes(content.classes, content.anchor)}>")
                self.inlines(content.content)
                write("</p>\n")
            case Line(label=label) if label is not None:
                classes = f"tf-row {content.classes}".rstrip()
                write(f"<p{_attributes(classes, content.anchor)}><span>")
                self.inlines([label])
                write("</span> <span>")
                self.inlines(content.content)
                write("</span></p>\n")
            case Box():
                self.wrap("div", _attributes(content.classes, content.anchor), content.children)
            case Item():
                attributes = _attributes(content.classes, content.anchor)
                self.wrap("div", attributes, [content.head, *content.children])
            case Fold():
                is_open = ' open="open"' if content.is_open else ""
                write(f"<details{_attributes(content.classes, content.anchor)}{is_open}><summary>")
                self.inlines(content.summary)
                write("</summary>\n")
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
            case Markup():
                write(content.text)
            case Formula():
                self.formula(content, is_inline=False)
            case Code() | Authored():
                self.delegate(content)

    def formula(self, formula: Formula, *, is_inline: bool) -> None:
        from sphinxext.tfops.render.writers.mathml import formula_html

        self.write(formula_html(formula.latex, is_inline))

    def wrap(self, tag: str, attributes: str, children: Iterable[Content]) -> None:
        self.write(f"<{tag}{attributes}>")
        self.blocks(children)
        self.write(f"</{tag}>\n")

    def table(self, table: Table) -> None:
        self.write('<table class="tf-table"><thead><tr>')
        self.cells("th", table.head)
        self.write("</tr></thead><tbody>\n")
        for row in table.rows:
            self.write(f"<tr{_attributes('', row.anchor)}>")
            self.cells("td", row.cells)
            self.write("</tr>\n")
        self.write("</tbody></table>\n")

    def tree(self, tree: Tree) -> None:
        """A real table can't nest, nor open without a script."""
        self.write(f'<div class="tf-layers tf-columns-{len(tree.columns)}">')
        self.write('<p class="tf-cells tf-titles">')
        self.cells("span", [[column.title] for column in tree.columns], " ")
        self.write("</p>\n")
        for row in tree.rows:
            self.tree_row(row)
        if tree.total:
            self.write('<p class="tf-cells tf-total">')
            self.cells("span", tree.total, " ")
            self.write("</p>\n")
        self.write("</div>\n")

    def tree_row(self, row: TreeRow) -> None:
        self.write(f"<div{_attributes('tf-layer', row.anchor)}>")
        if row.children or row.details:
            is_open = ' open="open"' if row.is_open else ""
            self.write(f'<details{is_open}><summary class="tf-cells">')
            self.cells("span", row.cells, " ")
            self.write("</summary>\n")
            for child in row.children:
                self.tree_row(child)
            if row.details:
                self.wrap("div", _attributes("tf-inside"), row.details)
            self.write("</details>")
        else:
            self.write('<p class="tf-cells">')
            self.cells("span", row.cells, " ")
            self.write("</p>")
        self.blocks(row.notes)
        self.write("</div>\n")

    def cells(self, tag: str, cells: Iterable[Sequence[Inline]], gap: str = "") -> None:
        for cell in cells:
            self.write(f"<{tag}>")
            self.inlines(cell)
            self.write(f"</{tag}>{gap}")

    def inlines(self, inlines: Iterable[Inline]) -> None:
        for inline in inlines:
            if isinstance(inline, str):
                self.write(escape(visible(inline), False))
            elif isinstance(inline, Span):
                self.span(inline)
            else:
                self.formula(inline, is_inline=True)

    def span(self, span: Span) -> None:
        content, classes, link, tag = span
        opening = f'<{tag} class="{classes}"' if classes else f"<{tag}"
        closing = f"</{tag}>"
        title = f' title="{escape(visible(link.tooltip))}"' if link and link.tooltip else ""
        if link and link.uri:
            opening = f'<a href="{escape(link.uri)}"{title}>{opening}>'
            closing += "</a>"
        else:
            opening += f"{title}>"
        if isinstance(content, str) and classes.endswith("tf-long"):
            self.write(opening + breakable(content) + closing)
        elif isinstance(content, str):
            self.write(opening + escape(visible(content), False) + closing)
        else:
            self.write(opening)
            self.inlines(content)
            self.write(closing)
