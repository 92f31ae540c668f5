"""Parts a model's steps into layers: by name scope, and where there is none by runs of nodes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.kinds import kind_of, main_ops
from sphinxext.tfops.graph.layers.model import Kind, Layer
from sphinxext.tfops.graph.layers.run import Run
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Entry

MAX_SCOPE_DEPTH = 12
_MAX_RUN = 14
#: TensorFlow's own functions open these scopes inside a layer. Most others end in a node of the
#: scope's own name, and are known by that.
_HELPER_SCOPE = re.compile(
    r"(einsum|batchnorm|moments|cond|while|body|rnn|\w*cell|embedding_lookup\w*|\w+_weights)(_\d+)?"
)


@dataclass(slots=True)
class _Scope:
    name: str
    label: str
    #: With those of inner scopes, in order.
    steps: list[Entry] = field(default_factory=list)
    loose: list[Entry] = field(default_factory=list)
    inner: dict[str, "_Scope"] = field(default_factory=dict)
    loops: int = 0
    has_own_node: bool = False

    @property
    def is_helper(self) -> bool:
        return self.has_own_node or _HELPER_SCOPE.fullmatch(self.label[:100]) is not None


def find_layers(flow: Dataflow) -> list[Layer]:
    """With only their names, kinds, steps and children."""
    root = _scopes(flow)
    finder = _Finder(flow, root)
    return finder.inside(root, in_loop=False)


def _scopes(flow: Dataflow) -> _Scope:
    root = _Scope("", "")
    scopes = {"": root}

    def scope_of(name: str) -> _Scope:
        if name not in scopes:
            outer, _, label = name.rpartition("/")
            scopes[name] = scope_of(outer).inner[label] = _Scope(name, label)
        return scopes[name]

    def path_of(entry: Entry) -> str:
        return "/".join(entry.name.split("/", MAX_SCOPE_DEPTH)[:-1]).lstrip("/")

    def around(scope: _Scope) -> Iterator[_Scope]:
        while scope is not root:
            yield scope
            scope = scopes[scope.name.rpartition("/")[0]]
        yield root

    paths = [scope_of(path_of(step)) for step in flow.steps]
    for step, scope in zip(flow.steps, paths, strict=True):
        # A node named like a scope, as "add" beside "add/y", belongs in it.
        scope = scopes.get(step.name, scope) if step.name else scope
        scope.has_own_node |= scope.name == step.name
        scope.loose.append(step)
        for outer in around(scope):
            outer.steps.append(step)
    for entry in flow.entries:
        if entry.op in traits.LOOPS or entry.op == traits.LOOP_CONDITION:
            name = entry.name if entry.name in scopes else path_of(entry)
            for outer in around(scopes[name]) if name in scopes else ():
                outer.loops += 1
    return root


class _Finder:
    def __init__(self, flow: Dataflow, root: _Scope) -> None:
        self.flow = flow
        self.anchors = {
            step for step in flow.steps if step.op in parts.ANCHORS and flow.weights_of(step)
        }
        self.total = len(root.steps)

    def inside(self, scope: _Scope, in_loop: bool) -> list[Layer]:
        in_loop = in_loop or scope.loops > sum(inner.loops for inner in scope.inner.values())
        layers = [self.layer(inner, in_loop) for inner in scope.inner.values() if inner.steps]
        for steps, kind in self.runs(scope.loose):
            main = next((step for step in steps if self.flow.weights_of(step)), steps[0])
            name = f"{scope.name}/{main.op}" if main.name == scope.name else main.name
            label = name.removeprefix(f"{scope.name}/") if scope.name else name
            layers.append(Layer(name, label, kind, steps=steps))
        return layers

    def layer(self, scope: _Scope, in_loop: bool) -> Layer:
        run = Run(self.flow, scope.steps, scope.label, scope.loops, in_loop)
        kind = kind_of(run)
        if kind and self.is_wrapper(scope, run, kind):
            kind = None
        elif not kind and not self.holds_layers(scope, run):
            kind = main_ops(run)
        if kind:
            return Layer(scope.name, scope.label, kind, steps=scope.steps)
        children = self.inside(scope, in_loop)
        if len(children) > 1:
            return Layer(scope.name, scope.label, main_ops(run), children)
        (only,) = children
        if not scope.inner or all(inner.is_helper for inner in scope.inner.values()):
            only.name, only.label = scope.name, scope.label
        else:
            only.label = f"{scope.label}/{only.label}"
        return only

    def is_wrapper(self, scope: _Scope, run: Run, kind: Kind) -> bool:
        """Whether the layer that a scope looks like is really one or more of those inside it."""
        own = [inner for inner in scope.inner.values() if inner.steps and not inner.is_helper]
        if not run.weights:
            return bool(own) and len(scope.steps) == self.total
        if kind.name in ("TimeDistributed", "Bidirectional"):
            return sum(inner.loops for inner in own) == 2 and len(own) == 1
        weighted = [inner for inner in own if any(map(self.flow.weights_of, inner.steps))]
        if len(weighted) == 1 and not any(map(self.flow.weights_of, scope.loose)):
            inner = weighted[0]
            return kind_of(Run(self.flow, inner.steps, inner.label, inner.loops)) is not None
        return kind.name.startswith("Separable") and len(weighted) > 1

    def holds_layers(self, scope: _Scope, run: Run) -> bool:
        """Without a layer inside it, a scope is one step of the model, however long."""
        if not self.anchors.isdisjoint(scope.steps):
            return True
        inner = (Run(self.flow, it.steps, it.label) for it in scope.inner.values() if it.steps)
        if run.weights and any(it.weights and kind_of(it) for it in inner):
            return True
        return not self.anchors and len(scope.steps) > max(self.total / 2, 1)

    def runs(self, loose: Sequence[Entry]) -> Iterator[tuple[list[Entry], Kind]]:
        free = dict.fromkeys(loose)
        for step in loose:
            if step not in free:
                continue
            found = None
            for steps in self.closed_runs(step, free):
                if (kind := kind_of(Run(self.flow, steps))) is not None:
                    found = steps, kind
                    break
            if found is None:
                single = Run(self.flow, [step])
                found = [step], kind_of(single) or main_ops(single)
            for taken in found[0]:
                del free[taken]
            yield found

    def closed_runs(self, first: Entry, free: dict[Entry, None]) -> list[list[Entry]]:
        """The runs from a step that only their last step's output leaves, the longest first."""
        flow = self.flow
        # A spelled-out activation or normalisation takes its input more than once.
        shared = [it for it in flow.sources[first] if 1 < len(flow.users[it]) <= 4]
        if first not in self.anchors and (len(flow.sources[first]) != 1 or not shared):
            return []
        steps, closed = [first], []
        known = {first} if first in self.anchors else {first, *shared}
        wanted: dict[Entry, int] = defaultdict(int)
        pending = [user for source in known for user in flow.users[source][:_MAX_RUN]]
        pending.sort(key=flow.position.__getitem__)
        while len(steps) < _MAX_RUN:
            ready = (it for it in pending if it not in known and known >= {*flow.sources[it]})
            step = next((it for it in ready if it in free and it.op not in parts.ANCHORS), None)
            if step is None:
                break
            steps.append(step)
            known.add(step)
            pending += flow.users[step][:_MAX_RUN]
            for source in flow.sources[step]:
                wanted[source] += 1
            is_closed = all(
                0 < wanted[it] == len(flow.users[it]) and it not in flow.results
                for it in steps[:-1]
            )
            if is_closed and step.op not in parts.LAYOUT:
                closed.append([*steps])
        return closed[::-1]
