"""Counts the multiply-adds of one example, as papers do: in convolutions and matrix products."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from sphinxext.tfops.graph import bodies
from sphinxext.tfops.graph.ops import counting, traits
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import cost_rule
from sphinxext.tfops.graph.shapes.facts import Dims, MisfitError
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.shapes.nodes import RULE_FAILURES, choice
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.shapes.trips import frame_trips, function_loop_trips
from sphinxext.tfops.graph.views.batches import batch_of, result_dims
from sphinxext.tfops.graph.views.model import Block, Cost, Entry
from sphinxext.tfops.graph.views.regions import Fork, Region, regions_of
from sphinxext.tfops.graph.wiring import Endpoint, Wired


def count_cost(
    shapes: Shapes,
    main: Block,
    inputs: Sequence[Endpoint],
    outputs: Sequence[Endpoint],
    needed: Container[Wired],
) -> Cost:
    """`inputs` and `needed` are what the outputs depend on."""
    costly = [entry for entry in main.walk() if _may_cost(entry)]
    if not costly:
        return Cost()
    whole, regions = regions_of(main)
    of_weights = _of_weights_alone(main)
    first = next((one for one in costly if regions[one] is whole and one not in of_weights), None)
    example, batch = batch_of(shapes, inputs, outputs, needed, first)
    own: dict[Region, dict[Entry, int | None]] = defaultdict(dict)
    for entry in costly:
        own[regions[entry]][entry] = _own_cost(example, entry)
    counts, is_most = _in_region(example, whole, own)
    # A product of two weights takes as long for one example as for many.
    shared = {
        entry: count
        for entry, count in counts.items()
        if count and (entry not in of_weights or batch in (result_dims(example, entry) or ())[:1])
    }
    if all(count % batch == 0 for count in shared.values()):
        counts.update((entry, count // batch) for entry, count in shared.items())
    unsized = [end for end in inputs if _is_open(example.main.fact(end).dims)]
    is_opaque = any(one.op not in cost_rule.by_op for one in counts if counts[one] is None)
    return Cost(counts, is_most, () if is_opaque else tuple(unsized))


def _of_weights_alone(main: Block) -> set[Entry]:
    found: set[Entry] = set()
    for entry in main.walk():
        sources = [edge.source for edge in entry.inputs]
        if sources and all(one in found or one.folded for one in sources):
            found.add(entry)
    return found


def _may_cost(entry: Entry) -> bool:
    op = entry.op
    if op in cost_rule.by_op or op in counting.OPAQUE:
        return True
    # A call is listed only where it can't be followed.
    if op in traits.CALLS or op in entry.body.program.functions:
        return True
    if op in traits.BRANCHES and entry.wired:
        return len(entry.blocks) < len(bodies.branches(entry.body.program, entry.wired))
    if op in traits.LAUNCHERS or op in traits.LOOPS:
        return len(entry.blocks) < (2 if op in traits.LOOPS else 1)
    return bool(entry.inputs and counting.sounds_costly(op))


def _is_open(dims: Dims | None) -> bool:
    return dims is None or any(isinstance(size, Unknown) for size in dims)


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
    forks: dict[Fork, list[dict[Entry, int | None]]] = defaultdict(list)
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
        is_uneven = len(set(totals)) > 1 or (len(sides) == 1 and any(totals[0]))
        is_most |= is_uneven and not _is_decided(shapes, fork)
    return counts, is_most


def _is_decided(shapes: Shapes, fork: Fork) -> bool:
    return choice(shapes.along(fork.route).fact(fork.condition)) is not None
