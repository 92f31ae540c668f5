"""A graph's whole page."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from sphinxext.tfops.errors import ChildError
from sphinxext.tfops.graph.views.model import NODES
from sphinxext.tfops.render.anchors import graph_anchor
from sphinxext.tfops.render.content import Box, Content, Line
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.footer import limit_notice, render_footer
from sphinxext.tfops.render.graph.header import render_header
from sphinxext.tfops.render.graph.layers import render_layers
from sphinxext.tfops.render.graph.listing import file_nodes, nodes_in_no_layer

if TYPE_CHECKING:
    from sphinxext.tfops.render.diagram import DiagramSettings


def render_graph(
    context: GraphContext,
    caption: Sequence[Content],
    diagram: "DiagramSettings | None",
    on_diagram_error: Callable[[ChildError], None],
) -> Box:
    content: list[Content] = [*caption, render_header(context)]
    view = context.view
    if diagram and view.shows_layers:
        from sphinxext.tfops.render.diagram import render_diagram

        try:
            content += render_diagram(context, diagram)
        except ChildError as error:
            on_diagram_error(error)
            # The child's own words could hold a path of this machine.
            reason = str(error).partition(":")[0]
            content.append(Line([f"There is no diagram: {reason}."], "tf-notice"))
    if view.kind == NODES:
        content.append(Box(chain(render_layers(context), file_nodes(context)), "tf-list"))
    elif view.shows_layers:
        parts: list[Content] = [
            *nodes_in_no_layer(context, of_inputs=True),
            *render_layers(context),
            *nodes_in_no_layer(context, of_inputs=False),
        ]
        content.append(Box(parts, "tf-list"))
    if view.lists_nodes:
        content += [*limit_notice(context), render_footer(context)]
    return Box(content, "tf-graph", graph_anchor(context.graph_id))
