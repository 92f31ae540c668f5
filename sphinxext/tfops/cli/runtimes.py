"""The verdicts on runtimes, as the command line gives them."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.compat.runtimes import Verdict
from sphinxext.tfops.options import RUNTIMES
from sphinxext.tfops.registry.runtimes import Standing, support
from sphinxext.tfops.render.graph.runtimes import LABELS, MAX_PLACES, in_short, source_of
from sphinxext.tfops.values import and_more, clipped


def runtime_lines(verdicts: Sequence[Verdict]) -> Iterator[str]:
    for verdict in verdicts:
        yield f"{RUNTIMES[verdict.runtime]}: {in_short(verdict)} (from {source_of(verdict)})"
        for one in verdict.obstacles:
            what = f"{clipped(one.op)} {one.reason.replace('`', '')}".strip()
            places = ", ".join(clipped(place.name) for place in one.places[:MAX_PLACES])
            more = and_more(len(one.places), MAX_PLACES)
            yield f"  {LABELS[one.standing]}: {what}, in {places}{more}"


def runtimes_json(verdicts: Sequence[Verdict]) -> dict[str, object]:
    return {verdict.runtime: _verdict_json(verdict) for verdict in verdicts}


def _verdict_json(verdict: Verdict) -> dict[str, object]:
    found = support(verdict.runtime)
    return {
        "blockers": verdict.blockers,
        "select": verdict.ops(Standing.SELECT),
        "unknown": verdict.ops(Standing.UNKNOWN),
        "obstacles": [
            {
                "op": one.op,
                "standing": one.standing.name.lower(),
                "reason": one.reason.replace("`", "") or None,
                "layers": [place.name for place in one.places],
            }
            for one in verdict.obstacles
        ],
        "converter": found.converter,
        "date": found.date,
    }
