"""Judges a node by the probes of its op that it is like."""

from collections.abc import Iterator
from typing import NamedTuple

from sphinxext.tfops.graph.compat.runtimes.work import Work
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.registry.runtimes import USUAL, Standing, Support, fed_case, setting_case


class Judgement(NamedTuple):
    entry: Entry
    standing: Standing
    #: Completes the op's name, in Markdown: "with `T` = int8". Nothing if any such node fares so.
    reason: str = ""


def as_probed(work: Work, support: Support, entry: Entry) -> Judgement:
    fared = support.of(entry.op)
    usual = fared.get(USUAL, Standing.UNKNOWN)
    cases = _cases(work, entry) if len(fared) > 1 else ()
    found = [Judgement(entry, fared[case], reason) for case, reason in cases if case in fared]
    return max(found, key=lambda one: one.standing, default=Judgement(entry, usual))


def _cases(work: Work, entry: Entry) -> Iterator[tuple[str, str]]:
    wired = entry.wired
    if not wired or not wired.op:
        return
    for name, attr in wired.op.attrs.items():
        if attr.kind in ("type", "bool") or (attr.kind == "string" and attr.allowed):
            case = setting_case(name, wired.attr(name))
            yield case, f"with `{case}`"
    for slot in wired.slots(wired.op.inputs, len(entry.inputs)):
        edges = entry.inputs[slot.start : slot.start + (slot.length or 0)]
        if not all(map(work.is_constant, edges)):
            yield fed_case(slot.arg.name), f"where `{slot.arg.name}` is no constant"
