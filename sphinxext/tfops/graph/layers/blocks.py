"""Joins neighbouring layers into blocks where there are too many to take in at once.

A block is a stretch of layers that are in dependency order, so blocks never form a cycle that
their layers lack.
"""

import re
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from os.path import commonprefix

from sphinxext.tfops.graph.layers.build import total_up, with_children
from sphinxext.tfops.graph.layers.model import Kind, Layer
from sphinxext.tfops.graph.layers.run import weight_dims

#: With an input and an output, a diagram of this many fits a screen or two.
MAX_SIDE_BY_SIDE = 28
_MAX_PERIOD = 4
#: A mask or a flag that goes to every block must not join them all into one.
_MAX_FAN_OUT = 5
#: "block2a" of "block2a_dwconv". A number at the end only counts Keras's layers of one kind.
_NUMBERED_PREFIX = re.compile(r".*\d[a-z]?(?=[_/][A-Za-z])")
_FOLLOWERS = re.compile(r".*Normalization|.*ReLU|ELU|Activation|Softmax|Dropout|LayerScale|Add")
_Runs = list[list[Layer]]


def arranged(layers: Sequence[Layer], limit: int = MAX_SIDE_BY_SIDE) -> list[Layer]:
    """At most `limit`, and no more than the usual limit inside any of them."""
    inner = [
        with_children(layer, arranged(layer.children)) if layer.children else layer
        for layer in layers
    ]
    return grouped(inner, limit)


def pruned(layers: Sequence[Layer], kept: Container[Layer]) -> list[Layer]:
    """With only these of the layers that have no children."""
    found = []
    for layer in layers:
        if children := pruned(layer.children, kept):
            found.append(with_children(layer, children))
        elif layer in kept:
            found.append(layer)
    return found


def grouped(layers: Sequence[Layer], limit: int) -> list[Layer]:
    items = list(layers)
    steps: tuple[Callable[[list[Layer]], _Runs], ...] = (
        _by_paths,
        _by_followers,
        _repeats,
        _stages,
    )
    for step in steps:
        if len(items) > limit and 2 < len(runs := step(items)) < len(items):
            items = [*map(_block, runs)]
    while len(items) > limit:
        size = min(-(-len(items) // max(limit - 4, 2)), MAX_SIDE_BY_SIDE)
        items = [_block(items[start : start + size]) for start in range(0, len(items), size)]
    return items


def _cut(items: list[Layer], is_joined: Callable[[int], bool]) -> _Runs:
    """`is_joined` says whether the item at an index goes with the one before it."""
    runs = [items[:1]]
    for index in range(1, len(items)):
        if not is_joined(index):
            runs.append([])
        runs[-1].append(items[index])
    return runs


def _sources(items: Sequence[Layer]) -> list[set[int]]:
    """The places of the items that each takes from. All that comes from outside is at -1."""
    place: dict[object, int] = {
        leaf: index for index, item in enumerate(items) for leaf in item.leaves()
    }
    return [{place.get(source, -1) for source in item.sources} for item in items]


def _prefix(layer: Layer) -> str:
    found = _NUMBERED_PREFIX.match(layer.label[:200])
    return found[0] if found and not layer.is_block else ""


def _follows(items: list[Layer], index: int, sources: list[set[int]]) -> bool:
    """A normalisation or an activation finishes the layer before it, and a padding starts one."""
    before, item = items[index - 1], items[index]
    if sources[index] != {index - 1}:
        return False
    if before.kind.name.startswith("ZeroPadding"):
        return True
    # In a block that starts with its normalisation, only the names tell where it begins.
    is_named_apart = _prefix(item) and _prefix(before) and not _are_kin(before, item)
    return not item.children and not is_named_apart and bool(_FOLLOWERS.fullmatch(item.kind.name))


def _are_kin(before: Layer, item: Layer) -> bool:
    first, second = _prefix(before), _prefix(item)
    return bool(first and second) and (
        f"{first}_".startswith(f"{second}_") or f"{second}_".startswith(f"{first}_")
    )


def _by_paths(items: list[Layer]) -> _Runs:
    """Cuts only where all data flows through one tensor, so that a residual block stays whole."""
    sources = _sources(items)
    takers: dict[int, list[int]] = {}
    for index, places in enumerate(sources):
        for place in places:
            takers.setdefault(place, []).append(index)
    # The last place that a tensor from before each item goes to. A U-Net's long skips don't count.
    longest = max(len(items) // 3, 12)
    reach, spans = 0, []
    for index in range(len(items)):
        ends = takers.get(index - 1, ())
        if len(ends) <= _MAX_FAN_OUT:
            reach = max([reach, *(end for end in ends if end - index < longest)])
        spans.append(reach)

    def is_joined(index: int) -> bool:
        is_bypassed = spans[index - 1] >= index
        return (
            is_bypassed
            or _are_kin(*items[index - 1 : index + 1])
            or _follows(items, index, sources)
        )

    return _cut(items, is_joined)


def _by_followers(items: list[Layer]) -> _Runs:
    """Also joins each stretch of plain ops, and blocks whose names are alike."""
    sources = _sources(items)

    def is_plain(item: Layer) -> bool:
        return len(item.steps) == 1 and not item.weights and not item.kind.settings

    def is_joined(index: int) -> bool:
        before, item = items[index - 1 : index + 1]
        return _follows(items, index, sources) or (is_plain(before) and is_plain(item))

    return _cut(items, is_joined)


def make_up(layer: Layer) -> Hashable:
    """Equal for layers of the same kinds, settings and sizes."""
    return tuple((leaf.kind, *map(weight_dims, leaf.weights)) for leaf in layer.leaves())


def _repeats(items: list[Layer]) -> _Runs:
    numbers: dict[Hashable, int] = {}
    sequence = [numbers.setdefault(make_up(item), len(numbers)) for item in items]
    runs, start = [], 0
    while start < len(items):
        end = start + 1
        for period in range(1, _MAX_PERIOD + 1):
            stop = start + period
            while stop < len(items) and sequence[stop] == sequence[stop - period]:
                stop += 1
            if (count := (stop - start) // period) > 1:
                end = start + count * period
                break
        runs.append(items[start:end])
        start = end
    return runs


def _stages(items: list[Layer]) -> _Runs:
    """A network for images works at one resolution for a while."""

    def resolution(pair: tuple[int, Layer]) -> Hashable:
        index, item = pair
        dims = item.output.shape.dims if item.output and item.output.shape else None
        return dims[1:-1] if dims and len(dims) > 2 and min(dims[1:-1]) > 0 else index

    return [[item for _, item in run] for _, run in groupby(enumerate(items), resolution)]


def _block(run: list[Layer]) -> Layer:
    if len(run) == 1:
        return run[0]
    label = _label(run)
    first = next(leaf for leaf in run[0].walk() if not leaf.is_block)
    scope = first.name.rpartition("/")[0]
    children = grouped(run, MAX_SIDE_BY_SIDE)
    name = f"{scope}/{label}" if scope else label
    block = total_up(Layer(name, label, Kind(""), children, is_block=True))
    if all(make_up(one) == make_up(other) for one, other in pairwise(run)):
        block.kind = Kind(f"{len(run):,} × ({run[0].kind})", is_recognised=False)
    return block


def _label(run: Sequence[Layer]) -> str:
    """ "block1_conv" and "block1_relu" make "block1"; else the names of both ends."""
    labels = [item.label for item in run]
    shared = commonprefix([f"{label}_" for label in labels])
    shared = shared[: max(shared.rfind("_"), shared.rfind("/"), 0)]
    rests = [label[len(shared) + 1 :] for label in labels]
    is_series = any(re.fullmatch(r"[a-z]*\d+[a-z]?( … .*)?", rest) for rest in rests)
    if shared and not is_series and (re.search(r"\d", shared) or "" not in rests):
        return shared
    ends = _named_ends(run)
    first, last = ends[0].partition(" … ")[0], ends[-1].rpartition(" … ")[2]
    return first if first == last else f"{first} … {last}"


def _named_ends(run: Sequence[Layer]) -> list[str]:
    return [item.label for item in (run[0], run[-1])]


def opened(top: Sequence[Layer], depth: int | None, limit: int) -> set[Layer]:
    """The layers to show with their children: `depth` levels, or as many as `limit` allows."""
    found: set[Layer] = set()
    shown = list(top)
    while closed := [layer for layer in shown if layer.children]:
        if depth is not None:
            chosen = closed if (depth := depth - 1) > 0 else []
        else:
            chosen = next(_choices(shown, closed, limit), [])
        if not chosen:
            break
        found.update(chosen)
        shown = [inner for it in shown for inner in (it.children if it in found else [it])]
    return found


def _choices(shown: list[Layer], closed: list[Layer], limit: int) -> Iterator[list[Layer]]:
    """A whole level, so that like layers look alike; else those that hold much of the model."""
    sizes = {layer: len(layer.leaves()) for layer in shown}
    ranked = sorted(closed, key=sizes.__getitem__, reverse=True)
    whole = sum(sizes.values())
    large = [it for it in ranked if sizes[it] > whole / (4 if len(shown) > limit / 2 else 10)]
    for chosen in (closed, large, *([layer] for layer in large)):
        if chosen and len(shown) + sum(len(it.children) - 1 for it in chosen) <= limit:
            yield chosen
