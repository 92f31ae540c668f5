"""markdown-it's inline tokens as content."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from markdown_it.token import Token

from sphinxext.tfops.render.content import Formula, Inline, Link, OpLinks, Span, code, plain_text
from sphinxext.tfops.render.markdown.latex import safe_latex
from sphinxext.tfops.render.markdown.linking import linked_code, linked_words
from sphinxext.tfops.render.markdown.parser import PARSER


@dataclass
class _Element:
    token: Token
    content: list[Inline] = field(default_factory=list)


def parse_spans(text: str, links: OpLinks) -> list[Inline]:
    [parsed] = PARSER.parseInline(text)
    return _converted(parsed.children or (), links)


def _converted(tokens: Iterable[Token], links: OpLinks) -> list[Inline]:
    stack = [_Element(Token("inline", "", 0))]
    # An element inside one of its own kind adds nothing, so nesting stays shallow.
    depths = dict.fromkeys(("a", "em", "strong"), 0)
    for token in tokens:
        if not token.nesting:
            stack[-1].content += _leaf(token, None if depths["a"] else links)
            continue
        depths[token.tag] += token.nesting
        if token.nesting > 0 and depths[token.tag] == 1:
            stack.append(_Element(token))
        elif not depths[token.tag]:
            element = stack.pop()
            stack[-1].content.append(_span(element))
    return stack[0].content


def _span(element: _Element) -> Span:
    token, content = element.token, element.content
    if token.tag != "a":
        return Span(content, tag="em" if token.tag == "em" else "strong")
    uri = str(token.attrs["href"])
    if content and isinstance(content[-1], str):
        content[-1] = content[-1].rstrip()
    return Span(content if plain_text(content) else uri, link=Link(uri))


def _leaf(token: Token, links: OpLinks | None) -> list[Inline]:
    """`links` is None inside a link."""
    text = token.content
    if token.type == "code_inline":
        return [linked_code(text, links) if links else code(text)]
    if token.type == "math":
        latex = safe_latex(text)
        return [Formula(latex) if latex else code(text.strip())]
    if token.type == "image":
        uri = str(token.attrs["src"])
        label = f"Figure: {text.strip() or uri.rpartition('/')[2]}"
        return [Span(label, link=Link(uri)) if links else label]
    if not text:
        return []
    return linked_words(text, links) if links else [text]
