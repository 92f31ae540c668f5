"""Which layers, or nodes, take their data from elsewhere than before."""

from collections import Counter
from collections.abc import Sequence

from sphinxext.tfops.graph.diff.matching import Partners
from sphinxext.tfops.graph.diff.model import Difference, remark
from sphinxext.tfops.graph.diff.units import Unit
from sphinxext.tfops.values import and_more, clipped

_MAX_NAMED = 4
#: No move is looked for beside a unit with more sources, which keeps the work linear.
MAX_NEIGHBOURS = 64


def rewirings(new: Sequence[Unit], partner: Partners) -> dict[Unit, Difference]:
    """By the new model's unit. One that has moved is one change, and its neighbours none."""
    rewired = {unit for unit in new if is_rewired(unit, partner)}
    found = {}
    for unit in new:
        if unit in rewired and (neighbours := explained_by_moving(unit, partner)) & rewired:
            rewired -= {unit, *neighbours}
            before, after = _both_named(_data_sources(partner[unit]), _data_sources(unit), partner)
            found[unit] = remark(f"moved from after {before} to after {after}")
    for unit in rewired:
        before, after = _both_named(partner[unit].sources, unit.sources, partner)
        found[unit] = Difference("comes from" if unit.end else "takes", before, after)
    return found


def swapped_outputs(old: Sequence[Unit], partner: Partners) -> dict[Unit, Difference]:
    """The new model's outputs that hold what another has given up. A caller gets no error."""
    outputs = (it for it in old if it.end == "output" and it in partner)
    moved = [it for it in outputs if is_rewired(it, partner) or it.traits != partner[it].traits]
    # An output's only trait is the port that it takes.
    gave = {(*map(partner.get, it.sources), *it.traits.values()): it for it in moved}
    return {
        partner[it]: remark(f"now holds what {clipped(other.name, 100)} held")
        for it in moved
        if (other := gave.get((*partner[it].sources, *partner[it].traits.values())))
    }


def is_rewired(unit: Unit, partner: Partners) -> bool:
    return unit in partner and _differ(partner[unit].sources, unit.sources, unit, partner)


def _differ(old: Sequence[Unit], new: Sequence[Unit], taker: Unit, partner: Partners) -> bool:
    """A source that was added or removed is a change of its own, and explains one difference."""
    before = [partner.get(it) for it in old]
    after = [it if it in partner else None for it in new]
    if taker.is_ordered and partner[taker].is_ordered and len(before) == len(after):
        return any(a and b and a is not b for a, b in zip(before, after, strict=True))
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    lost.pop(None, 0)
    gained.pop(None, 0)
    return lost.total() > after.count(None) or gained.total() > before.count(None)


def explained_by_moving(unit: Unit, partner: Partners) -> set[Unit]:
    """Its users, old and new, if they are wired as before once it is taken out of both models."""
    earlier = partner[unit]
    fed_before, fed_now = _data_sources(earlier), _data_sources(unit)
    if len(fed_before) != 1 or len(fed_now) != 1:
        return set()
    users = {user for user, _ in unit.users if user in partner}
    users |= {partner[user] for user, _ in earlier.users if user in partner}
    for user in users:
        if max(len(user.sources), len(partner[user].sources)) > MAX_NEIGHBOURS:
            return set()
        before = [fed_before[0] if it is earlier else it for it in partner[user].sources]
        after = [fed_now[0] if it is unit else it for it in user.sources]
        if _differ(before, after, user, partner):
            return set()
    return users


def _data_sources(unit: Unit) -> list[Unit]:
    return [source for source in unit.sources if source.sources or source.end]


def _both_named(old: Sequence[Unit], new: Sequence[Unit], partner: Partners) -> tuple[str, str]:
    """If a name has passed to another unit, both sides go by the new model's names."""
    if _named(old) == _named(new):
        old = [partner.get(unit, unit) for unit in old]
    return _named(old), _named(new)


def _named(units: Sequence[Unit]) -> str:
    names = ", ".join(clipped(unit.label, 100) for unit in units[:_MAX_NAMED])
    return names + and_more(len(units), _MAX_NAMED) or "nothing"
