"""The rows of a graph's inputs and outputs."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.views.encodings import encoding_of
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, Span, code
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.values import type_text
from sphinxext.tfops.values import DType, Shape, clipped, counted

MAX_OPEN_TERMINALS = 12


def name_of(terminal: Terminal) -> str:
    return clipped(terminal.key or ", ".join(terminal.tensors))


def side_label(side: str, index: int, count: int) -> str:
    return "" if index else side if count == 1 else f"{side}s"


def typed(dtype: DType | None, shape: Shape | None, *remarks: str) -> Iterator[Inline]:
    if text := type_text(dtype, shape):
        yield from ("  ", code(text, "tf-type"))
    rank = "unknown rank" if text.endswith(str(Shape(None))) else ""
    if remark := "; ".join(filter(None, (rank, *remarks))):
        yield from ("  ", Span(f"({remark})", "tf-quiet"))


def terminal_rows(
    context: GraphContext, side: str, terminals: Sequence[Terminal]
) -> Iterator[Content]:
    if not terminals:
        yield Line([Span("none", "tf-quiet")], label=f"{side}s")
    rows = [
        [
            _row(context, one, side, side_label(side, index, len(terminals))),
            *context.notes.get(one, ()),
        ]
        for index, one in enumerate(terminals)
    ]
    shown = len(rows) if len(rows) <= MAX_OPEN_TERMINALS + 2 else MAX_OPEN_TERMINALS
    yield from (content for row in rows[:shown] for content in row)
    if rows[shown:]:
        rest = [content for row in rows[shown:] for content in row]
        has_notes = len(rest) > len(rows) - shown
        summary = [counted(len(rows) - shown, f"more {side}")]
        yield Fold(summary, rest, "tf-more", is_open=has_notes, is_overflow=True)


def _row(context: GraphContext, terminal: Terminal, side: str, label: str) -> Line:
    link = context.link(terminal.edge.source) if terminal.edge else None
    encoding = encoding_of(terminal).name if side == "input" else ""
    spans = [
        code(name_of(terminal), "tf-name", link),
        *typed(terminal.dtype, terminal.shape, encoding and f"as {encoding}", terminal.remark),
    ]
    return Line(spans, "tf-terminal", label, context.terminal_anchors.get(terminal, ""))
