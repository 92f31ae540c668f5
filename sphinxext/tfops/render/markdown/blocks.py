"""markdown-it's block tokens as content."""

from collections.abc import Iterator

from markdown_it.token import Token

from sphinxext.tfops.render.content import (
    Code,
    Content,
    Formula,
    Inline,
    Items,
    Line,
    OpLinks,
    Quote,
    Span,
    Table,
    TableRow,
)
from sphinxext.tfops.render.markdown.inline import inlines
from sphinxext.tfops.render.markdown.inline_rules import compatibility_title
from sphinxext.tfops.render.markdown.latex import safe_latex
from sphinxext.tfops.render.markdown.listings import Listing, code_blocks, with_listings_joined
from sphinxext.tfops.render.markdown.paragraphs import paragraph
from sphinxext.tfops.render.markdown.parser import PARSER

#: LaTeX nests four lists, and a paragraph can add one of its own.
_MAX_DEPTH = 3


def parse_blocks(text: str, links: OpLinks) -> list[Content]:
    tokens: list[Token] = []
    PARSER.block.parse(text, PARSER, {}, tokens)
    return _blocks(iter(tokens), links, 0)


def _inside(tokens: Iterator[Token]) -> Iterator[Token]:
    """The children of the element just opened. The caller consumes each child's own children."""
    for token in tokens:
        if token.nesting < 0:
            return
        yield token


def _blocks(tokens: Iterator[Token], links: OpLinks, depth: int) -> list[Content]:
    blocks: list[Content | Listing] = []
    for token in _inside(tokens):
        match token.type:
            case "paragraph":
                # A sentence may go on after a code block, but its comma can't open a paragraph.
                follows_code = bool(blocks) and isinstance(blocks[-1], Code)
                text = token.content.removeprefix(", ") if follows_code else token.content
                blocks += paragraph(text, links, is_item=depth > 0 and not blocks)
            case "listing":
                blocks.append(Listing(token.content))
            case "fence":
                blocks += code_blocks(token.content, token.info)
            case "math":
                latex = safe_latex(token.content)
                blocks += [Formula(latex)] if latex else code_blocks(token.content, "text")
            case "heading_open":
                blocks += _heading(_text(tokens, links))
            case "table_open":
                blocks.append(_table(tokens, links))
            case "bullet_list_open" | "ordered_list_open":
                blocks += _list(token, tokens, links, depth)
            case "blockquote_open" | "compatibility_open":
                title = _heading([compatibility_title(token.info)]) if token.info else []
                children = title + _blocks(tokens, links, depth + 1)
                blocks += [Quote(children)] if children and depth < _MAX_DEPTH else children
    return with_listings_joined(blocks)


def _list(opener: Token, tokens: Iterator[Token], links: OpLinks, depth: int) -> list[Content]:
    items = list(filter(None, [_blocks(tokens, links, depth + 1) for _ in _inside(tokens)]))
    if depth >= _MAX_DEPTH or not items:
        return [block for item in items for block in item]
    return [Items(items, int(opener.attrs.get("start", 1)) if opener.tag == "ol" else None)]


def _heading(content: list[Inline]) -> list[Content]:
    return [Line([Span(content, tag="strong")])] if content else []


def _text(tokens: Iterator[Token], links: OpLinks) -> list[Inline]:
    return inlines("".join([token.content for token in _inside(tokens)]), links)


def _table(tokens: Iterator[Token], links: OpLinks) -> Table:
    head, *rows = [
        [_text(tokens, links) for _cell in _inside(tokens)]
        for _section in _inside(tokens)
        for _row in _inside(tokens)
    ]
    return Table(head, [TableRow(cells) for cells in rows])
