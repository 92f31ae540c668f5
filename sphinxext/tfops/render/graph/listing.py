"""Lists of nodes: a layer's, with the bodies nested in them, or those of the whole file."""

from collections.abc import Container, Iterator, Sequence

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.views.model import Block, Edge, Entry
from sphinxext.tfops.render.content import (
    Box,
    Content,
    Fold,
    Heading,
    Inline,
    Line,
    Span,
    code,
    joined,
)
from sphinxext.tfops.render.graph.context import MAX_SHORT_LIST, GraphContext
from sphinxext.tfops.render.graph.node import destination_spans, render_node, source_spans
from sphinxext.tfops.values import clipped, counted


def file_nodes(context: GraphContext) -> Iterator[Content]:
    """The nodes view. A long list that nobody asked for starts closed, if layers tell the model."""
    view = context.view
    is_wanted = not view.is_by_default or view.filtered or len(view.listed) <= MAX_SHORT_LIST
    has_notes = any(isinstance(part, Entry | Block) for part in context.notes)
    if is_wanted or has_notes or not any(layer.parameters for layer in view.outline.top):
        return _graph_and_functions(context)
    summary = [Span(f"{counted(len(view.listed), 'node')} of the file", "tf-quiet")]
    nodes = Box(_graph_and_functions(context), "tf-file")
    return iter([Fold(summary, [nodes], "tf-group", is_overflow=True)])


def _graph_and_functions(context: GraphContext) -> Iterator[Content]:
    view = context.view
    yield from _Lister(context, view.listed, None).nodes(view.main.entries)
    functions = [block for block in view.functions.values() if block in view.listed_blocks]
    if functions:
        yield Heading("Library functions")
    for block in functions:
        title: list[Inline] = [code(clipped(block.title), "tf-scope")]
        yield _Lister(context, view.listed, None).body(block, title)


def layer_nodes(context: GraphContext, layer: Layer) -> Iterator[Content]:
    return _nodes_among(context, layer.entries)


def nodes_in_no_layer(context: GraphContext, *, of_inputs: bool) -> Iterator[Fold]:
    """Those of the inputs, or else the others."""
    view = context.view
    home, inputs = (view.layers.home, view.layers.flow.inputs) if view.layers else ({}, {})
    rows = {*context.all_layers}
    entries = [it for it in view.listed if home.get(it) not in rows and (it in inputs) == of_inputs]
    if entries:
        summary = counted(len(entries), "input node" if of_inputs else "node")
        summary += "" if of_inputs else " in no layer"
        is_open = not view.outline.top or not context.notes.keys().isdisjoint(entries)
        children = [*_nodes_among(context, entries)]
        yield Fold([Span(summary, "tf-quiet")], children, "tf-group", is_open=is_open)


def _nodes_among(context: GraphContext, entries: Sequence[Entry]) -> Iterator[Content]:
    listed = {entry: None for entry in entries if entry in context.view.listed}
    nested = {inner for entry in listed for block in entry.blocks for inner in block.entries}
    explained = context.met_ops if context.is_brief else set()
    return _Lister(context, listed, explained).nodes([it for it in listed if it not in nested])


class _Lister:
    def __init__(
        self, context: GraphContext, listed: Container[Entry], explained: set[str] | None
    ) -> None:
        self.context = context
        self.listed = listed
        #: The ops whose note has been given, where it is given only once.
        self.explained = explained

    def nodes(self, entries: Sequence[Entry]) -> Iterator[Content]:
        for entry in filter(self.listed.__contains__, entries):
            yield render_node(self.context, entry, entry.op not in (self.explained or ()))
            if self.explained is not None:
                self.explained.add(entry.op)
            for block in entry.blocks:
                title = Span(block.title, "tf-scope")
                yield self.body(block, [title, " of ", code(clipped(entry.name))])

    def other_rows(self, block: Block) -> list[Inline]:
        """A branch or a loop's body may hold whole layers, which have their own rows."""
        context, view = self.context, self.context.view
        home = view.layers.home if view.layers else {}
        others = (it for it in block.walk() if it in view.listed and it not in self.listed)
        layers = dict.fromkeys(home[entry] for entry in others if entry in home)
        return [code(clipped(layer.label), link=context.link(layer)) for layer in layers]

    def body(self, block: Block, title: Sequence[Inline]) -> Fold:
        context = self.context
        inside = [entry for entry in block.walk() if entry in self.listed]
        elsewhere = self.other_rows(block)
        arguments = [
            Line(destination_spans(context, Edge(one, 0)), "tf-output", code(clipped(one.name)))
            for one in block.arguments
        ]
        results = [
            Line(source_spans(context, edge), "tf-input", code(clipped(name)))
            for name, edge in block.returns
        ]
        children = [
            *context.notes.get(block, ()),
            *([Box([Heading("Arguments"), *arguments], "tf-ends")] if arguments else ()),
            *self.nodes(block.entries),
            *([Line([*joined(elsewhere)], label="nodes in")] if elsewhere else ()),
            *([Box([Heading("Results"), *results], "tf-ends")] if results else ()),
        ]
        total = len(context.view.listed)
        is_open = total <= MAX_SHORT_LIST or len(inside) > total / 2
        is_open = is_open or not context.notes.keys().isdisjoint([block, *inside])
        count = sum(entry in context.view.listed for entry in block.walk())
        summary = [*title, Span(f"  {counted(count, 'node')}", "tf-quiet")]
        return Fold(summary, children, "tf-group tf-function", context.anchor(block), is_open)
