"""Renders one document's placeholders, and hands the content to the builder's writer."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from sphinxext.tfops.render.anchors import op_anchor
from sphinxext.tfops.render.content import Authored, Content
from sphinxext.tfops.render.op.index import render_op_index
from sphinxext.tfops.sphinx import garbage
from sphinxext.tfops.sphinx.assets import USES_ASSETS
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.html_page import HtmlPage
from sphinxext.tfops.sphinx.placeholders import (
    diff_body,
    graph_body,
    op_body,
    placeholder,
)

if TYPE_CHECKING:
    from sphinxext.tfops.sphinx.graph_content import GraphContent


class PageContent:
    """For LaTeX and singlehtml, the document is the whole project."""

    def __init__(self, app: Sphinx, doctree: nodes.document, found: Sequence[placeholder]) -> None:
        self.builder = app.builder
        self.config = app.config
        self.domain = TensorFlowDomain.of(app.env)
        self.doctree = doctree
        self.found = found
        self.links = cache(lambda docname: self.domain.links(self.builder, docname))
        self.op_anchors = {node["anchor"] for node in found if isinstance(node, op_body)}

    @cached_property
    def graphs(self) -> "GraphContent":
        # Imported late: the reference needs none of the analysis of graphs.
        from sphinxext.tfops.sphinx.graph_content import GraphContent

        return GraphContent(self.builder, self.found, self.links)

    @cached_property
    def html(self) -> HtmlPage:
        return HtmlPage(cast(StandaloneHTMLBuilder, self.builder).highlighter)

    @garbage.paused()
    def run(self) -> None:
        self.doctree[USES_ASSETS] = True
        for node in self.found:
            written = self.write(self.content(node), node)
            # A label stood before the directive. LaTeX writes it there, or leaves it to a table.
            if isinstance(written[0], nodes.table):
                written[0]["ids"] += node["ids"]
            elif node["ids"] and self.builder.format != "latex":
                written.insert(0, nodes.target(ids=node["ids"]))
            parent = node.parent
            parent.replace(node, written)
            if isinstance(node, op_body) and self.builder.format != "html" and _is_in_cell(parent):
                _dissolve_section(parent)

    def content(self, node: placeholder) -> list[Content]:
        if isinstance(node, op_body):
            return self.op(node)
        if isinstance(node, graph_body):
            return self.graphs.graph(node)
        if isinstance(node, diff_body):
            from sphinxext.tfops.sphinx.diffs import diff_content

            return diff_content(self.domain, node)
        return self.index(node)

    def write(self, content: list[Content], node: placeholder) -> list[nodes.Node]:
        if self.builder.format != "html":
            from sphinxext.tfops.render.writers.doctree import DoctreeWriter

            writer = DoctreeWriter(self.builder.format, self.config.latex_engine, _is_in_cell(node))
            return writer.blocks(content)
        return [self.html.node_for(content, node)]

    def op(self, node: placeholder) -> list[Content]:
        from sphinxext.tfops.render.op.entry import render_op

        registry = self.domain.workspace.registry(node["source"], with_installed=True)
        own = [Authored(part) for part in node.own_text]
        return render_op(node["op"], registry, self.links(node["docname"]), node["anchor"], own)

    def index(self, node: placeholder) -> list[Content]:
        def anchor_for(name: str) -> str:
            """An op's row has the op's anchor, unless something on the page already has it."""
            anchor = op_anchor(name)
            is_free = anchor not in self.op_anchors
            self.op_anchors.add(anchor)
            return anchor if is_free else ""

        registry = self.domain.workspace.registry(node["source"])
        return [render_op_index(node["ops"], registry, self.links(node["docname"]), anchor_for)]


def _is_in_cell(node: nodes.Element) -> bool:
    return node.parent is not None and (
        isinstance(node.parent, nodes.entry) or _is_in_cell(node.parent)
    )


def _dissolve_section(section: nodes.Element) -> None:
    """Outside HTML, a table's cell can't hold a heading."""
    title, *body = section.children
    heading = nodes.paragraph("", "", nodes.strong("", title.astext()))
    section.parent.replace(section, [nodes.target(ids=section["ids"]), heading, *body])
