"""A table of ops with their one-line notes."""

from collections.abc import Callable, Sequence
from html import escape

from sphinxext.tfops.registry.categories import TITLES
from sphinxext.tfops.registry.lookup import lookup_text
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.content import Box, Inline, Markup, OpLinks, Span, Table, TableRow, code
from sphinxext.tfops.render.markdown import markdown_line


def render_op_index(
    names: Sequence[str], registry: Registry, links: OpLinks, anchor_for: Callable[[str], str]
) -> Box:
    has_categories = len({*map(registry.category, names)}) > 1
    columns = 3 if has_categories else 2
    rows = []
    for name in names:
        op, link = registry.op(name), links(name)
        note = markdown_line(registry.note(name), lambda _: None)
        if op and op.deprecation:
            note = [Span("Deprecated. ", "tf-quiet"), *note]
        # No tooltip: the note is beside the name.
        title = code(name, "tf-long", link=link and link._replace(tooltip=""))
        cells: list[list[Inline]] = [[title], note, [TITLES[registry.category(name)]]]
        rows.append(TableRow(cells[:columns], anchor_for(name)))
    widths = (36, 48, 16) if has_categories else (36, 64)
    table = Table([["Op"], ["What it does"], ["Category"]][:columns], rows, widths)
    lookup = Markup("html", f'<div data-tf-lookup="{escape(lookup_text(names))}"></div>')
    return Box([table, lookup], "tf-op-index")
