"""Renders one document's placeholders, and hands the content to the builder's writer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from docutils import nodes
from sphinx.application import Sphinx

from sphinxext.tfops.cache import private_folder
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.address import address_of
from sphinxext.tfops.graph.diff.opening import SideError
from sphinxext.tfops.graph.views.naming import UniqueNames
from sphinxext.tfops.graph.views.targets import Target, Targets
from sphinxext.tfops.render.anchors import graph_anchor, op_anchor
from sphinxext.tfops.render.content import Authored, Box, Content, Line, code
from sphinxext.tfops.render.diagram import DiagramSettings
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.diff import render_diff
from sphinxext.tfops.render.graph.page import render_graph
from sphinxext.tfops.render.op.entry import render_op
from sphinxext.tfops.render.op.index import render_op_index
from sphinxext.tfops.render.writers.doctree import DoctreeWriter
from sphinxext.tfops.render.writers.words import texts
from sphinxext.tfops.sphinx.assets import USES_ASSETS
from sphinxext.tfops.sphinx.diffs import open_diff
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.graphs import open_graph, passed_over
from sphinxext.tfops.sphinx.placeholders import (
    authored,
    diff_body,
    graph_body,
    html_content,
    op_body,
    placeholder,
)
from sphinxext.tfops.sphinx.records import GraphRequest
from sphinxext.tfops.sphinx.warnings import Cause

# A page's first words stay as they are, for extensions that take a description from them.
_VERBATIM_WORDS = 100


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
        self.names = {node["request"].name for node in found if isinstance(node, graph_body)} - {""}
        self.graph_ids = UniqueNames()
        for name in self.names:
            self.graph_ids.claim(name)
        self.indexed_words: set[str] = set()

    def run(self) -> None:
        self.doctree[USES_ASSETS] = True
        for node in self.found:
            if isinstance(node, op_body):
                content = self.op(node)
            elif isinstance(node, graph_body):
                content = self.graph(node)
            elif isinstance(node, diff_body):
                content = self.diff(node)
            else:
                content = self.index(node)
            written = self.write(content, node)
            # A label stood before the directive. LaTeX writes it there, or leaves it to a table.
            if isinstance(written[0], nodes.table):
                written[0]["ids"] += node["ids"]
            elif node["ids"] and self.builder.format != "latex":
                written.insert(0, nodes.target(ids=node["ids"]))
            parent = node.parent
            parent.replace(node, written)
            if isinstance(node, op_body) and self.builder.format != "html" and _is_in_cell(parent):
                _dissolve_section(parent)

    def write(self, content: list[Content], node: placeholder) -> list[nodes.Node]:
        if self.builder.format != "html":
            writer = DoctreeWriter(self.builder.format, self.config.latex_engine, _is_in_cell(node))
            return writer.blocks(content)
        # Sphinx stems every word that it meets, so each is handed over once a page.
        words = " ".join(texts(content)).split()
        verbatim = [] if self.indexed_words else words[:_VERBATIM_WORDS]
        new = [word for word in dict.fromkeys(words) if word not in self.indexed_words]
        self.indexed_words.update(new)
        result = html_content("", nodes.Text(" ".join(verbatim + new)), *_authored(node))
        result["content"] = content
        return [result]

    def op(self, node: placeholder) -> list[Content]:
        registry = self.domain.workspace.registry(node["source"], with_installed=True)
        own = [Authored(part) for part in _authored(node)]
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

    def graph_id(self, request: GraphRequest) -> str:
        if request.name in self.names:
            self.names.remove(request.name)
            return request.name
        path = PurePosixPath(request.written_path.replace("\\", "/"))
        stem = path.parent.name if path.stem in ("saved_model", "model") else path.stem
        return self.graph_ids.claim(request.name or stem or "graph").replace("~", "-")

    def graph(self, node: placeholder) -> list[Content]:
        request: GraphRequest = node["request"]
        graph_id = self.graph_id(request)
        try:
            analysis, view = open_graph(self.domain, request)
        except InputError:
            notice = Line(["This graph could not be shown; the build's log says why."], "tf-notice")
            return [Box([notice], "tf-graph", graph_anchor(graph_id))]

        caption: list[Content] = []
        notes: dict[Target, list[Content]] = defaultdict(list)
        targets = Targets(view) if request.note_targets else None
        for part in _authored(node):
            if "target" not in part:
                caption.append(Box([Authored(part)], "tf-caption"))
            elif targets is not None and (target := targets.get(name := part["target"])):
                subject = [Line([code(name, "tf-name")])] if targets.is_by_proxy(name) else []
                notes[target].append(Box([*subject, Authored(part)], "tf-authored"))
        strings = "strings" in request.options
        address = address_of(analysis.graph, request.path, request.written_path)
        links, other = self.links(node["docname"]), passed_over(analysis, view, request)
        context = GraphContext(analysis, view, graph_id, links, strings, notes, address, other)

        def on_diagram_error(error: InputError) -> None:
            self.domain.workspace.incomplete.add(node["docname"])
            remedy = "narrow the view, raise tfops_diagram_timeout, or add :no-diagram:"
            self.domain.workspace.warn_once(Cause.DIAGRAM, f"{error}; {remedy}", request.location)

        return [render_graph(context, caption, self.diagram_settings(request), on_diagram_error)]

    def diff(self, node: placeholder) -> list[Content]:
        try:
            diff = open_diff(self.domain, node["request"])
        except SideError:
            notice = "These graphs could not be compared; the build's log says why."
            return [Box([Line([notice], "tf-notice")], "tf-graph")]
        caption = [Box([Authored(part)], "tf-caption") for part in _authored(node)]
        return [render_diff(diff, caption, "strings" in node["request"].options)]

    def diagram_settings(self, request: GraphRequest) -> DiagramSettings | None:
        if "no-diagram" in request.options or self.builder.format not in ("html", "latex"):
            return None
        pdf_folder = Path(self.builder.outdir) if self.builder.format == "latex" else None
        return DiagramSettings(private_folder(), self.config.tfops_diagram_timeout, pdf_folder)


def _is_in_cell(node: nodes.Element) -> bool:
    return node.parent is not None and (
        isinstance(node.parent, nodes.entry) or _is_in_cell(node.parent)
    )


def _dissolve_section(section: nodes.Element) -> None:
    """Outside HTML, a table's cell can't hold a heading."""
    title, *body = section.children
    heading = nodes.paragraph("", "", nodes.strong("", title.astext()))
    section.parent.replace(section, [nodes.target(ids=section["ids"]), heading, *body])


def _authored(node: placeholder) -> list[authored]:
    return [child for child in node.children if isinstance(child, authored)]
