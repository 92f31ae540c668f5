"""A layer: a name scope, or a run of nodes with one purpose."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sphinxext.tfops.graph.views.model import Edge, Entry


class Kind(NamedTuple):
    #: Keras's name where the layer is recognised; else its main ops, or what it is made of.
    name: str
    #: The telling ones, each a name and a value in words: ("filters", "64 filters").
    settings: tuple[tuple[str, str], ...] = ()
    activation: str = ""
    is_recognised: bool = True

    def __str__(self) -> str:
        details = [*(text for _, text in self.settings), *filter(None, [self.activation])]
        if self.settings and self.settings[0][0] == "kernel":
            return f"{self.name} {', '.join(details)}"
        return ", ".join([self.name, *details])


class Loop(NamedTuple):
    #: None when only a run will tell.
    trips: int | None


@dataclass(slots=True, eq=False)
class Layer:
    """Only a layer without children has nodes and weights of its own."""

    #: Its full scope, or the name of its main node.
    name: str
    #: What its row and its box call it.
    label: str
    kind: Kind
    children: list["Layer"] = field(default_factory=list)
    #: The nodes that work on the model's data, in order.
    steps: list["Entry"] = field(default_factory=list)
    #: Those, with the nodes that serve them: shape arithmetic, assertions, loop plumbing.
    entries: list["Entry"] = field(default_factory=list)
    weights: list["Entry"] = field(default_factory=list)
    #: The earlier layer that holds weights which this one uses too.
    shares_with: "Layer | None" = None
    #: The layers without children, and the model's inputs, that it takes data from.
    sources: list["Layer | Entry"] = field(default_factory=list)
    #: The tensors that leave it, each with the layer that takes it; None for the model's caller.
    exits: list[tuple["Edge", "Layer | None"]] = field(default_factory=list)
    output: "Edge | None" = None
    parameters: int = 0
    multiply_adds: int | None = 0
    loop: Loop | None = None
    #: Neighbouring layers that are shown as one, though no scope of the file joins them.
    is_block: bool = False

    def __repr__(self) -> str:
        """Not its fields, which lead to all other layers along every path."""
        return f"Layer({self.name!r})"

    def walk(self) -> Iterator["Layer"]:
        """It, then all that it holds."""
        return walk([self])

    def leaves(self) -> list["Layer"]:
        return [layer for layer in self.walk() if not layer.children] if self.children else [self]


def walk(layers: Iterable[Layer]) -> Iterator[Layer]:
    pending = [*layers][::-1]
    while pending:
        yield (layer := pending.pop())
        pending += layer.children[::-1]


def total_cost(layers: Sequence[Layer]) -> int | None:
    counts = [layer.multiply_adds for layer in layers]
    return None if None in counts else sum(filter(None, counts))
