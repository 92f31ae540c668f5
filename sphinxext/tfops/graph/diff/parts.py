"""The layers, or nodes, that were added, removed or changed."""

from collections.abc import Iterator, Mapping
from typing import Literal

from sphinxext.tfops.graph.diff.matching import Matching
from sphinxext.tfops.graph.diff.model import Change, Difference
from sphinxext.tfops.graph.diff.units import Trait, Unit, has_layers, layer_units, node_units
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.views.model import View

_MAX_SOURCES_NAMED = 6


def part_changes(old: View, new: View) -> tuple[list[Change], int]:
    """With the number of layers that only follow a change before them."""
    what: Literal["layer", "node"] = "node"
    if old.layers and new.layers and (has_layers(old) or has_layers(new)):
        what, before, after = "layer", layer_units(old, old.layers), layer_units(new, new.layers)
    else:
        before, after = node_units(old), node_units(new)
    partner = Matching(before, after).partner
    changes = [
        Change("removed", what, unit.name, str(unit.kind), label=unit.label)
        for unit in before
        if unit not in partner
    ]
    resized = 0
    for unit in after:
        if (earlier := partner.get(unit)) is None:
            changes.append(Change("added", what, unit.name, str(unit.kind), label=unit.label))
        elif differences := [*_differences(earlier, unit), *_rewiring(earlier, unit, partner)]:
            changes.append(Change("changed", what, unit.name, "", differences, label=unit.label))
        else:
            resized += earlier.sized != unit.sized
    return changes, resized


def _differences(old: Unit, new: Unit) -> list[Difference]:
    if old.kind.name != new.kind.name:
        return [Difference("", str(old.kind), str(new.kind))]
    found = [*_settings(old.kind, new.kind)]
    # What a kind's settings say is said again by its attributes and constants.
    found = found or [*_traits(old.traits, new.traits)]
    if not found and old.taken == new.taken:
        found = [*_traits(old.sized, new.sized)][:1]
    return found


def _settings(old: Kind, new: Kind) -> Iterator[Difference]:
    before, after = dict(old.settings), dict(new.settings)
    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            first, second = (side.get(name, f"no {name}") for side in (before, after))
            yield Difference("kernel" if name == "kernel" else "", first, second)
    if old.activation != new.activation:
        yield Difference("", old.activation or "linear", new.activation or "linear")


def _traits(
    old: Mapping[tuple[str, str], Trait], new: Mapping[tuple[str, str], Trait]
) -> Iterator[Difference]:
    """Two exporters may spell one layer with different ops, so only shared ops are compared."""
    ops = {op for op, _ in old} & {op for op, _ in new}
    for key in {**old, **new}:
        before, after = old.get(key, Trait(None)), new.get(key, Trait(None))
        # As text, so that NaN equals itself.
        if key[0] in ops and repr(before.value) != repr(after.value):
            yield Difference(
                key[1], before.value, after.value, before.is_private or after.is_private
            )


def _rewiring(old: Unit, new: Unit, partner: Mapping[Unit, Unit]) -> Iterator[Difference]:
    """Other sources are a change of their own only where none of them was added or removed."""
    if any(isinstance(it, Unit) and it not in partner for it in (*old.sources, *new.sources)):
        return
    if [partner[it] if isinstance(it, Unit) else it for it in old.sources] != new.sources:
        first, second = (
            ", ".join(
                it.label if isinstance(it, Unit) else f"input {it + 1}"
                for it in unit.sources[:_MAX_SOURCES_NAMED]
            )
            for unit in (old, new)
        )
        yield Difference("takes", first or "nothing", second or "nothing")
