"""Turns Graphviz's SVG into one that can stand inline: linked, themed, and without ids."""

from collections.abc import Callable
from xml.etree import ElementTree

from sphinxext.tfops.graph.sketch.model import Part, Sketch
from sphinxext.tfops.render.diagram import dot
from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.values import and_more, clipped

_NAMESPACE = "http://www.w3.org/2000/svg"
# The style sheet sets these, in the theme's colours.
_PRESENTATION = (
    "id",
    "fill",
    "stroke",
    "font-family",
    "{http://www.w3.org/XML/1998/namespace}space",
)


def inline_svg(drawn: bytes, sketch: Sketch, href: Callable[[Part], str], label: str) -> str:
    root = ElementTree.fromstring(drawn)
    parts = {dot.part_id(index): part for index, part in enumerate(sketch.parts)}
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
        element.tail = None
    for group in [*root.iter("g")]:
        group.text = None
        group[:] = [child for child in group if child.tag != "title"]
        kind = group.attrib.pop("class", "")
        if part := parts.get(group.get("id", "")):
            _link_box(group, part, href(part))
        elif kind == "graph":
            group[:] = [child for child in group if child.tag != "polygon"]
        else:
            group.set("class", f"tf-{kind}")
    for element in root.iter():
        for name in _PRESENTATION:
            element.attrib.pop(name, None)
    width = float(root.attrib["width"].removesuffix("pt"))
    root.attrib.update({"xmlns": _NAMESPACE, "role": "group", "aria-label": label})
    # It shrinks to fit the page, but only so far that the text can still be read.
    root.set("style", f"width:{width * 1.15:.0f}px;min-width:{width * 0.85:.0f}px")
    return ElementTree.tostring(root, encoding="unicode")


def _link_box(group: ElementTree.Element, part: Part, href: str) -> None:
    group.set("class", f"tf-box tf-{dot.family(part)}")
    tooltip = ElementTree.Element("title")
    first, more = part.entries[0], and_more(len(part.entries), 1)
    tooltip.text = visible(f"{clipped(first.name)} ({clipped(first.op)}){more}")
    group.insert(0, tooltip)
    if href:
        # The node list has the same links; a keyboard need not pass through each twice.
        link = ElementTree.Element("a", href=href, tabindex="-1")
        link[:] = group[:]
        group[:] = [link]
