"""Turns one page's content into HTML at once, so that little of it is alive at any time."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any

import pygments
from docutils import nodes
from pygments.lexer import Lexer
from sphinx.highlighting import PygmentsBridge

from sphinxext.tfops.render.content import Code, Content
from sphinxext.tfops.render.escaping import visible_lines
from sphinxext.tfops.render.writers.html import Delegated, HtmlWriter
from sphinxext.tfops.render.writers.words import texts
from sphinxext.tfops.sphinx.lexer import ExampleLexer
from sphinxext.tfops.sphinx.placeholders import html_content, op_body, op_index, placeholder

# A page's first words stay as they are, for extensions that take a description from them.
_VERBATIM_WORDS = 100


class HtmlPage:
    def __init__(self, highlighter: PygmentsBridge) -> None:
        self._highlighter = highlighter
        self._indexed_words: set[str] = set()

    def node_for(self, content: Sequence[Content], node: placeholder) -> html_content:
        result = html_content("", nodes.Text(self._new_words(content)), *node.own_text)
        result["parts"] = self._parts(content, isinstance(node, op_body | op_index))
        return result

    def _new_words(self, content: Sequence[Content]) -> str:
        """Sphinx stems every word that it meets, so each is handed over once a page."""
        words = " ".join(texts(content)).split()
        verbatim = [] if self._indexed_words else words[:_VERBATIM_WORDS]
        new = [word for word in dict.fromkeys(words) if word not in self._indexed_words]
        self._indexed_words.update(new)
        return " ".join(verbatim + new)

    def _parts(self, content: Sequence[Content], is_prose: bool) -> list[str | nodes.Element]:
        parts: list[str | nodes.Element] = []
        html: list[str] = []

        def flush() -> None:
            # Sphinx holds several copies of a page, and one arrow would double the size of each.
            parts.append("".join(html).encode("ascii", "xmlcharrefreplace").decode())
            html.clear()

        def delegate(part: Delegated) -> None:
            if isinstance(part, Code):
                html.append(self._highlighted(part))
            else:
                flush()
                parts.append(part.node)

        HtmlWriter(html, delegate, is_prose=is_prose).blocks(content)
        flush()
        return parts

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
