"""What changed between two models: for a caller first, and then inside."""

from typing import NamedTuple

from sphinxext.tfops.graph.diff.callers import interface_changes
from sphinxext.tfops.graph.diff.model import Change, Side
from sphinxext.tfops.graph.diff.needs import needs_changes
from sphinxext.tfops.graph.diff.parts import Inside, part_changes


class Diff(NamedTuple):
    old: Side
    new: Side
    #: Those that break a caller come first.
    changes: list[Change]
    #: The layers that only follow a change before them, with other sizes.
    resized: int

    @property
    def is_breaking(self) -> bool:
        return any(change.is_breaking for change in self.changes)


def compare(old: Side, new: Side, signature: str = "") -> Diff:
    """With a `signature`, the others are not compared."""
    inner = part_changes(old.view, new.view) if old.view and new.view else Inside([], 0, {})
    outer = [*interface_changes(old, new, signature, inner.renames), *needs_changes(old, new)]
    changes = sorted([*outer, *inner.changes], key=lambda change: not change.is_breaking)
    return Diff(old, new, changes, inner.resized)
