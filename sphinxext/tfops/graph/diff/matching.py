"""Pairs the parts of two models: by name, then by structure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from sphinxext.tfops.graph.diff.aligning import common_places
from sphinxext.tfops.graph.diff.units import Unit, without_counters

Key = Callable[[Unit], Hashable]
#: Each paired unit, of either model, with its partner.
Partners = dict[Unit, Unit]


def pair_units(
    old: Sequence[Unit], new: Sequence[Unit], name_of: Key, likeness_of: Key
) -> Partners:
    """Both are in the order of `units.connected`. A unit whose `name_of` is empty has no name."""
    matching = _Matching(old, new)
    matching.pair_unique(lambda unit: (unit.end, unit.name) if unit.end else name_of(unit))
    if matching.is_complete:
        return matching.partner
    numbers: dict[Hashable, int] = {}
    likeness = {it: numbers.setdefault(likeness_of(it), len(numbers)) for it in (*old, *new)}
    # All that lies before a change has the same past, and all after it the same future.
    past = matching.contexts(likeness, is_past=True)
    future = matching.contexts(likeness, is_past=False)
    exact: list[Key] = [
        lambda unit: (past[unit], future[unit]),
        lambda unit: past[unit] if unit.sources else None,
        lambda unit: future[unit] if unit.users else None,
    ]
    for key in exact:
        matching.pair_unique(key)
        matching.grow(key)
    for key in (likeness.__getitem__, lambda unit: unit.kind):
        matching.pair_aligned(key)
        matching.grow(key)
    # What has moved has other neighbours. What was changed or replaced has the same.
    matching.pair_unique(lambda unit: (likeness[unit], _stem(unit)) if unit.sources else None)
    matching.grow(lambda unit: unit.kind.name)
    matching.grow(lambda unit: unit.end)
    matching.pair_unique(matching.place)
    return matching.partner


def _stem(unit: Unit) -> str:
    return without_counters(unit.label)


class _Matching:
    def __init__(self, old: Sequence[Unit], new: Sequence[Unit]) -> None:
        self.old, self.new = old, new
        self.partner: Partners = {}

    @property
    def is_complete(self) -> bool:
        return len(self.partner) == 2 * min(len(self.old), len(self.new))

    def _free(self, units: Iterable[Unit]) -> list[Unit]:
        return [unit for unit in units if unit not in self.partner]

    def _pair(self, one: Unit, other: Unit) -> bool:
        is_possible = one.end == other.end and not (one in self.partner or other in self.partner)
        if is_possible:
            self.partner[one], self.partner[other] = other, one
        return is_possible

    def _identity(self, unit: Unit) -> Hashable:
        return frozenset((unit, self.partner.get(unit)))

    def place(self, unit: Unit) -> Hashable:
        """The same for two units between the same neighbours."""
        sources = frozenset(map(self._identity, unit.sources))
        return sources, frozenset(self._identity(user) for user, _ in unit.users)

    def contexts(self, likeness: dict[Unit, int], *, is_past: bool) -> dict[Unit, int]:
        """Numbers that are equal where a unit, and all before it or after it, are alike."""
        numbers: dict[Hashable, int] = {}
        context: dict[Unit, int] = {}
        for side in (self.old, self.new):
            for unit in side if is_past else side[::-1]:
                near = unit.ported_sources() if is_past else unit.users
                around = sorted((context.get(it, 0), port) for it, port in near)
                is_paired = unit in self.partner
                key = self._identity(unit) if is_paired else (likeness[unit], *around)
                context[unit] = numbers.setdefault(key, len(numbers) + 1)
        return context

    def pair_unique(self, key_of: Key) -> None:
        old, new = (
            [(key, it) for it in self._free(side) if (key := key_of(it))]
            for side in (self.old, self.new)
        )
        counts = Counter(key for key, _ in old), Counter(key for key, _ in new)
        by_key = dict(new)
        for key, unit in old:
            if counts[0][key] == counts[1][key] == 1:
                self._pair(unit, by_key[key])

    def pair_aligned(self, key_of: Key) -> None:
        """A constant is left to be paired by what takes it."""
        old, new = ([it for it in self._free(side) if it.sources] for side in (self.old, self.new))
        shared = {*map(key_of, old)} & {*map(key_of, new)}
        old, new = ([it for it in side if key_of(it) in shared] for side in (old, new))
        for one, other in common_places([*map(key_of, old)], [*map(key_of, new)]):
            self._pair(old[one], new[other])

    def grow(self, key_of: Key) -> None:
        """Pairs the neighbours of pairs, depth first, so that twin branches are not mixed up."""
        if self.is_complete:
            return
        stack = [self._neighbours(it, key_of) for it in reversed(self.old) if it in self.partner]
        while stack:
            if (found := next(stack[-1], None)) is None:
                stack.pop()
            elif self._pair(*found):
                stack.append(self._neighbours(found[0], key_of))

    def _neighbours(self, one: Unit, key_of: Key) -> Iterator[tuple[Unit, Unit]]:
        other = self.partner[one]
        sides = (one.ported_sources(), other.ported_sources()), (one.users, other.users)
        for olds, news in sides:
            waiting: dict[Hashable, list[Unit]] = defaultdict(list)
            for unit, port in reversed(news):
                if unit not in self.partner and (key := key_of(unit)) not in (None, ""):
                    waiting[key, port].append(unit)
            for unit, port in olds if waiting else ():
                alike = waiting[key_of(unit), port]
                while alike and unit not in self.partner:
                    yield unit, alike.pop()
