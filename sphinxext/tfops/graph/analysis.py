"""The one way from a graph's origin and an author's options to all that is said of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from typing import Any

from sphinxext.tfops.errors import ChoiceError, InputError
from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.checks.finding import UNKNOWN_OP, Finding
from sphinxext.tfops.graph.compat.needs import Needs, Survey
from sphinxext.tfops.graph.compat.runtimes import check_runtimes
from sphinxext.tfops.graph.compat.tfjs import WebNeeds, web_needs
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers import Origin, read_graph
from sphinxext.tfops.graph.readers.tensorflow_jobs import JobSettings
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.build import Views
from sphinxext.tfops.graph.views.model import (
    MODEL,
    NODES,
    Selection,
    View,
    ViewOptions,
    view_options,
)
from sphinxext.tfops.graph.views.targets import Targets
from sphinxext.tfops.graph.views.trace import ExpansionError
from sphinxext.tfops.registry.registry import Registry

#: Past this many nodes in all, the graphs that were used longest ago are read again when needed.
MAX_KEPT_NODES = 100_000
MAX_KEPT_VIEWS = 8


class Analysis:
    """One graph. Each part is worked out when it is first asked for."""

    def __init__(self, graph: Graph, registry: Registry) -> None:
        self.graph = graph
        self.program = Program(graph, registry)
        self.shapes = Shapes(self.program)
        #: Functions included.
        self.op_counts = Counter(node.op for node in graph.all_nodes())
        self._views: dict[ViewOptions, Views] = {}

    @cached_property
    def findings(self) -> Sequence[Finding]:
        return check_graph(self.shapes)

    @property
    def faults(self) -> list[Finding]:
        """The findings for a docs page. A missing custom op is a need, not a fault."""
        return [finding for finding in self.findings if finding.rule != UNKNOWN_OP]

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.program)

    @cached_property
    def needs(self) -> Needs:
        return self.survey.needs()

    @cached_property
    def web_needs(self) -> WebNeeds:
        """In place of `needs`, for a TensorFlow.js model."""
        return web_needs(self.program)

    def view(self, given: Mapping[str, Any]) -> View:
        """`given` has the parsed value of each option that was used. Raises InputError."""
        options, selection = view_options(given)
        views = self._views_of(options._replace(view=""))
        if "runtimes" in given:
            views.of(MODEL)  # Refuses calls that expand too far to be judged.
            check_runtimes(self.graph, given["runtimes"])
        if options.view or views.default == MODEL:
            return views.selected(options.view, selection)
        is_whole = not selection.include and not selection.exclude
        is_too_long = 0 < selection.max_nodes < self.op_counts.total()
        view = None if is_whole and is_too_long else views.selected(NODES, selection)
        # A list that stops halfway says less than the model does.
        if view is None or view.past_limit:
            with suppress(ExpansionError, ChoiceError):
                model = views.selected(MODEL, selection)
                if model.selected and not _drops_a_note(model, views, selection):
                    return model
        return replace(view or views.selected(NODES, selection), is_by_default=True)

    def _views_of(self, options: ViewOptions) -> Views:
        if options not in self._views:
            if len(self._views) == MAX_KEPT_VIEWS:
                self._views.popitem()
            self._views[options] = Views(self.shapes, options)
        return self._views[options]

    @property
    def kept_nodes(self) -> int:
        return self.op_counts.total() * (1 + len(self._views))


def _drops_a_note(model: View, views: Views, selection: Selection) -> bool:
    """Whether the author has a note on a node that only the nodes view lists."""
    names = selection.noted
    unshown = [*filterfalse(Targets(model).get, names)] if names else []
    return bool(unshown) and any(map(Targets(views.selected(NODES, selection)).get, unshown))


class Analyses:
    """Reads each graph once, for as long as memory allows."""

    def __init__(self, registry: Registry, jobs: JobSettings | None = None) -> None:
        self._registry = registry
        self._jobs = jobs
        #: In the order of their last use.
        self._kept: dict[Origin, Analysis] = {}
        self._failures: dict[Origin, InputError] = {}

    def of(self, origin: Origin) -> Analysis:
        """Raises InputError."""
        analysis = self._kept.pop(origin, None) or self._read(origin)
        while sum(other.kept_nodes for other in self._kept.values()) > MAX_KEPT_NODES:
            del self._kept[next(iter(self._kept))]
        self._kept[origin] = analysis
        return analysis

    def _read(self, origin: Origin) -> Analysis:
        if origin not in self._failures:
            try:
                return Analysis(read_graph(origin, self._jobs), self._registry)
            except InputError as error:
                self._failures[origin] = error
        raise self._failures[origin]
