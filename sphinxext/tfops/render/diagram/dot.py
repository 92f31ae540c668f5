"""A sketch in Graphviz's DOT language. Names from the graph appear only in escaped labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from sphinxext.tfops.graph.sketch.colours import COLOURS, colour_of
from sphinxext.tfops.graph.sketch.model import Part, PartKind, Sketch
from sphinxext.tfops.graph.views.model import Edge
from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.values import clipped

MAX_WIDTH_POINTS = 4000
_MAX_CLUSTER_DEPTH = 2
_MAX_LABEL_LENGTH = 38
_MAX_TITLE_OPS = 3
_NORM_NAME = re.compile(r"norm|[_/]bn[_/]", re.IGNORECASE)
# For PDF. In HTML the style sheet colours the boxes by class, to follow the theme.
_FILLS = {
    "layer": "#cfe0fa",
    "pool": "#cfeedd",
    "norm": "#e5dbf7",
    "activation": "#fadbd2",
    "control": "#f9dcec",
    "data": "#cdeef1",
    "math": "#f8ecc6",
    "state": "#e3ecd0",
    "shape": "#e9ebee",
    "other": "#f5f5f5",
    "terminal": "#ffffff",
}
_SETTINGS = f"""digraph {{
graph [bgcolor=transparent, ranksep=0.2, nodesep=0.25, pad=0.1, fontname=Helvetica, fontsize=10,
  size="{(MAX_WIDTH_POINTS - 20) / 72:.2f},10000", newrank=true, nslimit=8, mclimit=0.6];
node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, height=0.3,
  margin="0.12,0.04", color="#8a919c"];
edge [fontname=Helvetica, fontsize=9, arrowsize=0.6, color="#6b7280", fontcolor="#4b5563"];"""


def part_id(index: int) -> str:
    return f"n{index}"


def _text(text: str) -> str:
    # Graphviz expands \N and \G even in HTML-like labels.
    return escape(visible(clipped(text, 2 * _MAX_LABEL_LENGTH))).replace("\\", "\\\\") or " "


def family(part: Part) -> str:
    if part.is_terminal:
        return "terminal"
    found = min({colour_of(entry.op) for entry in part.entries}, key=COLOURS.index)
    # Keras spells a normalisation layer out in arithmetic; only its name tells.
    return "norm" if found == "math" and _NORM_NAME.search(part.entries[0].name) else found


def _telling_ops(part: Part) -> str:
    counts = Counter(entry.op for entry in part.entries)
    rank = {op: COLOURS.index(colour_of(op)) for op in counts}
    telling = sorted(counts, key=rank.__getitem__)[:_MAX_TITLE_OPS]
    # Beside a convolution, the Add of its bias is noise.
    if len(counts) > _MAX_TITLE_OPS or 0 in rank.values():
        telling = [op for op in telling if rank[op] < COLOURS.index("math")] or telling
    return ", ".join(
        f"{count:,} × {op}" if count > 1 else op for op, count in counts.items() if op in telling
    )


def labels(part: Part) -> tuple[str, str]:
    """A box's main line and its small one."""
    name = clipped(part.name, _MAX_LABEL_LENGTH)
    match part.kind:
        case PartKind.INPUT | PartKind.OUTPUT:
            return name, part.kind.name.lower()
        case PartKind.REPEAT:
            return f"{part.copies:,} more like the block above", name
        case PartKind.SCOPE:
            return name, clipped(_telling_ops(part), _MAX_LABEL_LENGTH)
    ops = clipped(_telling_ops(part), _MAX_LABEL_LENGTH)
    return ops, name if part.kind is PartKind.OP else f"{name} ({len(part.entries):,} ops)"


def _node(part: Part, name: str) -> str:
    main, small = labels(part)
    label = f"<B>{_text(main)}</B>"
    if small != main:
        label += f'<BR/><FONT POINT-SIZE="9">{_text(small)}</FONT>'
    look = ""
    if part.is_terminal:
        look = ', style=filled, penwidth=2, color="#1f2937"'
    elif part.kind is PartKind.REPEAT:
        look = ', style="rounded,filled,dashed", peripheries=2'
    return f'{name} [id={name}, label=<{label}>, fillcolor="{_FILLS[family(part)]}"{look}];'


def _arrow(edge: Edge | None) -> str:
    if edge is None:
        return " [style=dashed]"
    shape = edge.shape
    if not shape or not shape.dims:
        return ""
    sizes = "×".join("?" if size < 0 else str(size) for size in shape.dims)
    # Heavier arrows run straighter, and the main flow has the highest rank.
    return f" [label=<&#160;{_text(sizes)}>, weight={min(len(shape.dims), 5)}]"


def _clusters(parts: Sequence[Part], depth: int, drawn: int, ids: dict[Part, str]) -> Iterator[str]:
    by_scope: dict[str, list[Part]] = {}
    for part in parts:
        if len(part.scopes) > depth and drawn < _MAX_CLUSTER_DEPTH:
            by_scope.setdefault(part.scopes[depth], []).append(part)
        else:
            yield _node(part, ids[part])
    for scope, inside in by_scope.items():
        # A frame around nearly everything, or around one box, groups nothing.
        is_framed = 1 < len(inside) < 0.85 * sum(not part.is_terminal for part in ids)
        if is_framed:
            yield f"subgraph cluster_{ids[inside[0]]}_{depth} {{ label=<{_text(scope)}>;"
            yield 'labeljust=l; style=rounded; color="#b8bec8"; fontcolor="#4b5563"; margin=8;'
        yield from _clusters(inside, depth + 1, drawn + is_framed, ids)
        if is_framed:
            yield "}"


def dot_source(sketch: Sketch) -> str:
    ids = {part: part_id(index) for index, part in enumerate(sketch.parts)}
    arrows = (
        f"{ids[tail]} -> {ids[head]}{_arrow(edge)};" for (tail, head), edge in sketch.arrows.items()
    )
    return "\n".join([_SETTINGS, *_clusters(sketch.parts, 0, 0, ids), *arrows, "}"])
