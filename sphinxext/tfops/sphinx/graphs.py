"""The graphs of one build, kept in memory from their analysis until their pages are written."""

from dataclasses import dataclass, field

from sphinxext.tfops.cache import private_folder
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.load import Loaded, Origin, load
from sphinxext.tfops.graph.report import Report
from sphinxext.tfops.graph.tensorflow_jobs import JobSettings
from sphinxext.tfops.graph.views.build import build_view
from sphinxext.tfops.graph.views.model import View, ViewOptions, view_options
from sphinxext.tfops.graph.views.select import select
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.records import GraphRequest
from sphinxext.tfops.sphinx.workspace import real_path

#: Past this many nodes in all, the graphs that were used longest ago are read again when needed.
MAX_KEPT_NODES = 100_000
MAX_KEPT_VIEWS = 8


@dataclass
class _Kept:
    loaded: Loaded
    report: Report
    views: dict[ViewOptions, View] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.report.op_counts.total() * (1 + len(self.views))


class Graphs:
    def __init__(self, domain: TensorFlowDomain) -> None:
        self.domain = domain
        #: In the order of their last use.
        self._kept: dict[Origin, _Kept] = {}
        self._failures: dict[Origin, InputError] = {}
        workspace = domain.workspace
        seconds = workspace.config.tfops_tensorflow_timeout
        self._jobs = JobSettings(private_folder(), seconds, not workspace.is_fresh)

    def open(self, request: GraphRequest) -> tuple[Loaded, Report, View]:
        """Raises InputError."""
        given = request.options
        origin = Origin(
            real_path(request.path),
            request.body.text() if request.body else None,
            "python" in given,
            given.get("tags"),
            "infer-shapes" in given,
        )
        kept = self._kept.pop(origin, None) or self._read(origin)
        while sum(other.size for other in self._kept.values()) > MAX_KEPT_NODES:
            del self._kept[next(iter(self._kept))]
        self._kept[origin] = kept

        options, selection = view_options(given)
        if options not in kept.views:
            if len(kept.views) == MAX_KEPT_VIEWS:
                kept.views.popitem()
            kept.views[options] = build_view(kept.report.program, options)
        return kept.loaded, kept.report, select(kept.views[options], selection)

    def _read(self, origin: Origin) -> _Kept:
        if origin in self._failures:
            raise self._failures[origin]
        try:
            loaded = load(origin, self._jobs)
        except InputError as error:
            self._failures[origin] = error
            raise
        return _Kept(loaded, Report.on(loaded.graph, self.domain.registry))


def graphs_of(domain: TensorFlowDomain) -> Graphs:
    """The one instance for this build."""
    workspace = domain.workspace
    if not isinstance(workspace.graphs, Graphs):
        workspace.graphs = Graphs(domain)
    return workspace.graphs
