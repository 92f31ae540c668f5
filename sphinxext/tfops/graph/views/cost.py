"""Counts the multiply-adds of one example, as papers do: in convolutions and matrix products."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sphinxext.tfops.graph.ops import counting, traits
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import cost_rule
from sphinxext.tfops.graph.shapes.facts import Dims, MisfitError
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.shapes.nodes import RULE_FAILURES
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.shapes.trips import frame_trips, function_loop_trips
from sphinxext.tfops.graph.views.model import Block, Cost, Entry
from sphinxext.tfops.graph.views.regions import Region, regions_of
from sphinxext.tfops.graph.wiring import Endpoint


def count_cost(
    shapes: Shapes, main: Block, inputs: Sequence[Endpoint], outputs: Sequence[Endpoint]
) -> Cost:
    """`inputs` are those that the outputs depend on."""
    costly = [entry for entry in main.walk() if _may_cost(entry)]
    if not costly:
        return Cost()
    batched = _with_batch_of_one(shapes, inputs, outputs)
    example = shapes.feeding(batched) if batched else shapes
    once = {entry: _own_cost(example, entry) for entry in costly}
    whole, regions = regions_of(main)
    own: dict[Region, dict[Entry, int | None]] = defaultdict(dict)
    for entry, count in once.items():
        own[regions[entry]][entry] = count
    counts, is_most = _in_region(example, whole, own)
    batch = _fixed_batch(example, inputs, outputs)
    if all(count % batch == 0 for count in counts.values() if count):
        counts = {entry: count and count // batch for entry, count in counts.items()}
    unsized = [end for end in inputs if _is_open(example.main.fact(end).dims)]
    return Cost(counts, is_most, tuple(unsized))


def _may_cost(entry: Entry) -> bool:
    op = entry.op
    if op in cost_rule.by_op or op in counting.OPAQUE:
        return True
    # A call is listed only where it can't be followed.
    if op in traits.CALLS or op in entry.body.program.functions:
        return True
    if op in traits.LAUNCHERS or op in traits.BRANCHES or op in traits.LOOPS:
        return not entry.blocks
    return bool(entry.inputs and counting.sounds_costly(op))


def _is_open(dims: Dims | None) -> bool:
    return dims is None or any(isinstance(size, Unknown) for size in dims)


def _with_batch_of_one(
    shapes: Shapes, inputs: Sequence[Endpoint], outputs: Sequence[Endpoint]
) -> dict[Endpoint, Dims | None]:
    """The inputs whose first axis is an unknown batch size, with 1 in its place."""
    leading = {dims[0] for end in outputs if (dims := shapes.main.fact(end).dims)}
    batched: dict[Endpoint, Dims | None] = {}
    for end in inputs:
        dims, wired = shapes.main.fact(end).dims, shapes.program.main.by_name.get(end.node)
        if dims and wired and isinstance(dims[0], Unknown):
            # A vector of floats may as well be one waveform.
            is_signal = len(dims) == 1 and "float" in (wired.output_dtype(end.port) or "")
            if not is_signal or dims[0] in leading:
                batched[end] = (1, *dims[1:])
    return batched


def _fixed_batch(shapes: Shapes, inputs: Sequence[Endpoint], outputs: Sequence[Endpoint]) -> int:
    """The size of a first axis that the first input shares with an output."""
    first = next(filter(None, (shapes.main.fact(end).dims for end in inputs)), ())
    ends = filter(None, (shapes.main.fact(end).dims for end in outputs))
    is_batch = len(first) > 1 and any(dims[0] == first[0] for dims in ends)
    return first[0] or 1 if is_batch and isinstance(first[0], int) else 1


def _own_cost(shapes: Shapes, entry: Entry) -> int | None:
    call, wired = shapes.along(entry.route), entry.wired
    assert wired
    if not shapes.is_run(entry.route, wired):
        return 0
    rule = cost_rule.by_op.get(entry.op)
    if rule is None or (wired in call.misfits and not call.misfits[wired].is_stated):
        return None
    try:
        outputs = [call.fact(Endpoint(wired.node.name, 0)), *call.outputs[wired.node.name][1:]]
        count = rule(Operands(wired, call.inputs(wired)), outputs)
    except (MisfitError, *RULE_FAILURES):
        return None
    return count if isinstance(count, int) and count >= 0 else None


def trips_of(shapes: Shapes, region: Region) -> int | None:
    """How often a region runs each time that the one around it does."""
    owner = region.owner
    if region.fork is not None or (owner and owner.op in traits.LAUNCHERS):
        return 1
    if not (region.is_loop and owner and owner.wired):
        return None
    count = function_loop_trips if owner.op in traits.LOOPS else frame_trips
    return count(shapes.along(owner.route), owner.wired)


def _in_region(
    shapes: Shapes, region: Region, own: Mapping[Region, Mapping[Entry, int | None]]
) -> tuple[dict[Entry, int | None], bool]:
    """Each entry's count for one run of the region, and whether a branch may take less."""
    counts, is_most = dict(own.get(region, {})), False
    forks: dict[object, list[dict[Entry, int | None]]] = defaultdict(list)
    for inner in region.inner.values():
        found, may_be_less = _in_region(shapes, inner, own)
        is_most |= may_be_less
        if inner.fork is not None:
            forks[inner.fork].append(found)
        elif found:
            trips = trips_of(shapes, inner)
            for entry, count in found.items():
                counts[entry] = count and (None if trips is None else count * trips)
    for fork, sides in forks.items():
        # An unknown count makes its side the costliest, and so the total unknown.
        totals = [(None in it.values(), sum(filter(None, it.values()))) for it in sides]
        counts.update(sides[totals.index(max(totals))])
        is_most |= len(set(totals)) > 1 and not _is_decided(shapes, fork)
    return counts, is_most


def _is_decided(shapes: Shapes, fork: object) -> bool:
    condition = fork.inputs[0] if isinstance(fork, Entry) and fork.inputs else fork
    if not isinstance(condition, tuple):
        return False
    source, port = condition
    value = shapes.along(source.route).fact(Endpoint(source.local_name, port)).value
    return value is not None and None not in value
