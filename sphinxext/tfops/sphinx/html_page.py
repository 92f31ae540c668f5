"""Turns one page's content into HTML at once, so that little of it is alive at any time."""

import re
from collections.abc import Sequence
from functools import cached_property
from html import escape, unescape
from typing import Any

import pygments
from docutils import nodes
from pygments.lexer import Lexer
from sphinx.highlighting import PygmentsBridge

from sphinxext.tfops.render.content import Code, Content
from sphinxext.tfops.render.escaping import visible_lines
from sphinxext.tfops.render.writers.html import Delegated, HtmlWriter
from sphinxext.tfops.sphinx.lexer import ExampleLexer
from sphinxext.tfops.sphinx.placeholders import html_content, op_body, op_index, placeholder

# A page's first words stay as they are, for extensions that take a description from them.
_VERBATIM_WORDS, _VERBATIM_PARTS = 100, 200
_INLINE_TAG = re.compile(r"</?(?:a|span|code|em|strong|wbr)\b[^>]*>")
_ROW_END = re.compile(r"(?<![.:])</p>")
_OTHER_MARKUP = re.compile(r"<svg.*?</svg>|<[^>]*>", re.DOTALL)


class HtmlPage:
    def __init__(self, highlighter: PygmentsBridge) -> None:
        self._highlighter = highlighter
        self._indexed_words: set[str] = set()
        self._html: list[str] = []
        self._texts: list[str] = []
        self._parts: list[str | nodes.Element] = []
        self._writers = {
            is_prose: HtmlWriter(self._html, self._delegate, self._texts, is_prose=is_prose)
            for is_prose in (False, True)
        }

    def node_for(self, content: Sequence[Content], node: placeholder) -> html_content:
        writer = self._writers[isinstance(node, op_body | op_index)]
        writer.blocks(content)
        self._flush()
        parts, self._parts = self._parts, []
        words = [*([] if self._indexed_words else _first_words(parts)), *self._new_words()]
        return html_content("", nodes.Text(" ".join(words)), *node.own_text, parts=parts)

    def _new_words(self) -> list[str]:
        """Sphinx stems every word that it meets, so each is handed over once a page."""
        words = dict.fromkeys(" ".join(self._texts).split())
        self._texts.clear()
        new = [word for word in words if word not in self._indexed_words]
        self._indexed_words.update(new)
        return new

    def _delegate(self, part: Delegated) -> None:
        if isinstance(part, Code):
            self._texts.append(part.text)
            self._html.append(self._highlighted(part))
        else:
            self._flush()
            self._parts.append(part.node)

    def _flush(self) -> None:
        # Sphinx holds several copies of a page, and one arrow would double the size of each.
        self._parts += (it.encode("ascii", "xmlcharrefreplace").decode() for it in self._html)
        self._html.clear()

    @cached_property
    def _formatter(self) -> Any:
        """Making one takes longer than formatting an example does."""
        return self._highlighter.get_formatter()

    def _highlighted(self, code: Code) -> str:
        text = visible_lines(code.text)
        lexer: Lexer = ExampleLexer()
        if code.language != "python" or text.startswith(">>>"):
            # `force`: upstream's examples don't always lex, which is no cause for a warning.
            lexer = self._highlighter.get_lexer(text, code.language, force=True)
        body = pygments.highlight(text, lexer, self._formatter)
        return f'<div class="highlight-{escape(code.language)} notranslate">{body}</div>\n'


def _first_words(parts: Sequence[str | nodes.Element]) -> list[str]:
    """An author's caption comes with them, and rows are parted as a sentence's clauses are."""
    html = "".join(
        part if isinstance(part, str) else _paragraphs(part) for part in parts[:_VERBATIM_PARTS]
    )
    clauses = _ROW_END.sub(";", _INLINE_TAG.sub("", html))
    return unescape(_OTHER_MARKUP.sub(" ", clauses)).split()[:_VERBATIM_WORDS]


def _paragraphs(authored: nodes.Element) -> str:
    """Nothing else: a comment, or a block that ``ifconfig`` has yet to drop, is not published."""
    shown = (child for child in authored.children if isinstance(child, nodes.paragraph))
    return "".join(f"<p>{escape(child.astext())}</p>" for child in shown)
