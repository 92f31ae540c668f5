"""What a graph needs in order to load: a release of TensorFlow, packages, and Python.

Loading means that the release accepts the op and attributes of every node that can run. What the
registry doesn't record, such as shape functions and kernels, is not weighed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.compat.releases import (
    Limit,
    node_limits,
    object_graph_limits,
    require_on_record,
    version_limits,
)
from sphinxext.tfops.graph.compat.xla import compiled_functions, is_xla_op
from sphinxext.tfops.graph.model import Loader, Node
from sphinxext.tfops.graph.ops.traits import PYTHON_OPS
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.history import Releases, Version
from sphinxext.tfops.registry.packages import Package, package_of


class Decider(NamedTuple):
    """A fact of the graph that rules out some releases."""

    #: In Markdown: "attribute `explicit_paddings` of `MaxPool`".
    text: str
    op: str
    attr: str
    value: str
    #: The next release that takes it; where none does, the first of those that no longer do.
    version: Version
    #: The first node that shows it, and that node's function. Empty where there is none.
    node: str
    function: str


class Needs(NamedTuple):
    #: The oldest release that loads the graph. OLDEST means that one or earlier.
    release: Version
    deciders: tuple[Decider, ...]
    #: What `release` would be without the attributes that are at their defaults, if lower.
    release_if_stripped: Version | None
    #: Set when the newest release doesn't load the graph. Below `release` when none does.
    last_release: Version | None
    last_deciders: tuple[Decider, ...]
    #: The releases between the oldest and the last that don't load it.
    gaps: tuple[Version, ...]
    #: Attributes away from their defaults that `release` passes over, so results may differ.
    ignored: tuple[Decider, ...]
    python_ops: tuple[str, ...]
    packages: Mapping[Package, tuple[str, ...]]
    #: Ops that only the project's own sources define.
    custom_ops: tuple[str, ...]
    unknown_ops: tuple[str, ...]
    #: Whether it has ops that only XLA runs, or functions that XLA must compile.
    xla: bool
    xla_ops: tuple[str, ...]
    #: The ``TypeSpec`` classes from outside TensorFlow that its signatures use.
    python_types: tuple[str, ...]
    #: Whether ``tf.saved_model.load`` needs Keras 2 to restore its optimizer.
    keras_2: bool


class Survey:
    """One pass over the nodes that loading instantiates."""

    def __init__(self, program: Program) -> None:
        graph, registry = program.graph, program.registry
        #: Each with the first node that shows it, and that node's function.
        self.limits = dict.fromkeys([*version_limits(graph), *object_graph_limits(graph)], ("", ""))
        is_tensorflows: dict[str, bool] = {}
        self.program = program
        for node, function in _loaded_nodes(program):
            op = node.op
            if not op or op in program.functions:
                continue
            if op not in is_tensorflows:
                was_once = history.op_removed(op) is not None and registry.op(op) is None
                is_tensorflows[op] = was_once or op in bundled.names()
            for limit in node_limits(node) if is_tensorflows[op] else ():
                self.limits.setdefault(limit, (node.name, function))
        self.ops = sorted(is_tensorflows)
        self.foreign_ops = [op for op in self.ops if not is_tensorflows[op]]

    def needs(self) -> Needs:
        registry = self.program.registry
        limits = list(self.limits)
        every, loading = sorted(history.every_release()), _loading(limits)
        first, last = _bounds(limits)
        before = max((release for release in every if release < first), default=None)
        after = min((release for release in every if release > last), default=None)
        stripped = min(_loading([limit for limit in limits if not limit.is_default]), default=first)

        by_package: dict[Package | None, list[str]] = defaultdict(list)
        for op in self.foreign_ops:
            by_package[package_of(op)].append(op)
        xla_ops = tuple(filter(is_xla_op, self.ops))
        objects = self.program.graph.loading.object_graph
        types = objects.registered_types if objects else ()

        return Needs(
            release=first,
            deciders=tuple(it for it in self.refusing(before) if it.version >= first),
            release_if_stripped=stripped if stripped < first else None,
            last_release=last if after else None,
            last_deciders=tuple(it for it in self.refusing(after) if it.version == after),
            gaps=tuple(it for it in every if first <= it <= last and it not in loading),
            ignored=tuple(it for it in self.ignoring(first) if it.version > first),
            python_ops=tuple(op for op in self.ops if op in PYTHON_OPS),
            packages={package: tuple(ops) for package, ops in by_package.items() if package},
            custom_ops=tuple(op for op in by_package.get(None, ()) if registry.op(op)),
            unknown_ops=tuple(op for op in by_package.get(None, ()) if not registry.op(op)),
            xla=bool(xla_ops or compiled_functions(self.program)),
            xla_ops=xla_ops,
            python_types=tuple(name for name in types if not name.startswith("tf.")),
            keras_2=bool(objects and objects.needs_keras_2),
        )

    def obstacles(self, target: Version) -> list[Decider]:
        """What stops the graph from loading in one release, foreign ops aside.

        Raises InputError if the release is not on record.
        """
        require_on_record(target)
        return self.refusing(target)

    def refusing(self, release: Version | None) -> list[Decider]:
        """The latest first, and ops before attributes."""
        return self._deciders(release, lambda limit: limit.refused_by)

    def ignoring(self, release: Version) -> list[Decider]:
        return self._deciders(release, lambda limit: limit.ignored_by)

    def _deciders(
        self, release: Version | None, against: Callable[[Limit], Releases]
    ) -> list[Decider]:
        by_text: dict[str, Decider] = {}
        for it, example in self.limits.items():
            if release and release in against(it) and it.text not in by_text:
                version = _turning_point(release, against(it) | it.refused_by)
                by_text[it.text] = Decider(it.text, it.op, it.attr, it.value, version, *example)
        return sorted(by_text.values(), key=lambda it: (it.version, not it.attr), reverse=True)


def _turning_point(release: Version, against: Releases) -> Version:
    """The next release that is not `against`; with none, the first of the last run that is."""
    taking = history.every_release() - against
    if later := [it for it in taking if it > release]:
        return min(later)
    return min(it for it in against if it > max(taking, default=(0, 0)))


def _loaded_nodes(program: Program) -> Iterator[tuple[Node, str]]:
    graph = program.graph
    # The loader of a SavedModel builds every function; an importer, only those that nodes name.
    is_whole = Loader.PYTHON in graph.loaders
    loaded = set(graph.functions if is_whole else program.reachable(graph.nodes, program.callees))
    yield from ((node, "") for node in graph.nodes)
    for function in filter(loaded.__contains__, graph.functions):
        yield from ((node, function.name) for node in function.nodes)


def _loading(limits: Sequence[Limit]) -> list[Version]:
    return sorted(history.every_release().difference(*(limit.refused_by for limit in limits)))


def _bounds(limits: Sequence[Limit]) -> tuple[Version, Version]:
    """The oldest and newest release that load, or else the two demands that clash."""
    if loading := _loading(limits):
        return loading[0], loading[-1]
    newest = max(history.every_release())
    each = [_loading([limit]) or [newest] for limit in limits]
    return max(releases[0] for releases in each), min(releases[-1] for releases in each)
