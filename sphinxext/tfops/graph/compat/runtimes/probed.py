"""Judges a node by how the probes of its op fared, with its types, settings or fed inputs."""

from collections.abc import Callable, Container, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.registry.runtimes import USUAL, Standing, fed_case, setting_case, support


class Judgement(NamedTuple):
    entry: Entry
    standing: Standing
    #: Completes the op's name, in Markdown: "with `T` = int8". Nothing if any such node fares so.
    reason: str = ""


def worst(judgements: Iterable[Judgement]) -> Judgement:
    return max(judgements, key=attrgetter("standing"))


def as_probed(runtime: str, entry: Entry, is_constant: Callable[[Edge], bool]) -> Judgement:
    fared = support(runtime).of(entry.op)
    cases = _cases(entry, fared, is_constant) if len(fared) > 1 else ()
    found = [Judgement(entry, fared[case], reason) for case, reason in cases]
    return worst(found) if found else Judgement(entry, fared.get(USUAL, Standing.UNKNOWN))


def _cases(
    entry: Entry, probed: Container[str], is_constant: Callable[[Edge], bool]
) -> Iterator[tuple[str, str]]:
    """Those of the `probed` cases that the node is one of, each with its words."""
    wired = entry.wired
    if not wired or not wired.op:
        return
    for name, attr in wired.op.attrs.items():
        is_varied = attr.kind in ("type", "bool") or (attr.kind == "string" and attr.allowed)
        if is_varied and (case := setting_case(name, wired.attr(name))) in probed:
            yield case, f"with `{case}`"
    if not any(fed_case(arg.name) in probed for arg in wired.op.inputs):
        return
    for arg, start, length in wired.slots(wired.op.inputs, len(entry.inputs)):
        edges = entry.inputs[start : start + (length or 0)]
        if fed_case(arg.name) in probed and not all(map(is_constant, edges)):
            yield fed_case(arg.name), f"where `{arg.name}` is no constant"
