"""The nodes that stand for content until a page is written. They keep doctrees small."""

from docutils import nodes
from sphinx.writers.html5 import HTML5Translator


class placeholder(nodes.General, nodes.Element):
    """Has the attribute "docname". Its children are the author's own text."""

    @property
    def own_text(self) -> "list[authored]":
        return [child for child in self.children if isinstance(child, authored)]


class op_body(placeholder):
    """Has "op", "anchor" and "source"."""


class op_index(placeholder):
    """Has "ops" and "source"."""


class graph_body(placeholder):
    """Has "request" and "title"."""


class diff_body(placeholder):
    """Has "request" and "title"."""


class authored(nodes.Element):
    """A piece of the author's text. In a graph, "target" is what it is a note on."""


class html_content(nodes.General, nodes.Element):
    """Rendered content, in "parts": pieces of HTML, and between them the author's own text.

    Its children are for Sphinx's own walks: the author's text, and the words to search for.
    """


class html_name(nodes.Inline, nodes.TextElement):
    """A long name in a heading, which may break between its words."""


def visit_html_name(translator: HTML5Translator, node: html_name) -> None:
    from sphinxext.tfops.render.writers.html import breakable

    translator.body.append(breakable(node.astext()))
    raise nodes.SkipNode


def visit_html_content(translator: HTML5Translator, node: html_content) -> None:
    for part in node.attributes.pop("parts", ()):
        if isinstance(part, str):
            translator.body.append(part)
        else:
            for child in part.children:
                child.walkabout(translator)
    raise nodes.SkipNode
