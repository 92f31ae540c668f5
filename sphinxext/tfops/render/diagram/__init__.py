"""A graph's diagram: inline SVG for HTML, and a PDF file for LaTeX."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sphinxext.tfops import child
from sphinxext.tfops.cache import cached
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.sketch import model, sketch_of
from sphinxext.tfops.graph.sketch.joining import narrowed, within, without_twins
from sphinxext.tfops.render.content import Box, Content, Line, Markup
from sphinxext.tfops.render.diagram.dot import Draft, dot_source, drafts_of
from sphinxext.tfops.render.diagram.svg import figure_html
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.values import counted


class _Medium(NamedTuple):
    #: Graphviz's name for what it writes.
    output_format: str
    #: The most boxes at any depth.
    max_boxes: int
    #: In points, the widest diagram that can be read once it is shrunk to the page.
    width: int
    #: The widths to try for a line in a box.
    rooms: tuple[int, ...]


# A chain of boxes this wide can be read on a phone. On paper, height is what runs out.
_SCREEN = _Medium("json0", 400, 840, (400, 260, 170, 120))
_PAPER = _Medium("pdf", 40, 680, (560, 400, 260, 170, 120))


class DiagramSettings(NamedTuple):
    cache: Path | None = None
    seconds: float = child.LAYOUT_SECONDS
    #: Where LaTeX looks for pictures. None draws SVG.
    pdf_folder: Path | None = None


def render_diagram(context: GraphContext, settings: DiagramSettings) -> list[Content]:
    """Raises ChildError when the layout fails or runs out of time."""
    view, medium = context.view, _PAPER if settings.pdf_folder else _SCREEN
    sketch = sketch_of(view.layers, view.outline, medium.max_boxes) if view.layers else None
    if sketch is None:
        return []
    drafts = drafts_of(sketch, medium.rooms)
    # What the author asked to have opened is never joined again.
    if view.outline.depth is None or not any(box.frames for box in sketch.boxes):
        drafts += _narrower(sketch, medium.rooms)
    has_text = medium is _PAPER
    request = json.dumps([dot_source(it, str(index), has_text) for index, it in enumerate(drafts)])
    drawn = _lay_out(request, medium, settings)
    if settings.pdf_folder:
        picture = _pdf(drawn, request, settings.pdf_folder)
    else:
        layout = json.loads(drawn)
        draft = drafts[int(layout["name"])]
        html = figure_html(layout, draft, lambda part: _href(context, part), medium.width)
        picture = Markup("html", html)
    remarks = " ".join(_remarks(sketch, medium))
    return [Box([picture, *([Line([remarks], "tf-quiet")] if remarks else [])], "tf-figure")]


def _narrower(whole: model.Sketch, rooms: tuple[int, ...]) -> Iterator[Draft]:
    sketch = without_twins(whole)
    count = len(sketch.boxes)
    if count < len(whole.boxes):
        yield from drafts_of(sketch, rooms)
    for abreast in range(6, 0, -1):
        joined = narrowed(sketch, abreast)
        if len(joined.boxes) < count:
            count = len(joined.boxes)
            yield from drafts_of(joined, rooms[-1:])
    # Long arrows take room too, and only fewer boxes have fewer.
    for limit in (18, 12, 8):
        if limit < count:
            yield from drafts_of(within(sketch, limit), rooms[-1:])


def _lay_out(request: str, medium: _Medium, settings: DiagramSettings) -> bytes:
    """The first draft that fits the page."""
    arguments = [medium.output_format, str(medium.width)]

    def run() -> bytes:
        return child.run_job(
            "lay_out",
            arguments,
            purpose="laying out the diagram",
            seconds=settings.seconds,
            request=request.encode(),
        )

    return cached(settings.cache, ("diagram", request, *arguments), run)


def _pdf(drawn: bytes, request: str, folder: Path) -> Markup:
    name = f"tf-graph-{hashlib.sha256(request.encode()).hexdigest()[:16]}.pdf"
    (folder / name).write_bytes(drawn)
    return Markup(
        "latex", f"\n\\begin{{center}}\\sphinxincludegraphics[scale=0.8]{{{name}}}\\end{{center}}\n"
    )


def _href(context: GraphContext, part: model.Box | Layer) -> str:
    if isinstance(part, model.Box) and part.side:
        anchor = context.terminal_anchors.get(part.terminals[0])
        return f"#{anchor}" if anchor else ""
    link = context.link(part if isinstance(part, Layer) else part.layers[0])
    return link.uri if link else ""


def _remarks(sketch: model.Sketch, medium: _Medium) -> Iterator[str]:
    if any(arrow.is_indirect for arrow in sketch.arrows):
        yield "Dashed arrows pass through layers that are not shown."
    if sketch.limited_depth:
        levels = counted(sketch.limited_depth, "level")
        yield f"The diagram stops at {levels} of layers, to stay within {medium.max_boxes} boxes."
