"""The end of a graph's page: where the list stops, and counts by op."""

from collections import Counter
from collections.abc import Iterator

from sphinxext.tfops.render.content import Anchors, Box, Content, Fold, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext, listed_anchors
from sphinxext.tfops.values import clipped, counted


def limit_notice(context: GraphContext) -> Iterator[Line]:
    view = context.view
    if view.past_limit:
        text = f"The list stops at {counted(len(view.listed), 'node')}"
        yield Line([f"{text}, with {view.past_limit:,} left."], "tf-notice")


def render_footer(context: GraphContext) -> Box:
    view = context.view
    rows = [*_unlisted_nodes(context)]
    if view.filtered:
        rows.append(Line([f"This page leaves out {counted(view.filtered, 'node')}."], "tf-quiet"))
    if not view.is_model:
        rows.append(_counts(context, "ops in the file", context.analysis.op_counts))
    elif counts := Counter(entry.op for entry in view.listed):
        summary = f"{counted(len(counts), 'kind')} of op"
        rows.append(Fold([summary], [_counts(context, "ops listed", counts)]))
    return Box(rows, "tf-footer")


def _unlisted_nodes(context: GraphContext) -> Iterator[Content]:
    """Where links to the file's other nodes land, so that none breaks when a file grows."""
    if context.passed_over:
        present = listed_anchors(context.graph_id, context.view)
        anchors = listed_anchors(context.graph_id, context.passed_over)
        if marks := [anchor for anchor in anchors if anchor not in present]:
            text = "Only the nodes that compute the outputs are listed."
            yield Box([Anchors(marks), Line([text], "tf-quiet")])


def _counts(context: GraphContext, label: str, counts: Counter[str]) -> Line:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    spans = [
        Span([code(clipped(op), link=context.op_link(op)), f" {count:,}"], "tf-count")
        for op, count in ranked
    ]
    return Line([*joined(spans)] or ["none"], label=label)
