"""The content of one document's graphs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from sphinx.builders import Builder

from sphinxext.tfops.cache import private_folder
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.address import address_of
from sphinxext.tfops.graph.compat.runtimes import verdicts_on
from sphinxext.tfops.graph.views.naming import UniqueNames
from sphinxext.tfops.graph.views.targets import Target, Targets
from sphinxext.tfops.render.anchors import graph_anchor
from sphinxext.tfops.render.content import Authored, Box, Content, Line, OpLinks, code
from sphinxext.tfops.render.diagram import DiagramSettings
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.page import render_graph
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.graphs import open_graph, passed_over
from sphinxext.tfops.sphinx.placeholders import (
    graph_body,
    placeholder,
)
from sphinxext.tfops.sphinx.records import GraphRequest
from sphinxext.tfops.sphinx.warnings import Cause


class GraphContent:
    def __init__(
        self, builder: Builder, found: Sequence[placeholder], links: Callable[[str], OpLinks]
    ) -> None:
        self.builder = builder
        self.config = builder.config
        self.domain = TensorFlowDomain.of(builder.env)
        self.links = links
        self.names = {node["request"].name for node in found if isinstance(node, graph_body)} - {""}
        self.graph_ids = UniqueNames()
        for name in self.names:
            self.graph_ids.claim(name)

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
            verdicts = verdicts_on(view, request.options)
        except InputError:
            notice = Line(["This graph could not be shown; the build's log says why."], "tf-notice")
            return [Box([notice], "tf-graph", graph_anchor(graph_id))]

        caption: list[Content] = []
        notes: dict[Target, list[Content]] = defaultdict(list)
        targets = Targets(view) if request.note_targets else None
        for part in node.own_text:
            if "target" not in part:
                caption.append(Box([Authored(part)], "tf-caption"))
            elif targets is not None and (target := targets.get(name := part["target"])):
                subject = [Line([code(name, "tf-name")])] if targets.is_by_proxy(name) else []
                notes[target].append(Box([*subject, Authored(part)], "tf-authored"))
        strings = "strings" in request.options
        address = address_of(analysis.graph, request.path, request.written_path)
        links, other = self.links(node["docname"]), passed_over(analysis, view, request)
        context = GraphContext(
            analysis, view, graph_id, links, strings, notes, address, other, verdicts
        )

        def on_diagram_error(error: InputError) -> None:
            self.domain.workspace.incomplete.add(node["docname"])
            remedy = "narrow the view, raise tfops_diagram_timeout, or add :no-diagram:"
            self.domain.workspace.warn_once(Cause.DIAGRAM, f"{error}; {remedy}", request.location)

        return [render_graph(context, caption, self.diagram_settings(request), on_diagram_error)]

    def diagram_settings(self, request: GraphRequest) -> DiagramSettings | None:
        if "no-diagram" in request.options or self.builder.format not in ("html", "latex"):
            return None
        pdf_folder = Path(self.builder.outdir) if self.builder.format == "latex" else None
        return DiagramSettings(private_folder(), self.config.tfops_diagram_timeout, pdf_folder)
