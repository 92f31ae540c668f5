"""The end of a graph's page: what the list leaves out, and counts by op."""

from collections import Counter
from collections.abc import Iterator

from sphinxext.tfops.graph.views import housekeeping, model
from sphinxext.tfops.render.content import Box, Inline, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.values import clipped, counted

_REASONS = {
    model.FOLDED: "folded into the lines above (constants, variables, reads and calls)",
    housekeeping.CHECKPOINT: "to save or restore checkpoints",
    housekeeping.INITIALISER: "to initialise variables and tables",
    housekeeping.TRAINING: "for training",
    housekeeping.SUMMARY: "to write summaries",
    model.UNREACHED: "that these outputs don't need",
    model.FILTERED: "that the page's include and exclude patterns leave out",
}


def limit_notice(context: GraphContext) -> Iterator[Line]:
    view = context.view
    if view.past_limit:
        text: list[Inline] = [
            f"The list stops at {counted(len(view.listed), 'node')},",
            f" with {view.past_limit:,} left.",
            " Choose which to list with ",
            *joined(map(code, (":include:", ":exclude:", ":outputs:"))),
            *(() if view.is_model else (" or ", code(":view: model"))),
            ", or raise ",
            code(":max-nodes:"),
            ".",
        ]
        yield Line(text, "tf-notice")


def render_footer(context: GraphContext) -> Box:
    view = context.view
    rows = []
    counts = [(view.left_out[reason], text) for reason, text in _REASONS.items()]
    if reasons := [f"{count:,} {text}" for count, text in counts if count]:
        rows.append(Line([f"Of the file's nodes: {'; '.join(reasons)}."], label="not listed"))
    if view.is_model and view.listed:
        rows.append(_counts(context, "ops listed", Counter(entry.op for entry in view.listed)))
    rows.append(_counts(context, "ops in the file", context.analysis.op_counts))
    return Box(rows, "tf-footer")


def _counts(context: GraphContext, label: str, counts: Counter[str]) -> Line:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    spans = [
        Span([code(clipped(op), link=context.op_link(op)), f" {count:,}"], "tf-count")
        for op, count in ranked
    ]
    return Line([*joined(spans)] or ["none"], label=label)
