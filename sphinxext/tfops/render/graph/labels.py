"""A model's class labels, which are shown only with ``:strings:``."""

from collections.abc import Iterator

from sphinxext.tfops.graph.views.labels import class_labels
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.terminals import name_of
from sphinxext.tfops.render.values import value_text
from sphinxext.tfops.values import and_more, counted

MAX_OPEN_LABELS = 64
MAX_LISTS = 12
# TeX holds a whole paragraph in memory, and a reader wants to know where a label stands.
_PER_ROW = 10


def label_rows(context: GraphContext) -> Iterator[Content]:
    if not context.strings:
        return
    for output, values in class_labels(context.analysis.shapes, context.view)[:MAX_LISTS]:
        count, name = values.shape.size or 0, code(name_of(output))
        labels = [_label(one) for one in values.head if isinstance(one, bytes)]
        more = and_more(count, len(labels))
        if count <= MAX_OPEN_LABELS:
            lead: list[Inline] = [f"{count:,} for ", name, ": "]
            yield Line([*lead, *joined(labels), more], "tf-labels", "labels")
            continue
        rows = [
            Line([*joined(labels[start : start + _PER_ROW])], "tf-labels", f"{start:,}")
            for start in range(0, len(labels), _PER_ROW)
        ]
        which = f": the first {len(labels):,}" if more else ""
        yield Fold([f"{counted(count, 'label')} for ", name, which], rows, "tf-more")


def _label(label: bytes) -> Span:
    """Quoted only where its ends would otherwise be in doubt."""
    quoted = value_text(label, strings=True)
    inner = quoted[1:-1]
    is_plain = quoted[0] == '"' and inner and inner == inner.strip() and not {*",\\"} & {*inner}
    return Span(inner if is_plain else quoted)
