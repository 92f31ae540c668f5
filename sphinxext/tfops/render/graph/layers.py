"""The layer table. Each row opens on the layers inside it, or on its weights and nodes."""

import re
from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.layers.model import Layer, total_cost
from sphinxext.tfops.graph.views.model import MODEL, NODES, known_parameters
from sphinxext.tfops.graph.views.targets import name_within
from sphinxext.tfops.render.content import (
    Column,
    Content,
    Inline,
    Line,
    Span,
    Tree,
    TreeRow,
    code,
    joined,
)
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.listing import layer_nodes
from sphinxext.tfops.render.values import type_text, value_count
from sphinxext.tfops.values import clipped, counted, rounded_count

#: "2 BatchNormalization", which a line's end should not part.
_COUNTED = re.compile(r"((?<![^ (])\d[\d,]* \w+,?)")
_COLUMNS = (
    Column("Layer", 25),
    Column("Kind", 32),
    Column("Output", 18),
    Column("Parameters", 13, is_numeric=True),
    Column("Multiply-adds", 12, is_numeric=True),
)


def render_layers(context: GraphContext) -> Iterator[Tree]:
    outline = context.view.outline
    if not (top := outline.top):
        return
    counts, cost = [*map(known_parameters, top)], total_cost(top)
    parameters = None if None in counts else sum(filter(None, counts))
    # A column that would be empty in every row is left out.
    kept = [True, True, True, parameters != 0, any(it.multiply_adds for it in context.all_layers)]

    def cells(*row: Sequence[Inline]) -> list[Sequence[Inline]]:
        return [cell for cell, is_kept in zip(row, kept, strict=True) if is_kept]

    def row(layer: Layer) -> TreeRow:
        children = [*map(row, layer.children)] if layer in outline.unfolded else []
        return TreeRow(
            cells(
                [code(clipped(layer.label, 120))],
                [*_kind(context, layer)],
                [code(output_text(layer))],
                [_count(known_parameters(layer))],
                [_cost(layer.multiply_adds)],
            ),
            context.anchor(layer),
            context.notes.get(layer, ()),
            [] if children else [*_details(context, layer)],
            children,
            layer in outline.opened or layer in context.holding_notes,
            _other_names(context, layer),
        )

    label = "Total of these" if context.view.filtered else "Total"
    total = cells([label], [], [], [_count(parameters)], [_cost(cost)])
    columns = [column for column, is_kept in zip(_COLUMNS, kept, strict=True) if is_kept]
    yield Tree(
        columns,
        [*map(row, top)],
        total if any(kept[3:]) else (),
        context.view.kind == MODEL,
        outline.depth is None,
    )


def _other_names(context: GraphContext, layer: Layer) -> str:
    names = [layer.name if layer.name != layer.label else "", context.terminal_names.get(layer)]
    return " ".join(filter(None, names))


def _count(count: int | None) -> str:
    return "?" if count is None else f"{count:,}" if count else ""


def _cost(count: int | None) -> str:
    return "?" if count is None else rounded_count(count) if count else ""


def output_text(layer: Layer) -> str:
    """The shape alone, where the type is the usual one."""
    edge = layer.output
    text = type_text(edge.dtype, edge.shape) if edge else ""
    return text.removeprefix("float32")


def _kind(context: GraphContext, layer: Layer) -> Iterator[Inline]:
    name = layer.kind.name
    for index, text in enumerate(_COUNTED.split(name)):
        if text:
            yield Span(text, "tf-counted") if index % 2 else text
    remarks = str(layer.kind)[len(name) :]
    if layer.loop:
        trips = layer.loop.trips
        remarks += "; a loop" if trips is None else f"; a loop of {counted(trips, 'step')}"
    if remarks:
        yield Span(remarks, "tf-setting")
    if first := layer.shares_with:
        what = "some weights" if layer.weights else "its weights"
        which = "an earlier " if first.label == layer.label else ""
        yield Span(f"; shares {what} with {which}", "tf-setting")
        yield code(clipped(first.label, 120), link=context.link(first))


def _details(context: GraphContext, layer: Layer) -> Iterator[Content]:
    if layer.children:
        yield Line([Span(f"{counted(len(layer.leaves()), 'layer')}, not listed", "tf-quiet")])
        return
    for weight in layer.weights:
        dtype, shape = weight.stored_type
        name = name_within(layer, weight) if context.is_brief else weight.stored_name
        row: list[Inline] = [code(clipped(name))]
        row += [" ", code(type_text(dtype, shape), "tf-type")]
        if shape and len(shape.dims or ()) > 1:
            row += [" ", Span(value_count(shape), "tf-quiet")]
        yield Line(row, "tf-weight", "weight")
    view = context.view
    if view.is_model:
        yield from layer_nodes(context, layer)
    listed = [*filter(None, map(view.listing, layer.entries))]
    if view.kind == MODEL and (left := len(layer.entries) - len(listed)):
        count = counted(left, "more node" if listed else "node")
        yield Line([Span(f"{count}, not listed", "tf-quiet")])
    elif view.kind == NODES and listed:
        yield Line([*joined(map(context.name, listed))], label="nodes")
