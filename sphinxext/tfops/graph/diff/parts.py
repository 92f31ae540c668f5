"""The layers, or nodes, that were added, removed or changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from sphinxext.tfops.graph.diff.differences import differences, is_resized
from sphinxext.tfops.graph.diff.fusing import fused
from sphinxext.tfops.graph.diff.layer_units import has_layers, layer_units, unknown_leaves
from sphinxext.tfops.graph.diff.matching import Key, Partners, pair_units
from sphinxext.tfops.graph.diff.mending import mend
from sphinxext.tfops.graph.diff.model import Change, Renames
from sphinxext.tfops.graph.diff.node_units import node_units
from sphinxext.tfops.graph.diff.units import Unit, without_counters
from sphinxext.tfops.graph.diff.wiring import rewirings, swapped_outputs
from sphinxext.tfops.graph.layers.build import Layers
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import View

What = Literal["layer", "node"]
#: An author may have chosen a name, or a counter, which gives it to another layer next time. So
#: layers are paired by whole names, by names without counters, and by no names. A later way wins
#: if it finds at most this share of the changes of the best so far.
_NAMINGS: Sequence[tuple[Key, float]] = (
    (lambda unit: unit.label, 1),
    (lambda unit: without_counters(unit.label), 0.99),
    (lambda unit: "", 0.5),
)


class Inside(NamedTuple):
    changes: list[Change]
    #: The layers that only follow a change before them, with other sizes.
    resized: int
    renames: Renames
    #: How many parts were added, removed or rewired.
    rearranged: int = 0


def part_changes(old: View, new: View) -> Inside:
    what: What
    is_same_exporter = _exporter(old) == _exporter(new)
    if old.layers and new.layers and (has_layers(old) or has_layers(new)):
        what = "layer"
        is_one_frozen = _has_variables(old) != _has_variables(new)
        is_same_exporter &= not is_one_frozen
        is_spelled_alike = _is_lowered(old.layers) == _is_lowered(new.layers)
        describe = partial(
            layer_units,
            counts_arrays=is_one_frozen,
            with_control=is_same_exporter and is_spelled_alike,
            is_spelled_alike=is_spelled_alike,
        )
        before = describe(old, old.layers, unknown_leaves(new.layers))
        after = describe(new, new.layers, unknown_leaves(old.layers))
        if bool(old.program.graph.loaders) != bool(new.program.graph.loaders):
            before, after = fused(before), fused(after)
    else:
        what, before, after = "node", node_units(old), node_units(new)

    def by(name_of: Key, likeness_of: Key = lambda unit: unit.likeness) -> Inside:
        partner = pair_units(before, after, name_of, likeness_of)
        mend(before, after, partner)
        return _inside(what, before, after, partner, is_same_exporter)

    best = by(_NAMINGS[0][0])
    for name_of, share in _NAMINGS[1:]:
        if best.changes and _is_shorter(other := by(name_of), best, share):
            best = other
    # In a wider model, a layer has the settings that a later one had.
    if what == "layer" and best.rearranged:
        other = by(lambda unit: "", lambda unit: unit.outline)
        best = other if _is_shorter(other, best, 0.5) else best
    return best


def _is_shorter(one: Inside, other: Inside, share: float) -> bool:
    """Many changed settings, which both have, must not hide that one has far less rewiring."""
    if len(one.changes) <= share * len(other.changes):
        return True
    lengths = [len(it.changes) + it.rearranged for it in (one, other)]
    return lengths[0] < lengths[1] and one.rearranged <= share * other.rearranged


def _exporter(view: View) -> tuple[bool, int]:
    return bool(view.program.graph.loaders), view.program.graph.producer


def _has_variables(view: View) -> bool:
    return bool(view.parameters and view.parameters.are_variables)


def _is_lowered(layers: Layers) -> bool:
    """Whether its loops and branches are spelled as in TensorFlow 1."""
    return any(entry.op in traits.MERGES for entry in layers.flow.entries)


def _inside(
    what: What, old: Sequence[Unit], new: Sequence[Unit], partner: Partners, is_same_exporter: bool
) -> Inside:
    # What was removed is listed after the last unit before it that remains.
    removed: dict[Unit | None, list[Change]] = defaultdict(list)
    gone, added = _unpaired("removed", what, old, partner), _unpaired("added", what, new, partner)
    last = None
    for unit in old:
        last = partner.get(unit, last)
        if unit in gone:
            removed[last].append(gone[unit])
    rewired = rewirings(new, partner)
    swapped = swapped_outputs(old, partner)
    changes, resized = removed[None], 0
    for unit in new:
        if unit in added:
            changes.append(added[unit])
        elif unit in swapped:
            changes.append(Change("changed", "output", unit.name, "", [swapped[unit]], True))
        elif earlier := partner.get(unit):
            found = differences(earlier, unit, is_same_exporter)
            found += [rewired[unit]] if unit in rewired else []
            if found:
                noun = unit.end or what
                changes.append(Change("changed", noun, unit.name, "", found, label=unit.label))
            else:
                resized += is_resized(earlier, unit)
        changes += removed.get(unit, ())
    renames: Renames = {
        (it.end, it.name): partner[it].name for it in old if it.end and it in partner
    }
    return Inside(changes, resized, renames, len(gone) + len(added) + len(rewired))


def _unpaired(
    change: Literal["added", "removed"], what: What, units: Sequence[Unit], partner: Partners
) -> dict[Unit, Change]:
    """A scope that has come or gone whole is one change, at its first layer."""
    told: set[Layer] = set()
    kept = {scope for unit in units if unit in partner for scope, _ in _scopes(unit)}
    found: dict[Unit, Change] = {}
    run: set[Unit] = set()
    for unit in units:
        if unit in partner or unit.end or _is_implied(unit, partner):
            continue
        part, label = next((it for it in _scopes(unit) if it[0] not in kept), (None, unit.label))
        if part not in told:
            continues = not run.isdisjoint(unit.sources)
            name, kind = (part.name, part.kind) if part else (unit.name, unit.kind)
            found[unit] = Change(
                change, what, name, str(kind), label=label, kind=kind.name, continues=continues
            )
            told.update([part] if part else [])
        run.add(unit)
    return found


def _scopes(unit: Unit) -> Iterator[tuple[Layer, str]]:
    return (it for it in (unit.insides.scopes if unit.insides else ()) if not it[0].is_block)


def _is_implied(unit: Unit, partner: Partners) -> bool:
    """A constant comes and goes with its node, and a cast with another type of input."""
    if not unit.sources:
        users = [user for user, _ in unit.users]
        return not unit.insides and bool(users) and not any(it in partner or it.end for it in users)
    source = unit.sources[0]
    return unit.is_cast and source in partner and source.dtype != partner[source].dtype
