"""Pairs the parts of two models: by name, then by structure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from sphinxext.tfops.graph.diff.units import Unit

#: Aligning takes time by the square of the differences. Past this many, only names pair the rest.
MAX_ALIGNED_EDITS = 1000


class Matching:
    def __init__(self, old: Sequence[Unit], new: Sequence[Unit]) -> None:
        self.old, self.new = old, new
        #: Each paired unit, of either model, with its partner.
        self.partner: dict[Unit, Unit] = {}
        numbers: dict[Hashable, int] = {}
        self.likeness = {it: numbers.setdefault(it.likeness, len(numbers)) for it in (*old, *new)}
        self._pair_unique(lambda unit: unit.chosen_name)
        # All that lies before a change has the same past, and all after it the same future.
        self._pair_by_context(lambda unit: unit.sources, is_ordered=True)
        self._pair_by_context(lambda unit: unit.users, is_ordered=False)
        self._pair_aligned(self.likeness.__getitem__)
        self._pair_aligned(lambda unit: (unit.kind.name, unit.label))
        self._pair_aligned(lambda unit: unit.kind.name)
        self._pair_unique(self._place)
        self._pair_unique(lambda unit: unit.label)

    def _free(self, units: Iterable[Unit]) -> list[Unit]:
        return [unit for unit in units if unit not in self.partner]

    def _pair(self, one: Unit, other: Unit) -> None:
        self.partner[one], self.partner[other] = other, one

    def _pair_unique(self, key_of: Callable[[Unit], Hashable]) -> None:
        old, new = ([(key_of(it), it) for it in self._free(side)] for side in (self.old, self.new))
        counts = Counter(key for key, _ in old), Counter(key for key, _ in new)
        by_key = dict(new)
        for key, unit in old:
            if key and counts[0][key] == counts[1][key] == 1:
                self._pair(unit, by_key[key])

    def _place(self, unit: Unit) -> Hashable:
        """The same for two units between the same neighbours."""

        def identity(near: Unit | int) -> Hashable:
            return near if isinstance(near, int) else frozenset((near, self.partner.get(near)))

        return frozenset(map(identity, unit.sources)), frozenset(map(identity, unit.users))

    def _pair_by_context(
        self, near: Callable[[Unit], Sequence[Unit | int]], *, is_ordered: bool
    ) -> None:
        """`is_ordered`: the context is what comes before, in which the order of inputs counts."""
        numbers: dict[Hashable, int] = {}
        context: dict[Unit, int] = {}
        waiting: dict[int, list[Unit]] = defaultdict(list)
        for side in (self.old, self.new):
            for unit in side if is_ordered else side[::-1]:
                key: Hashable
                if unit in self.partner and (side is self.old or self.partner[unit] in context):
                    key = frozenset((unit, self.partner[unit]))
                else:
                    around = [
                        ~it if isinstance(it, int) else context.get(it, 0) for it in near(unit)
                    ]
                    key = self.likeness[unit], *(around if is_ordered else sorted(around))
                context[unit] = numbers.setdefault(key, len(numbers) + 1)
        # A constant has no past, and so is known only by what takes it.
        for unit in self._free(self.new if not is_ordered else self.new[::-1]):
            waiting[context[unit]].append(unit)
        for unit in self._free(self.old if is_ordered else self.old[::-1]):
            if near(unit) and (alike := waiting.get(context[unit])):
                self._pair(unit, alike.pop())

    def _pair_aligned(self, key_of: Callable[[Unit], Hashable]) -> None:
        old, new = self._free(self.old), self._free(self.new)
        shared = {*map(key_of, old)} & {*map(key_of, new)}
        old, new = ([it for it in side if key_of(it) in shared] for side in (old, new))
        for one, other in common_places([*map(key_of, old)], [*map(key_of, new)]):
            self._pair(old[one], new[other])


def common_places(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence, by Myers's method, from its end.

    ``difflib`` takes quadratic time where many items are equal, as a model's layers are.
    """
    rounds: list[dict[int, tuple[int, int, int]]] = []
    furthest = {1: (0, 0, 0)}
    for edits in range(MAX_ALIGNED_EDITS):
        # By diagonal: where its run of equal items starts and ends, and the diagonal before.
        reached: dict[int, tuple[int, int, int]] = {}
        rounds.append(reached)
        for diagonal in range(-edits, edits + 1, 2):
            above, left = furthest.get(diagonal + 1), furthest.get(diagonal - 1)
            if above and (not left or left[1] < above[1]):
                start, before = above[1], diagonal + 1
            else:
                start, before = left[1] + 1 if left else 0, diagonal - 1
            end = start
            while end < len(old) and end - diagonal < len(new) and old[end] == new[end - diagonal]:
                end += 1
            reached[diagonal] = start, end, before
            if end >= len(old) and end - diagonal >= len(new):
                for found in reversed(rounds):
                    start, end, before = found[diagonal]
                    yield from ((it, it - diagonal) for it in reversed(range(start, end)))
                    diagonal = before
                return
        furthest = reached
