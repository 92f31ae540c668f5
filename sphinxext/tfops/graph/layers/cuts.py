"""The ways to cut a list of layers into stretches that belong together."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, groupby

from sphinxext.tfops.graph.layers.labels import is_named_by_default, numbered_start
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.ops import layer_parts

Runs = list[list[Layer]]

_MAX_PERIOD = 4
#: A mask or a flag that goes to every block must not join them all into one.
_MAX_FAN_OUT = 5
#: A residual or branching block has about this many layers at the least, and at the most.
_SHORT_UNIT, _LONG_UNIT = 12, 40
_FOLLOWERS = re.compile(
    r".*Normalization|.*ReLU|ELU|Activation|Softmax|Dropout|LayerScale|Rescaling"
)
_JOINS = ("Add", "Concatenate")


def cut(items: list[Layer], is_joined: Callable[[int], bool]) -> Runs:
    """`is_joined` says whether the item at an index goes with the one before it."""
    runs = [items[:1]]
    for index in range(1, len(items)):
        if not is_joined(index):
            runs.append([])
        runs[-1].append(items[index])
    return runs


class _Wiring:
    """How data goes between items, by their places. All that comes from outside is at -1."""

    def __init__(self, items: list[Layer]) -> None:
        self.items = items
        place: dict[object, int] = {
            leaf: index for index, item in enumerate(items) for leaf in item.leaves()
        }
        self.sources = [{place.get(source, -1) for source in item.sources} for item in items]
        self.takers: dict[int, list[int]] = defaultdict(list)
        for index, places in enumerate(self.sources):
            for source in places:
                self.takers[source].append(index)

    def bypasses(self) -> list[int]:
        """For each item, how many tensors from before its predecessor reach it or go further.

        A U-Net's long skips don't count.
        """
        longest = max(len(self.items) // 3, _SHORT_UNIT)
        changes = [0] * (len(self.items) + 2)
        for source, takers in self.takers.items():
            end = max((it for it in takers if it - source <= longest), default=source)
            is_to_all = len(takers) > _MAX_FAN_OUT and takers[-1] - source > longest
            if end > source + 1 and not is_to_all:
                changes[source + 2] += 1
                changes[end + 1] -= 1
        return [*accumulate(changes)]

    def follows(self, index: int) -> bool:
        """A normalisation or an activation finishes the layer before it. A padding starts one."""
        before, item = self.items[index - 1 : index + 1]
        if self.sources[index] != {index - 1} or len(self.takers[index - 1]) > 1:
            return False
        if before.kind.name.startswith("ZeroPadding"):
            return True
        # In a block that starts with its normalisation, only the names tell where it begins.
        first, second = numbered_start(before), numbered_start(item)
        is_named = second or ("Normalization" in item.kind.name and not is_named_by_default(item))
        return _is_follower(item) and not (first and is_named and not _are_kin(first, second))


def _is_follower(item: Layer) -> bool:
    if item.kind.is_recognised:
        return _FOLLOWERS.fullmatch(item.kind.name) is not None
    return 0 < len(item.steps) <= 3 and all(it.op in layer_parts.NORMALISING for it in item.steps)


def _are_kin(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return bool(shorter) and f"{longer}_".startswith(f"{shorter}_")


def units(items: list[Layer]) -> Runs:
    """Cuts where all data flows through one tensor, so that a residual block stays whole."""
    wiring = _Wiring(items)
    bypasses = wiring.bypasses()
    runs: Runs = []
    start = 0
    for run in cut(items, lambda index: bypasses[index] > 0 or wiring.follows(index)):
        # Where each block also takes from the one before the last, two tensors cross every cut.
        def is_joined(place: int, start: int = start) -> bool:
            index = start + place
            is_after_join = items[index - 1].kind.name in _JOINS
            return not is_after_join or bypasses[index] > 1 or wiring.follows(index)

        is_long = len(run) > _LONG_UNIT or len(run) > max(len(items) / 4, _SHORT_UNIT)
        runs += cut(run, is_joined) if is_long else [run]
        start += len(run)
    if len(runs) == 1:
        runs = cut(items, wiring.follows)
    return _joining_kin(runs)


def _joining_kin(runs: Runs) -> Runs:
    """ "block1_expand" and "block1_project" are one unit, though no tensor passes them by."""
    joined: Runs = []
    ends, last_place = ("", ""), 0
    for run in runs:
        starts = [*filter(None, map(numbered_start, run))] or [""]
        if all(_are_kin(end, starts[0]) for end in ends):
            # With what lies between them under Keras's default names.
            joined[last_place] += [item for one in (*joined[last_place + 1 :], run) for item in one]
            del joined[last_place + 1 :]
        else:
            joined.append(run)
        if starts[0] or not all(map(is_named_by_default, run)):
            ends, last_place = (starts[0], starts[-1]), len(joined) - 1
    return joined


def plain_stretches(items: list[Layer]) -> Runs:
    """Joins neighbours that have no layer with weights or a window in them."""
    plain = [not any(map(_is_telling, item.leaves())) for item in items]
    return cut(items, lambda index: plain[index - 1] and plain[index])


def long_plain_stretches(items: list[Layer]) -> Runs:
    """Such as the preparation of an input. A short one may span the ends of two units."""
    runs = plain_stretches(items)
    return [it for run in runs for it in ([run] if len(run) > 5 else ([one] for one in run))]


def _is_telling(leaf: Layer) -> bool:
    has_weights = leaf.kind.is_recognised and (leaf.weights or leaf.shares_with)
    has_product = any(layer_parts.plainness(step.op) == 0 for step in leaf.steps)
    return bool(has_weights or has_product or "kernel" in dict(leaf.kind.settings))


def periods(items: list[Layer], made: Sequence[Hashable]) -> Runs:
    """Joins each turn of a pattern that repeats, as attention and dense layers do."""
    runs: Runs = []
    start = 0
    while start < len(items):
        size = turns = 1
        for period in range(1, _MAX_PERIOD + 1):
            stop = start + period
            while stop < len(items) and made[stop] == made[stop - period]:
                stop += 1
            if stop - start >= 2 * period:
                size, turns = period, (stop - start) // period
                break
        for _ in range(turns):
            runs.append(items[start : start + size])
            start += size
    return runs


def series(items: list[Layer]) -> Runs:
    """Joins blocks whose labels differ only in their last number: "conv2_block1" and so on."""
    stems = [re.sub(r"\d{1,9}[a-z]?$", "", item.label[:200]) for item in items]
    has_parts = [bool(item.children) and "…" not in item.label for item in items]
    return cut(items, lambda at: has_parts[at - 1] and has_parts[at] and stems[at - 1] == stems[at])


def stages(items: list[Layer]) -> Runs:
    """A network for images works at one resolution for a while."""

    def resolution(item: Layer) -> Hashable:
        dims = item.output.shape.dims if item.output and item.output.shape else None
        return dims[1:-1] if dims and len(dims) > 2 and min(dims[1:-1]) > 0 else item

    return [[*run] for _, run in groupby(items, resolution)]


def shortened(runs: Runs, limit: int) -> Runs:
    """Cuts the long runs into even pieces, as short as `limit` pieces in all allow."""
    if len(runs) >= limit:
        return runs
    size = -(-sum(map(len, runs)) // limit)
    while sum(-(-len(run) // size) for run in runs) > limit:
        size += 1 + size // 8
    pieces = []
    for run in runs:
        count = -(-len(run) // size)
        pieces += [
            run[len(run) * at // count : len(run) * (at + 1) // count] for at in range(count)
        ]
    return pieces
