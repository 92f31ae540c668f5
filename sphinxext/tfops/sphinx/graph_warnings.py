"""Checks the graphs that pages ask for, once all documents are read."""

from sphinxext.tfops.errors import ChildError, ChoiceError, InputError, NameIndex
from sphinxext.tfops.graph.views.model import View
from sphinxext.tfops.graph.views.targets import node_targets, terminal_targets
from sphinxext.tfops.registry.history import Version
from sphinxext.tfops.render.anchors import entry_anchor, slug
from sphinxext.tfops.render.graph.context import terminal_anchors
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.graphs import graphs_of
from sphinxext.tfops.sphinx.load_warnings import warn_of_faults, warn_of_version
from sphinxext.tfops.sphinx.records import GraphRequest
from sphinxext.tfops.sphinx.warnings import Cause, warn


def analyse(domain: TensorFlowDomain, docname: str, target: Version | None) -> None:
    """Warns of what is wrong with a page's graphs, and records their nodes as link targets."""
    page = domain.pages[docname]
    page.nodes = {}
    for place, request in enumerate(page.graphs):
        try:
            loaded, report, view = graphs_of(domain).open(request)
        except InputError as error:
            page.has_failed = True
            _warn_of(error, request)
            continue
        for path in loaded.also_read:
            domain.note_input(docname, "file", path)
        if loaded.run_id:
            page.run_ids[place] = loaded.run_id
        if loaded.problem:
            page.has_failed = True
            _warn_of(loaded.problem, request)
        warn_of_faults(report, _subject(request), request.location)
        if target:
            warn_of_version(report, target, _subject(request), request.location)
        if request.name or request.note_targets:
            anchors = _anchors(view, slug(request.name))
            _warn_of_notes(anchors, request)
            if request.name:
                page.nodes[place] = anchors


def _subject(request: GraphRequest) -> str:
    return request.written_path or "the graph"


def _warn_of(error: InputError, request: GraphRequest) -> None:
    causes = {ChoiceError: Cause.OPTION, ChildError: Cause.TENSORFLOW}
    message = error.about(request.written_path) if request.written_path else str(error)
    if error.line and not request.written_path:
        message = f"line {error.line} of the body: {error}"
    warn(causes.get(type(error), Cause.UNREADABLE), message, request.location)


def _anchors(view: View, graph_id: str) -> dict[str, str]:
    of_terminals = terminal_anchors(graph_id, view)
    anchors = {name: of_terminals.get(one, "") for name, one in terminal_targets(view).items()}
    for name, entry in node_targets(view).items():
        anchors[name] = entry_anchor(graph_id, entry.key) if entry else anchors.get(name, "")
    return anchors


def _warn_of_notes(anchors: dict[str, str], request: GraphRequest) -> None:
    names = NameIndex(anchors)
    for target in request.note_targets:
        if target not in anchors:
            message = f"has no node, input or output {target!r}{names.suggestion(target)}"
        elif not anchors[target]:
            message = f"has the node {target!r}, but this view doesn't list it"
        else:
            continue
        warn(
            Cause.UNKNOWN_NODE,
            f"a note is not shown: {_subject(request)} {message}",
            request.location,
        )
