"""The tree of name scopes that a model's steps lie in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Entry

MAX_SCOPE_DEPTH = 20
#: TensorFlow's own functions open these scopes inside a layer. Most others end in a node of the
#: scope's own name, and are known by that.
_HELPER = re.compile(
    r"(einsum|batchnorm|moments|cond|then|else|while|body|rnn|\w*cell|embedding_lookup\w*"
    r"|\w+_weights|TensorArray\w+)(_\d+)?"
)


@dataclass(slots=True, eq=False)
class Scope:
    name: str = ""
    label: str = ""
    outer: "Scope | None" = None
    inner: dict[str, "Scope"] = field(default_factory=dict)
    #: With those of inner scopes, in order.
    steps: list[Entry] = field(default_factory=list)
    #: The steps that are in no inner scope.
    loose: list[Entry] = field(default_factory=list)
    #: With those of inner scopes.
    loops: int = 0
    is_loop: bool = False
    has_own_node: bool = False

    @property
    def is_helper(self) -> bool:
        """Whether a function of TensorFlow opened it, and not the model's author."""
        return self.has_own_node or _HELPER.fullmatch(self.label[:100]) is not None

    def name_for(self, label: str) -> str:
        return f"{self.name}/{label}" if self.name else label

    def around(self) -> Iterator["Scope"]:
        """It, then those that hold it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer


def name_parts(entry: Entry) -> list[str]:
    """Its scopes, then its own name, which takes in any scopes past the limit."""
    *scopes, last = entry.name.split("/", MAX_SCOPE_DEPTH)
    return [*filter(None, scopes), last.replace("/", "|") or "(unnamed)"]


def scope_tree(flow: Dataflow) -> Scope:
    root = Scope()
    places = []
    for step in flow.steps:
        *labels, own = name_parts(step)
        scope = root
        for label in labels:
            if label not in scope.inner:
                scope.inner[label] = Scope(scope.name_for(label), label, scope)
            scope = scope.inner[label]
        places.append((step, scope, own))
    for step, scope, own in places:
        # A node named like a scope, as "add" beside "add/y", belongs in it.
        home = scope.inner.get(own, scope)
        home.has_own_node |= home is not scope
        home.loose.append(step)
        for outer in home.around():
            outer.steps.append(step)
    for entry in flow.entries:
        if entry.op in traits.LOOPS or entry.op == traits.LOOP_CONDITION:
            scope = _nearest(root, entry)
            scope.is_loop = scope is not root
            for outer in scope.around():
                outer.loops += 1
    return root


def _nearest(scope: Scope, entry: Entry) -> Scope:
    for label in name_parts(entry):
        if label not in scope.inner:
            break
        scope = scope.inner[label]
    return scope
