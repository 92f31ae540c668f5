"""The tree of name scopes that a model's steps lie in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.visits import calls, visits
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.graph.views.naming import UniqueNames

MAX_SCOPE_DEPTH = 20
#: TensorFlow's own functions open these scopes inside a layer. Most others end in a node of the
#: scope's own name, and are known by that.
_HELPER = re.compile(
    r"(einsum|batchnorm|moments|cond|then|else|while|body|rnn|\w*cell|embedding_lookup\w*"
    r"|\w+_weights|TensorArray\w+|(Stateful)?PartitionedCall)(_\d+)?"
)


_Path = tuple[str, ...]


@dataclass(slots=True, eq=False)
class Scope:
    name: str = ""
    label: str = ""
    outer: "Scope | None" = None
    #: With those of inner scopes, in order.
    steps: list[Entry] = field(default_factory=list)
    inner: list["Scope"] = field(default_factory=list)
    #: The steps that are in no inner scope, each with its name within this one.
    loose: dict[Entry, str] = field(default_factory=dict)
    #: The names within it that are in use.
    names: UniqueNames = field(default_factory=UniqueNames)
    #: With those of inner scopes.
    loops: int = 0
    is_loop: bool = False
    has_own_node: bool = False

    @property
    def is_helper(self) -> bool:
        """Whether a function of TensorFlow opened it, and not the model's author."""
        return self.has_own_node or _HELPER.fullmatch(self.label[:100]) is not None

    @property
    def wraps_one_op(self) -> bool:
        """Keras 2 makes a layer of each op that is called on its tensors, as converters do."""
        return len(self.steps) == 1 and self.label.startswith(("tf.", "tf_op_layer_"))

    def name_for(self, label: str) -> str:
        return f"{self.name}/{label}" if self.name else label

    def around(self) -> Iterator["Scope"]:
        """It, then those that hold it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer


def scope_tree(flow: Dataflow) -> Scope:
    root = Scope(steps=flow.steps)
    builder = _Builder(flow)
    builder.fill(root, ())
    for entry in flow.entries:
        if entry.op in traits.LOOPS or entry.op == traits.LOOP_CONDITION:
            path = _path(entry)
            while path not in builder.by_path:
                path = path[:-1]
            builder.by_path[path].is_loop = bool(path)
            for outer in builder.by_path[path].around():
                outer.loops += 1
    return root


def _path(entry: Entry) -> _Path:
    """Its scopes, then its own name, which takes in any scopes past the limit."""
    *scopes, last = entry.name.split("/", MAX_SCOPE_DEPTH)
    return *filter(None, scopes), last.replace("/", "|") or "(unnamed)"


class _Builder:
    def __init__(self, flow: Dataflow) -> None:
        self.flow = flow
        self.paths = {step: _path(step) for step in flow.steps}
        self.scopes = {path[:end] for path in self.paths.values() for end in range(1, len(path))}
        self.by_path: dict[_Path, Scope] = {}

    def fill(self, scope: Scope, path: _Path) -> None:
        self.by_path.setdefault(path, scope)
        depth = len(path)
        dissolved = {path}
        inner, loose = self._parted(scope.steps, dissolved, depth)
        while more := [own for own, pieces in inner.items() if self._is_interleaved(pieces)]:
            dissolved.update(more)
            inner, loose = self._parted(scope.steps, dissolved, depth)
        scope.names = UniqueNames("/".join(it[depth:]) for it in (*inner, *dissolved))
        scope.loose = {step: "/".join(self.paths[step][depth:]) for step in loose}
        scope.has_own_node = "" in scope.loose.values()
        for own, pieces in inner.items():
            label = "/".join(own[depth:])
            copies = [copy for piece in pieces for copy in calls(self.flow, piece)]
            main = next((it for it in copies if any(map(self.flow.weights_of, it))), copies[0])
            for steps in copies:
                name = scope.name_for(label if steps is main else scope.names.claim(label))
                scope.inner.append(child := Scope(name, label, scope, steps))
                self.fill(child, own)

    def _parted(
        self, steps: list[Entry], dissolved: set[_Path], depth: int
    ) -> tuple[dict[_Path, list[list[Entry]]], list[Entry]]:
        """The steps of each visit to each inner scope, and the steps that are in none."""
        groups: dict[_Path, list[Entry]] = defaultdict(list)
        loose: list[Entry] = []
        for step in steps:
            path, end = self.paths[step], depth + 1
            while end < len(path) and path[:end] in dissolved:
                end += 1
            # A node named like a scope, as "add" beside "add/y", belongs in it.
            is_inside = path[:end] in self.scopes and path[:end] not in dissolved
            (groups[path[:end]] if is_inside else loose).append(step)
        inner: dict[_Path, list[list[Entry]]] = {path: [] for path in groups}
        pieces = [*inner.values()]
        members = [*groups.values(), *([step] for step in loose)] if groups else []
        for number, piece in visits(self.flow, members):
            if number < len(pieces):
                pieces[number].append(piece)
        return inner, loose

    def _is_interleaved(self, pieces: list[list[Entry]]) -> bool:
        """Whether other layers lie between this scope's own. It is then no layer itself.

        Keras 2's "block1/conv" and "block1/project" have a "re_lu" between them.
        """
        used = (
            frozenset(it for step in piece for it in self.flow.weights_of(step)) for piece in pieces
        )
        return len(pieces) > 1 and len({*filter(None, used)}) > 1
