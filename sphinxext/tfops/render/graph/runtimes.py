"""The rows that say what stops a model from converting to each runtime."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.compat.runtimes import Obstacle, Verdict
from sphinxext.tfops.options import RUNTIMES
from sphinxext.tfops.registry.runtimes import Standing, support
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.values import and_more, clipped, counted

MAX_OBSTACLES = 50
MAX_PLACES = 4
_MAX_NAMED = 4
LABELS = {Standing.REFUSED: "refused", Standing.SELECT: "Select TF", Standing.UNKNOWN: "unknown"}


def runtime_rows(context: GraphContext) -> Iterator[Content]:
    for verdict in context.verdicts:
        title = RUNTIMES[verdict.runtime]
        short = Line([Span(title, tag="strong"), ": ", in_short(verdict)], "tf-runtime")
        if verdict.obstacles:
            yield Fold(short.content, [*_obstacle_lines(context, verdict)], "tf-more tf-runtime")
        else:
            yield short._replace(
                content=[*short.content, " ", Span(f"(from {source_of(verdict)})", "tf-quiet")]
            )


def in_short(verdict: Verdict) -> str:
    def named(standing: Standing) -> str:
        ops = verdict.ops(standing)
        return ", ".join(map(clipped, ops)) if len(ops) <= _MAX_NAMED else counted(len(ops), "op")

    refused, select, unknown = map(named, (Standing.REFUSED, Standing.SELECT, Standing.UNKNOWN))
    parts = [
        refused and f"stopped by {refused}",
        select and f"needs Select TF ops for {select}",
        "" if verdict.blockers else "no known obstacle",
        unknown and f"unknown for {unknown}",
    ]
    return "; ".join(filter(None, parts))


def _obstacle_lines(context: GraphContext, verdict: Verdict) -> Iterator[Line]:
    for one in verdict.obstacles[:MAX_OBSTACLES]:
        op = code(clipped(one.op), link=context.op_link(one.op))
        reason: Sequence[Inline] = [" ", *context.markdown(one.reason)] if one.reason else ()
        yield Line([op, *reason, ", in ", *_places(context, one)], label=LABELS[one.standing])
    if more := and_more(len(verdict.obstacles), MAX_OBSTACLES):
        yield Line([more.strip()], label="")
    yield Line([Span(source_of(verdict), "tf-quiet")], label="source")


def _places(context: GraphContext, obstacle: Obstacle) -> Iterator[Inline]:
    found = obstacle.places
    yield from joined(
        code(clipped(it.name), link=context.link(it) if context.view.shows_layers else None)
        for it in found[:MAX_PLACES]
    )
    yield and_more(len(found), MAX_PLACES)


def source_of(verdict: Verdict) -> str:
    found = support(verdict.runtime)
    return f"trials of ops with {found.converter}, {found.date}"
