"""Steps that merge boxes by the graph's structure, so that they work without name scopes too."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.sketch.colours import LAYER, colour_of
from sphinxext.tfops.graph.sketch.model import Part, PartKind, Sketch
from sphinxext.tfops.graph.views.model import Edge
from sphinxext.tfops.values import Shape, counted

MAX_SIDE_BY_SIDE = 8
_MAX_PERIOD = 16
_MAX_LAYER_PARTS = 8
# A mask or a flag that goes to every block must not join them all into one.
_MAX_FAN_OUT = 4
_MIN_SAVING = 3
# Layout time grows steeply with the number of rows that arrows cross in all.
_MAX_TOTAL_SPAN = 1000


def _make_up(parts: Sequence[Part], by_weights: bool) -> Hashable:
    """Equal for blocks with the same ops and, if asked, the same shapes of weights."""
    counts = Counter(
        (entry.op, *filter(None, map(_weight_shape, entry.inputs if by_weights else ())))
        for part in parts
        for entry in part.entries
    )
    return frozenset(counts.items())


def _weight_shape(edge: Edge) -> Shape | None:
    source = edge.source
    if source.op in (traits.IDENTITY, traits.READ) and source.inputs:
        source = source.inputs[0].source
    return source.stored_type[1] if source.is_stored else None


def _blocks(sketch: Sketch) -> list[list[Part]]:
    """Cuts the sequence of boxes wherever all data flows through one: a residual block is whole."""
    position = {part: index for index, part in enumerate(sketch.parts)}

    def rank(part: Part) -> float:
        # A source belongs with its first consumer.
        if sketch.before[part] or not sketch.after[part]:
            return position[part]
        return min(map(position.__getitem__, sketch.after[part])) - 0.5

    inner = sorted((part for part in sketch.parts if not part.is_terminal), key=rank)
    position = {part: index for index, part in enumerate(inner)}
    blocks: list[list[Part]] = [[]]
    # The first block's shortcut starts at the input.
    starts = [sketch.after[part] for part in (sketch.before[inner[0]] if inner else ())]
    heads = (head for after in starts if len(after) <= _MAX_FAN_OUT for head in after)
    reach = max((position.get(head, 0) for head in heads), default=0)
    for index, part in enumerate(inner):
        blocks[-1].append(part)
        if reach <= index and sketch.before[part]:
            blocks.append([])
        if len(sketch.after[part]) <= _MAX_FAN_OUT:
            reach = max(reach, *(position.get(head, 0) for head in sketch.after[part]), 0)
    return [block for block in blocks if block]


def merge_repeats(sketch: Sketch, by_weights: bool = True) -> Sketch:
    """Where a block repeats, keeps the first and makes one box of the rest."""
    blocks = _blocks(sketch)
    kinds: dict[Hashable, int] = {}
    sequence = [kinds.setdefault(_make_up(block, by_weights), len(kinds)) for block in blocks]
    runs, copies = [], []
    # Short periods first, so that each stage of a network is told on its own.
    for period in range(1, _MAX_PERIOD + 1):
        start = 0
        while start < len(sequence):
            end = start + period
            while end < len(sequence) and sequence[end] == sequence[end - period]:
                end += 1
            count = (end - start) // period
            end = start + count * period
            rest = [part for block in blocks[start + period : end] for part in block]
            is_worth = len(rest) >= _MIN_SAVING and not any(
                part.copies for block in blocks[start:end] for part in block
            )
            if is_worth:
                runs.append(rest)
                copies.append(count - 1)
                # Numbers that match nothing, so that these blocks join no other run.
                sequence[start:end] = range(-1 - start, -1 - end, -1)
            start = end if count > 1 else start + 1
    return sketch.merged(runs, copies)


def merge_layers(sketch: Sketch) -> Sketch:
    """Joins what follows a layer in a straight line, such as its bias and activation, to it."""
    run_of: dict[Part, list[Part]] = {}
    runs = []
    for part in sketch.parts:
        if part.is_terminal or part.kind is PartKind.REPEAT:
            continue
        before = sketch.before[part]
        run = run_of.get(before[0]) if len(before) == 1 else None
        is_straight = run and len(sketch.after[before[0]]) == 1 and len(run) < _MAX_LAYER_PARTS
        starts_layer = any(colour_of(entry.op) == LAYER for entry in part.entries)
        if run is None or not is_straight or starts_layer:
            run = []
            runs.append(run)
        run.append(part)
        run_of[part] = run
    return sketch.merged(runs)


def merge_twins(sketch: Sketch) -> Sketch:
    """Joins boxes that have the same neighbours."""
    twins = defaultdict(list)
    for part in sketch.parts:
        if not part.is_terminal:
            twins[frozenset(sketch.before[part]), frozenset(sketch.after[part])].append(part)
    return sketch.merged(twins.values())


def merge_leaves(sketch: Sketch) -> Sketch:
    """Joins each side computation, a tree of boxes that feeds only one, to that one."""
    home: dict[Part, Part] = {}
    runs = defaultdict(list)
    is_leaf: dict[Part, bool] = {}
    for part in sketch.parts:
        is_leaf[part] = (
            not part.is_terminal
            and len(sketch.after[part]) == 1
            and not sketch.after[part][0].is_terminal
            and all(is_leaf.get(tail) for tail in sketch.before[part])
        )
    for part in reversed(sketch.parts):
        target = sketch.after[part][0] if is_leaf[part] else part
        home[part] = home.get(target, target)
        runs[home[part]].append(part)
    return sketch.merged(run[::-1] for run in runs.values())


def merge_blocks(sketch: Sketch) -> Sketch:
    """Makes one box of each block, unless a few blocks are all that there is."""
    blocks = _blocks(sketch)
    return sketch.merged(block for block in blocks if len(block) < len(sketch.parts) / 4)


def merge_evenly(sketch: Sketch, count: int) -> Sketch:
    """The last resort: equal runs of boxes, in dependency order."""
    inner = [part for part in sketch.parts if not part.is_terminal]
    size = -(-len(inner) // count)
    return sketch.merged(inner[start : start + size] for start in range(0, len(inner), size))


def _depths(sketch: Sketch) -> dict[Part, int]:
    depth: dict[Part, int] = {}
    for part in sketch.parts:
        depth[part] = max((depth.get(tail, -1) for tail in sketch.before[part]), default=-1) + 1
    # As in the layout, a source stands just above its first consumer.
    for part in sketch.parts:
        if sketch.after[part] and not sketch.before[part]:
            depth[part] = min(map(depth.__getitem__, sketch.after[part])) - 1
    return depth


def narrow(sketch: Sketch) -> Sketch:
    """Joins boxes where too many would stand side by side."""
    depth = _depths(sketch)
    inner = sorted((part for part in sketch.parts if not part.is_terminal), key=depth.__getitem__)
    runs = []
    for _, grouped in groupby(inner, depth.__getitem__):
        row = list(grouped)
        # Neighbours in a row may have nothing in common, so a row that is only a little long stays.
        size = -(-len(row) // MAX_SIDE_BY_SIDE) if len(row) > 1.5 * MAX_SIDE_BY_SIDE else 1
        runs += [row[start : start + size] for start in range(0, len(row), size)]
    return sketch.merged(runs)


def thin_arrows(sketch: Sketch, limit: int) -> Sketch:
    """Drops control arrows, then the longest, which cost the layout most and tell least."""
    depth = _depths(sketch)
    span = {(tail, head): abs(depth[head] - depth[tail]) for tail, head in sketch.arrows}
    ranked = sorted(span, key=lambda pair: (sketch.arrows[pair] is None, span[pair]))
    totals = accumulate(map(span.__getitem__, ranked))
    kept = {
        pair
        for pair, total in zip(ranked[:limit], totals, strict=False)
        if total <= _MAX_TOTAL_SPAN
    }
    if len(kept) == len(ranked):
        return sketch
    note = f"It leaves out {counted(len(ranked) - len(kept), 'long or control arrow')}."
    arrows = {pair: edge for pair, edge in sketch.arrows.items() if pair in kept}
    return replace(sketch, arrows=arrows, omissions=(*sketch.omissions, note))
