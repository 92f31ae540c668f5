"""Draws Graphviz's layout as SVG that can stand inline: linked, themed, and without ids."""

from collections.abc import Callable, Iterator, Mapping
from html import escape
from math import hypot
from typing import Any

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.layers.outline import MAX_BOXES
from sphinxext.tfops.graph.sketch.model import Box
from sphinxext.tfops.render.diagram.dot import Draft
from sphinxext.tfops.render.diagram.labels import Label
from sphinxext.tfops.render.diagram.lettering import FONT_SIZE, GAP, LINE_HEIGHT, Lines, width_of
from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.values import counted

_PAD = 2
_PIXELS_PER_POINT = 1.1
_LEAST_FONT_PIXELS = 9.2
#: A taller diagram can't be read on one printed page, and would push the table far down.
_MAX_HEIGHT = 2200
_Drawn = Mapping[str, Any]


def figure_html(
    layout: _Drawn, draft: Draft, href: Callable[[Box | Layer], str], max_width: float
) -> str:
    """Graphviz's y axis points up, so every y is negated."""
    _, _, width, height = _numbers(layout["bb"])
    placed = {drawn["name"]: drawn for drawn in layout["objects"]}
    frames = [part for part in draft.ids if isinstance(part, Layer)]
    shapes = [
        *(_outline(placed[draft.ids[frame]], frame) for frame in frames),
        *map(_arrow, layout.get("edges", ())),
        *(_title(placed[draft.ids[frame]], draft, frame, href(frame)) for frame in frames),
        *(_box(placed[draft.ids[box]], draft, box, href(box)) for box in draft.sketch.boxes),
    ]
    is_tall = height > _MAX_HEIGHT
    is_large = width > max_width or (is_tall and len(draft.sketch.boxes) > MAX_BOXES)
    width, height = width + 2 * _PAD, height + 2 * _PAD
    style = f"width:{width * _PIXELS_PER_POINT:.0f}px"
    frame = 'class="tf-diagram"'
    if is_large:
        style += f";min-width:{width * _LEAST_FONT_PIXELS / FONT_SIZE:.0f}px"
        frame += f' data-large="{"tall" if is_tall else "wide"}" tabindex="0"'
    return (
        f'<div {frame}><svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}pt" '
        f'viewBox="{-_PAD} {_PAD - height:.0f} {width:.0f} {height:.0f}" style="{style}" '
        f'font-size="{FONT_SIZE}" role="group" aria-label="{escape(_text_alternative(draft))}">'
        f"{''.join(shapes)}</svg></div>\n"
    )


def _numbers(text: str) -> list[float]:
    return [*map(float, text.split(","))]


def _rectangle(left: float, top: float, width: float, height: float, radius: int) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{left:.1f}" y="{-top:.1f}" {size} rx="{radius}"/>'


def _outline(drawn: _Drawn, frame: Layer) -> str:
    left, bottom, right, top = _numbers(drawn["bb"])
    rectangle = _rectangle(left, top, right - left, top - bottom, 6)
    return f'<g class="tf-frame{" tf-looped" if frame.loop else ""}">{rectangle}</g>'


def _title(drawn: _Drawn, draft: Draft, frame: Layer, href: str) -> str:
    left, _, _, top = _numbers(drawn["bb"])
    text = "".join(_texts(draft.lines[frame], left + 5, top - 2, is_centred=False))
    return f'<g class="tf-frame-title">{_linked(text, draft.labels[frame], href)}</g>'


def _box(drawn: _Drawn, draft: Draft, box: Box, href: str) -> str:
    label, lines = draft.labels[box], draft.lines[box]
    x, y = _numbers(drawn["pos"])
    width, height = float(drawn["width"]) * 72, float(drawn["height"]) * 72
    content = _rectangle(x - width / 2, y + height / 2, width, height, 0 if box.side else 4)
    content += "".join(_texts(lines, x, y + LINE_HEIGHT * len(lines) / 2, is_centred=True))
    classes = f"tf-box tf-box-{label.colour}{' tf-looped' if label.has_loop else ''}"
    return f'<g class="{classes}">{_linked(content, label, href)}</g>'


def _texts(lines: Lines, x: float, top: float, is_centred: bool) -> Iterator[str]:
    """With their lengths, so that they fit in whatever font the reader has."""
    for index, line in enumerate(lines):
        left = x - width_of(line) / 2 if is_centred else x
        y = LINE_HEIGHT * (index + 0.8) - top
        for run in line:
            yield (
                f'<text class="tf-box-{run.style}" x="{left:.1f}" y="{y:.1f}" '
                f'textLength="{run.width:.1f}" lengthAdjust="spacingAndGlyphs">'
                f"{escape(run.text)}</text> "
            )
            left += run.width + GAP


def _linked(content: str, label: Label, href: str) -> str:
    words = filter(None, (label.name, label.kind, label.remark, label.shape))
    content = f"<title>{escape(visible(' · '.join(words)))}</title>{content}"
    # The table has the same rows; a keyboard need not pass through each twice.
    return f'<a href="{escape(href)}" tabindex="-1">{content}</a>' if href else content


def _arrow(drawn: _Drawn) -> str:
    tip, *points = (_numbers(it.removeprefix("e,")) for it in drawn["pos"].split(";")[0].split())
    (x, y), (tip_x, tip_y) = points[-1], tip
    scale = 2.4 / (hypot(tip_x - x, tip_y - y) or 1)
    across, down = (tip_y - y) * scale, (x - tip_x) * scale
    head = (tip, (x + across, y + down), (x - across, y - down))
    start, *curve = (f"{x:.1f},{-y:.1f}" for x, y in points)
    corners = " ".join(f"{x:.1f},{-y:.1f}" for x, y in head)
    return (
        f'<g class="tf-edge{" tf-indirect" if drawn.get("style") == "dashed" else ""}">'
        f'<path d="M{start}C{" ".join(curve)}"/><polygon points="{corners}"/></g>'
    )


def _text_alternative(draft: Draft) -> str:
    names = [draft.labels[box].name for box in draft.sketch.boxes]
    count = counted(len(names), "part")
    if len(names) > 12:
        names = [*names[:8], "and so on", *names[-3:]]
    return visible(f"Diagram of the model, in {count}: {'; '.join(names)}. The table follows.")
