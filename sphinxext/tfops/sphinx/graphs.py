"""Reads and checks the graphs that pages ask for, and warns at each directive."""

from contextlib import suppress

from sphinxext.tfops.cache import private_folder
from sphinxext.tfops.errors import ChildError, ChoiceError, InputError, NameIndex
from sphinxext.tfops.graph.analysis import Analyses, Analysis
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.graph.readers.tensorflow_jobs import JobSettings
from sphinxext.tfops.graph.views.model import NODES, Entry, Terminal, View
from sphinxext.tfops.graph.views.targets import Target, Targets
from sphinxext.tfops.registry.history import parse_version
from sphinxext.tfops.render.anchors import entry_anchor
from sphinxext.tfops.render.graph.context import layer_anchors, listed_anchors, terminal_anchors
from sphinxext.tfops.sphinx import garbage
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.load_warnings import warn_of_faults, warn_of_version
from sphinxext.tfops.sphinx.records import GraphRequest
from sphinxext.tfops.sphinx.warnings import Cause, warn
from sphinxext.tfops.sphinx.workspace import real_path


def analyses_of(domain: TensorFlowDomain) -> Analyses:
    workspace = domain.workspace
    if workspace.analyses is None:
        seconds = workspace.config.tfops_tensorflow_timeout
        jobs = JobSettings(private_folder(), seconds, not workspace.is_fresh)
        workspace.analyses = Analyses(domain.registry, jobs)
    return workspace.analyses


@garbage.paused()
def open_graph(domain: TensorFlowDomain, request: GraphRequest) -> tuple[Analysis, View]:
    """Raises InputError."""
    text = request.body.text() if request.body else None
    analysis = analyses_of(domain).of(Origin.of(real_path(request.path), text, request.options))
    return analysis, analysis.view({**request.options, "noted": request.note_targets})


def passed_over(analysis: Analysis, view: View, request: GraphRequest) -> View | None:
    """The nodes view, if `view` stands in for it because the file is long."""
    if "view" in request.options or not view.is_model or view.signature or view.is_chosen:
        return None
    with suppress(ChoiceError):  # A glob may match only what the model view has.
        return analysis.view({**request.options, "view": NODES})
    return None


def check_graphs(domain: TensorFlowDomain, docname: str) -> None:
    """Warns of what is wrong with a page's graphs, and records their nodes as link targets."""
    page = domain.pages[docname]
    page.nodes = {}
    release = domain.env.config.tfops_target_version
    for place, request in enumerate(page.graphs):
        try:
            analysis, view = open_graph(domain, request)
        except InputError as error:
            page.has_failed = True
            _warn_of(error, request)
            continue
        reading = analysis.graph.reading
        for path in reading.also_read:
            domain.note_input(docname, "file", path)
        if reading.run_id:
            page.run_ids[place] = reading.run_id
        if view.problem:
            page.has_failed = True
            _warn_of(view.problem, request)
        warn_of_faults(analysis, _subject(request), request.location)
        if release:
            warn_of_version(analysis, parse_version(release), _subject(request), request.location)
        if request.name or request.note_targets:
            anchors = _anchors(view, request.name)
            _warn_of_notes(anchors, request)
            if request.name:
                if other := passed_over(analysis, view, request):
                    _add_kept_anchors(anchors, other, request.name)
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
    """A link leads to a node before an input or output of the same name."""
    targets, of_terminals = Targets(view), terminal_anchors(graph_id, view)
    of_layers = layer_anchors(graph_id, view)

    def anchor(part: Target | None) -> str:
        if isinstance(part, Terminal):
            return of_terminals.get(part, "")
        if isinstance(part, Layer):
            row = view.outline.row_of(part)
            return of_layers[row] if row else ""
        return entry_anchor(graph_id, part.key) if part else ""

    return {
        name: anchor(part if isinstance(part, Entry) else targets[name])
        for name in targets
        for part in [targets.parts.get(name)]
    }


def _add_kept_anchors(anchors: dict[str, str], passed: View, graph_id: str) -> None:
    """A page keeps the anchors of the nodes view that it passed over, so links to them hold."""
    kept = listed_anchors(graph_id, passed)
    for name, anchor in _anchors(passed, graph_id).items():
        if anchor in kept and not anchors.get(name):
            anchors[name] = anchor


def _warn_of_notes(anchors: dict[str, str], request: GraphRequest) -> None:
    names = NameIndex(anchors)
    for target in request.note_targets:
        if target not in anchors:
            message = f"has no node, layer, input or output {target!r}{names.suggestion(target)}"
        elif not anchors[target]:
            message = f"has the node {target!r}, but this view doesn't list it"
        else:
            continue
        warn(
            Cause.UNKNOWN_NODE,
            f"a note is not shown: {_subject(request)} {message}",
            request.location,
        )
