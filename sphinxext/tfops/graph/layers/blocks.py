"""Joins neighbouring layers into blocks where there are too many to take in at once.

A block is a stretch of layers that are in dependency order, so blocks never form a cycle that
their layers lack.
"""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import replace

from sphinxext.tfops.graph.layers import cuts
from sphinxext.tfops.graph.layers.cuts import Runs
from sphinxext.tfops.graph.layers.kinds import MAX_WEIGHTS
from sphinxext.tfops.graph.layers.labels import block_label, count_starts
from sphinxext.tfops.graph.layers.model import Kind, Layer
from sphinxext.tfops.graph.layers.run import integers, weight_dims
from sphinxext.tfops.graph.layers.totals import total_up

#: With an input and an output, a diagram of this many fits a screen or two.
MAX_SIDE_BY_SIDE = 28
#: In fewer rows, a scope that holds most of the model would not show its structure.
_MIN_ROOM = 10
#: How a block says that a setting varies, with the least and the greatest value.
_RANGES = {"kernel": "kernels {} to {}", "filters": "{} to {}", "units": "{} to {}"}


def arranged(layers: Sequence[Layer], limit: int = MAX_SIDE_BY_SIDE) -> list[Layer]:
    """At most `limit`, and no more than the usual limit inside any of them.

    A scope that holds most of the layers gets the room that is left, so that it can be shown open.
    """
    items = grouped(layers, limit)
    sizes = [len(item.leaves()) for item in items]
    room, half = limit - len(items) + 1, sum(sizes) / 2
    for index, item in enumerate(items):
        if item.children:
            is_shown_open = sizes[index] > half and room >= _MIN_ROOM and not item.is_block
            children = arranged(item.children, room if is_shown_open else MAX_SIDE_BY_SIDE)
            items[index] = with_children(item, children)
    return items


def pruned(layers: Sequence[Layer], kept: Container[Layer]) -> list[Layer]:
    """With only these of the layers that have no children."""
    found = []
    for layer in layers:
        if children := pruned(layer.children, kept):
            found.append(with_children(layer, children))
        elif layer in kept:
            found.append(layer)
    return found


def with_children(layer: Layer, children: list[Layer]) -> Layer:
    if children == layer.children:
        return layer
    copy = total_up(replace(layer, children=children))
    return replace(copy, kind=layer.kind) if layer.is_block else copy


def grouped(layers: Sequence[Layer], limit: int) -> list[Layer]:
    """At most `limit`. Each way to join layers is tried only if those before left too many."""
    items = list(layers)
    by_purpose = (cuts.long_plain_stretches, cuts.units, cuts.plain_stretches)
    for cut in (*by_purpose, _periods, _repeats, cuts.series, cuts.stages):
        if len(items) <= limit:
            return items
        runs = cut(items)
        if cut in (cuts.series, cuts.stages):
            runs = cuts.shortened(runs, limit)
        if 1 < len(runs) < len(items):
            items = _blocks(runs)
    while len(items) > max(limit, 1):
        fewest = -(-len(items) // MAX_SIDE_BY_SIDE)
        items = _blocks(cuts.shortened([items], max(limit, fewest)))
    return items


def make_up(layer: Layer) -> Hashable:
    """Equal for layers of the same kinds, settings and sizes."""
    return tuple(map(_particulars, layer.leaves()))


def _particulars(leaf: Layer) -> Hashable:
    weights = leaf.weights or (leaf.shares_with.weights[:MAX_WEIGHTS] if leaf.shares_with else ())
    # Main ops leave much unsaid.
    steps = () if leaf.kind.is_recognised else leaf.steps
    unsaid = tuple((step.op, integers(step, "strides")) for step in steps)
    return leaf.kind, unsaid, *map(weight_dims, weights)


def _periods(items: list[Layer]) -> Runs:
    return cuts.periods(items, [*map(make_up, items)])


def _repeats(items: list[Layer]) -> Runs:
    made = [*map(make_up, items)]
    return cuts.cut(items, lambda index: made[index] == made[index - 1])


def _blocks(runs: Runs) -> list[Layer]:
    starts = count_starts(item for run in runs for item in run)
    return [_block(run, starts) if len(run) > 1 else run[0] for run in runs]


def _block(run: list[Layer], starts: Counter[str]) -> Layer:
    label = block_label(run, starts)
    first = next(layer for layer in run[0].walk() if not layer.is_block)
    scope = first.name.rpartition("/")[0]
    name = f"{scope}/{label}" if scope else label
    block = total_up(Layer(name, label, Kind(""), grouped(run, MAX_SIDE_BY_SIDE), is_block=True))
    if len({*map(make_up, run)}) == 1:
        block.kind = Kind(f"{len(run):,} × ({run[0].kind})", is_recognised=False)
    else:
        block.kind = block.kind._replace(settings=tuple(_what_varies(run)))
    return block


def _what_varies(run: Sequence[Layer]) -> Iterator[tuple[str, str]]:
    """Among layers that have the same kinds inside, and so would pass for copies."""
    insides = [item.leaves() for item in run]
    if len({tuple(leaf.kind.name for leaf in leaves) for leaves in insides}) > 1:
        return
    varying: dict[str, set[str]] = {}
    for counterparts in zip(*insides, strict=True):
        settings = [dict(leaf.kind.settings) for leaf in counterparts]
        for name in {name: None for one in settings for name in one}:
            if len(values := {one.get(name, "") for one in settings}) > 1:
                varying.setdefault(name, set()).update(values)
    for name, values in varying.items():
        if name in _RANGES and "" not in values:
            least, *_, most = sorted(values, key=_numbers)
            yield f"{name} range", _RANGES[name].format(least.partition(" ")[0], most)
        else:
            yield f"{name} range", f"differing in {name}"
    if not varying and len({item.parameters for item in run}) > 1:
        yield "size range", "differing in size"


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text.replace(",", ""))]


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
