"""A sketch in Graphviz's DOT language.

For HTML, Graphviz only places boxes of a given size, and sees no text from the graph.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.sketch.model import Box, Sketch
from sphinxext.tfops.render.diagram.labels import Label, box_labels, frame_label
from sphinxext.tfops.render.diagram.lettering import (
    FONT_SIZE,
    KIND,
    NAME,
    REMARK,
    SHAPE,
    Lines,
    lines_of,
    size_of,
)

# For PDF. In HTML the style sheet colours the boxes by class, to follow the theme.
_FILLS = {
    "weighted": "#cfe0fa",
    "norm": "#e5dbf7",
    "pool": "#cfeedd",
    "activation": "#fadbd2",
    "join": "#f8ecc6",
    "plain": "#eceef0",
    "end": "#ffffff",
}
_MARKUP = {
    NAME: "<B>{}</B>",
    KIND: "{}",
    REMARK: "<I>{}</I>",
    SHAPE: '<FONT COLOR="#4b5563">{}</FONT>',
}
_SETTINGS = f"""graph [bgcolor=transparent, ranksep=0.19, nodesep=0.16, pad=0.05, newrank=true,
  nslimit=8, fontname=Helvetica, fontsize={FONT_SIZE}, labeljust=l];
node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize={FONT_SIZE},
  margin="0.06,0.02", color="#8a919c"];
edge [arrowsize=0.55, color="#6b7280"];"""
_MAX_FRAME_TITLE = 220


@dataclass(frozen=True, eq=False)
class Draft:
    """One way to draw a model."""

    sketch: Sketch
    #: Of the boxes and the frames.
    ids: Mapping[Box | Layer, str]
    labels: Mapping[Box | Layer, Label]
    #: How wide a line in a box may be.
    room: float

    @cached_property
    def lines(self) -> dict[Box | Layer, Lines]:
        title_room = min(self.room, _MAX_FRAME_TITLE)
        return {
            part: lines_of(label, self.room if isinstance(part, Box) else title_room)
            for part, label in self.labels.items()
        }


def drafts_of(sketch: Sketch, rooms: Iterable[float]) -> list[Draft]:
    frames = {frame: frame_label(frame) for box in sketch.boxes for frame in box.frames}
    ids: dict[Box | Layer, str] = {box: f"n{index}" for index, box in enumerate(sketch.boxes)}
    ids.update((frame, f"cluster{index}") for index, frame in enumerate(frames))
    labels: dict[Box | Layer, Label] = dict([*box_labels(sketch).items(), *frames.items()])
    return [Draft(sketch, ids, labels, room) for room in rooms]


def dot_source(draft: Draft, name: str, has_text: bool) -> str:
    ids = draft.ids
    arrows = (
        f"{ids[tail]} -> {ids[head]}{' [style=dashed, minlen=2]' if is_indirect else ''};"
        for tail, head, is_indirect in draft.sketch.arrows
    )
    boxes = _framed(draft, draft.sketch.boxes, 0, has_text)
    return "\n".join([f"digraph {name} {{", _SETTINGS, *boxes, *arrows, "}"])


def _framed(draft: Draft, boxes: Sequence[Box], depth: int, has_text: bool) -> Iterator[str]:
    by_frame: dict[Layer, list[Box]] = {}
    for box in boxes:
        if len(box.frames) > depth:
            by_frame.setdefault(box.frames[depth], []).append(box)
        else:
            yield _node(draft, box, has_text)
    for frame, inside in by_frame.items():
        lines = draft.lines[frame]
        title = _text(lines) if has_text else _blank(*size_of(lines))
        pen = 'color="#c2408a"; penwidth=2' if frame.loop else 'color="#b8bec8"; penwidth=1'
        yield f"subgraph {draft.ids[frame]} {{ label=<{title}>; style=rounded; margin=6; {pen};"
        yield from _framed(draft, inside, depth + 1, has_text)
        yield "}"


def _node(draft: Draft, box: Box, has_text: bool) -> str:
    label, lines = draft.labels[box], draft.lines[box]
    width, height = size_of(lines)
    look = 'label="", fixedsize=true'
    if has_text:
        look = f'label=<{_text(lines)}>, fillcolor="{_FILLS[label.colour]}"'
        if box.side:
            look += ', style=filled, penwidth=1.5, color="#1f2937"'
        elif label.has_loop:
            look += ', penwidth=2, color="#c2408a"'
    size = f"width={(width + 14) / 72:.3f}, height={(height + 6) / 72:.3f}"
    return f"{draft.ids[box]} [{size}, {look}];"


def _blank(width: float, height: float) -> str:
    size = f'WIDTH="{max(width - 8, 1):.0f}" HEIGHT="{max(height - 4, 1):.0f}"'
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0"><TR><TD {size}></TD></TR></TABLE>'


def _text(lines: Lines) -> str:
    # Graphviz expands \N and \G even in HTML-like labels.
    rows = (
        "&#160;&#160;".join(
            _MARKUP[style].format(escape(text or " ").replace("\\", "\\\\")) for style, text in line
        )
        for line in lines
    )
    return "<BR/>".join(rows) or " "
