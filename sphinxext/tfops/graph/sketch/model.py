"""A sketch: the boxes and arrows of a diagram, before layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from os.path import commonprefix

from sphinxext.tfops.graph.views.model import Edge, Entry


class PartKind(Enum):
    OP = auto()
    INPUT = auto()
    OUTPUT = auto()
    #: A closed name scope.
    SCOPE = auto()
    #: Boxes that were merged.
    GROUP = auto()
    #: Further copies of the block before it.
    REPEAT = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """One box."""

    kind: PartKind
    name: str
    entries: Sequence[Entry]
    #: The opened scopes around it, outermost first.
    scopes: tuple[str, ...] = ()
    #: For a REPEAT, how many copies it stands for.
    copies: int = 0

    @property
    def is_terminal(self) -> bool:
        return self.kind in (PartKind.INPUT, PartKind.OUTPUT)


@dataclass(frozen=True, eq=False)
class Sketch:
    #: Roughly in dependency order.
    parts: Sequence[Part]
    #: The tensor that an arrow carries; None for a control input or a call.
    arrows: dict[tuple[Part, Part], Edge | None]
    #: What the picture leaves out, as sentences.
    omissions: tuple[str, ...] = ()

    @cached_property
    def before(self) -> dict[Part, list[Part]]:
        return self._neighbours((head, tail) for tail, head in self.arrows)

    @cached_property
    def after(self) -> dict[Part, list[Part]]:
        return self._neighbours(self.arrows)

    def _neighbours(self, pairs: Iterable[tuple[Part, Part]]) -> dict[Part, list[Part]]:
        neighbours: dict[Part, list[Part]] = {part: [] for part in self.parts}
        for part, other in pairs:
            neighbours[part].append(other)
        return neighbours

    def merged(self, runs: Iterable[Sequence[Part]], copies: Sequence[int] = ()) -> "Sketch":
        """With each run as one box, where its last part stood. `copies` makes them REPEATs."""
        replacement: dict[Part, Part] = {}
        for index, run in enumerate(runs):
            if len(run) > 1 or copies:
                replacement.update(dict.fromkeys(run, _merge(run, copies[index] if copies else 0)))
        parts = dict.fromkeys(replacement.get(part, part) for part in reversed(self.parts))
        arrows: dict[tuple[Part, Part], Edge | None] = {}
        for (tail, head), edge in self.arrows.items():
            add_arrow(arrows, replacement.get(tail, tail), replacement.get(head, head), edge)
        return Sketch([*parts][::-1], arrows, self.omissions)


def add_arrow(
    arrows: dict[tuple[Part, Part], Edge | None], tail: Part, head: Part, edge: Edge | None
) -> None:
    """Of several tensors between two boxes, the one of highest rank says the most."""
    if tail is not head:
        known = arrows.get((tail, head))
        arrows[tail, head] = edge if known is None or _rank(edge) > _rank(known) else known


def _rank(edge: Edge | None) -> int:
    shape = edge.shape if edge else None
    return len(shape.dims or ()) if shape else -1


def _merge(run: Sequence[Part], copies: int) -> Part:
    scopes = tuple(commonprefix([part.scopes for part in run]))
    entries = [entry for part in run for entry in part.entries]
    first, last = run[0].name.partition(" … ")[0], run[-1].name.rpartition(" … ")[2]
    # "block1_conv" and "block1_relu" make "block1".
    shared = commonprefix([f"{part.name}/" for part in run])
    shared = shared[: max(shared.rfind("/"), shared.rfind("_"), 0)]
    is_telling = len(shared) >= len(first.partition("/")[0]) / 2 and not copies
    name = shared if shared and is_telling else f"{first} … {last}"
    return Part(PartKind.REPEAT if copies else PartKind.GROUP, name, entries, scopes, copies)
