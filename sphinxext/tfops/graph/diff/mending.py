"""Undoes pairs that were made between units that are only alike."""

from collections.abc import Sequence
from itertools import pairwise

from sphinxext.tfops.graph.diff.matching import Partners
from sphinxext.tfops.graph.diff.units import Unit, without_counters
from sphinxext.tfops.graph.diff.wiring import MAX_NEIGHBOURS, explained_by_moving, is_rewired

#: How many units may pass their partners on, and how many such ways are tried for each.
_MAX_SHIFT, _MAX_TRIES = 4, 16


def mend(old: Sequence[Unit], new: Sequence[Unit], partner: Partners) -> None:
    if not any(is_rewired(unit, partner) for unit in new):
        return
    for unit in (*old, *new):
        if unit not in partner and _is_small(unit):
            _shift(unit, partner)
    for unit in new:
        if _is_stranger(unit, partner):
            del partner[partner.pop(unit)]


def _is_small(unit: Unit) -> bool:
    users = (user for user, _ in unit.users)
    return len(unit.users) + len(unit.sources) <= MAX_NEIGHBOURS and all(
        len(user.sources) <= MAX_NEIGHBOURS for user in users
    )


def _shift(free: Unit, partner: Partners) -> None:
    """Of several alike in a row, leaves out the one without which the rest is wired as before."""
    paths = [[free]]
    for path in paths:
        if len(path) > 1:
            faults = _faults(path, partner)
            _pass_partners(path, partner)
            if _faults(path, partner) < faults:
                return
            _pass_partners(path[::-1], partner)
        last = path[-1]
        near = (*last.sources, *(user for user, _ in last.users)) if len(path) <= _MAX_SHIFT else ()
        for unit in near:
            is_open = len(paths) < _MAX_TRIES and unit in partner and unit not in path
            if is_open and _is_small(unit) and (unit.kind, unit.traits) == (free.kind, free.traits):
                paths.append([*path, unit])


def _pass_partners(path: Sequence[Unit], partner: Partners) -> None:
    """The first has none before, and the last none after."""
    for taker, giver in pairwise(path):
        other = partner.pop(giver)
        partner[taker], partner[other] = other, taker


def _faults(units: Sequence[Unit], partner: Partners) -> int:
    near = {it for unit in units for it in (unit, *(user for user, _ in unit.users))}
    others = [partner[unit] for unit in units if unit in partner]
    near.update(partner.get(it, it) for one in others for it, _ in one.users[:MAX_NEIGHBOURS])
    return sum(is_rewired(unit, partner) for unit in near)


def _is_stranger(unit: Unit, partner: Partners) -> bool:
    """It has another name than its partner, other sources and other users, and has not moved."""
    if unit.end or not is_rewired(unit, partner) or unit.label == partner[unit].label:
        return False
    users = {partner.get(user) for user, _ in partner[unit].users}
    if any(user in users for user, _ in unit.users):
        return False
    is_renamed = without_counters(unit.label) != without_counters(partner[unit].label)
    return is_renamed or not explained_by_moving(unit, partner)
