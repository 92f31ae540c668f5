"""A graph's diagram: inline SVG for HTML, and a PDF file for LaTeX."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from sphinxext.tfops import child
from sphinxext.tfops.cache import cached
from sphinxext.tfops.graph.sketch import sketch_of
from sphinxext.tfops.graph.sketch.model import Part, Sketch
from sphinxext.tfops.render.content import Box, Content, Line, Markup
from sphinxext.tfops.render.diagram.dot import dot_source, labels
from sphinxext.tfops.render.diagram.svg import inline_svg
from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.values import counted

#: More boxes than this can't be read once they are shrunk to one printed page.
MAX_PRINTED_BOXES = 40


@dataclass(frozen=True, slots=True)
class DiagramSettings:
    cache: Path | None = None
    seconds: float = child.LAYOUT_SECONDS
    #: Where LaTeX looks for pictures. None draws SVG.
    pdf_folder: Path | None = None


def render_diagram(context: GraphContext, settings: DiagramSettings) -> list[Content]:
    """Raises ChildError when the layout fails or runs out of time."""
    if not context.view.selected:
        return []
    if settings.pdf_folder:
        sketch = sketch_of(context.view, MAX_PRINTED_BOXES)
        picture = _pdf(dot_source(sketch), settings, settings.pdf_folder)
    else:
        sketch = sketch_of(context.view)
        picture = _svg(context, sketch, settings)
    caption = [Line([" ".join(sketch.omissions)], "tf-quiet")] if sketch.omissions else []
    return [Box([picture, *caption], "tf-figure")]


def _lay_out(source: str, output_format: str, settings: DiagramSettings) -> bytes:
    def run() -> bytes:
        return child.run_job(
            "lay_out",
            [output_format],
            purpose="laying out the diagram",
            seconds=settings.seconds,
            request=source.encode(),
        )

    return cached(settings.cache, ("diagram", source, output_format), run)


def _pdf(source: str, settings: DiagramSettings, folder: Path) -> Markup:
    name = f"tf-graph-{hashlib.sha256(source.encode()).hexdigest()[:16]}.pdf"
    (folder / name).write_bytes(_lay_out(source, "pdf", settings))
    return Markup(
        "latex", f"\n\\begin{{center}}\\sphinxincludegraphics[scale=0.8]{{{name}}}\\end{{center}}\n"
    )


def _svg(context: GraphContext, sketch: Sketch, settings: DiagramSettings) -> Markup:
    def href(part: Part) -> str:
        link = next(filter(None, map(context.link, part.entries)), None)
        return link.uri if link else ""

    drawn = _lay_out(dot_source(sketch), "svg", settings)
    svg = inline_svg(drawn, sketch, href, _text_alternative(sketch))
    return Markup("html", f'<div class="tf-diagram" tabindex="0">{svg}</div>\n')


def _text_alternative(sketch: Sketch) -> str:
    steps = [labels(part)[0] for part in sketch.parts]
    if len(steps) > 12:
        steps = [*steps[:8], "and so on", *steps[-3:]]
    boxes = counted(len(sketch.parts), "part")
    return visible(f"Diagram of the graph, in {boxes}: {'; '.join(steps)}. The node list follows.")
