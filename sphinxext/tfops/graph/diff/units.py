"""A layer, a node, an input or an output, in the form in which two are compared."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sphinxext.tfops.graph.diff.model import end_name
from sphinxext.tfops.graph.layers.model import Kind, Layer
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.values import DType, Shape, Value

_COUNTER = re.compile(r"_\d{1,9}(?![^_/~])|~\d{1,9}$")


def without_counters(name: str) -> str:
    """Turns "model_1/dense_7_1" into "model/dense"."""
    return _COUNTER.sub("", name)


def is_linear(kind: Kind) -> bool:
    return kind.is_recognised and ("Dense" in kind.name or "Conv" in kind.name)


class Trait(NamedTuple):
    value: Value | str
    is_private: bool = False


#: By the op that has it, or "" for the whole, and its subject.
Traits = dict[tuple[str, str], Trait]


def ports_taken(ports: Sequence[int]) -> Traits:
    """Which of its sources' outputs something takes. Nothing if it is always the first."""
    return {("", "outputs taken"): Trait(tuple(ports))} if any(ports) else {}


class Insides(NamedTuple):
    """What only a layer has."""

    ops: Sequence[str]
    #: Lines, in no order, that say how its nodes are joined. See `layer_units._Describer`.
    wiring: Sequence[str]
    weights: Sequence[tuple[DType | None, Shape | None]]
    #: The traits that may also change because the sizes of its inputs did.
    sized: Traits
    output: tuple[DType | None, Shape | None]
    #: The shapes of its inputs.
    taken: Sequence[tuple[DType | None, Shape | None]]
    #: The scopes around it, from the outermost, each with its label.
    scopes: Sequence[tuple[Layer, str]]
    #: The file doesn't hold the value of one of its small constants.
    lacks_values: bool


@dataclass(slots=True, eq=False)
class Unit:
    name: str
    label: str
    kind: Kind
    end: Literal["", "input", "output"] = ""
    #: What is its own, whatever the size of its inputs.
    traits: Traits = field(default_factory=dict)
    insides: Insides | None = None
    #: What an input is fed.
    dtype: DType | None = None
    #: It only gives its input another type.
    is_cast: bool = False
    #: The function that it applies, if that is all it does. Two kinds of layer may do the same.
    activation: str = ""
    sources: list["Unit"] = field(default_factory=list)
    #: Whether the order of its sources means something.
    is_ordered: bool = True
    #: Each with the place at which it takes this one.
    users: list[tuple["Unit", int]] = field(default_factory=list)

    @classmethod
    def of_end(cls, end: Literal["input", "output"], terminal: Terminal) -> "Unit":
        name = end_name(terminal)
        return cls(name, name, Kind(end), end, dtype=terminal.dtype)

    @property
    def likeness(self) -> Hashable:
        # As text, so that NaN equals itself.
        return self.activation or self.kind, repr(sorted(self.traits.items()))

    @property
    def outline(self) -> Hashable:
        """What stays the same when a model is made wider or narrower."""
        kind = self.kind
        return kind.name, dict(kind.settings).get("kernel"), dict(kind.settings).get("stride")

    def ported_sources(self) -> list[tuple["Unit", int]]:
        return [(it, port if self.is_ordered else 0) for port, it in enumerate(self.sources)]


def connected(units: Iterable[Unit]) -> list[Unit]:
    """Fills in the users. Each comes after its sources, in an order that is not the file's."""
    ordered: list[Unit] = []
    seen: set[Unit] = set()
    for start in sorted(units, key=lambda unit: (unit.end != "output", unit.name)):
        stack = [] if start in seen else [(start, iter(start.sources))]
        seen.add(start)
        while stack:
            if (source := next(stack[-1][1], None)) is None:
                ordered.append(stack.pop()[0])
            elif source not in seen:
                seen.add(source)
                stack.append((source, iter(source.sources)))
    for unit in ordered:
        for source, port in unit.ported_sources():
            source.users.append((unit, port))
    return ordered
