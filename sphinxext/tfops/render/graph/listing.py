"""The node list, with its name scopes, nested bodies and library functions."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.views.groups import Group, group_by_scope
from sphinxext.tfops.graph.views.model import Block, Edge, Entry
from sphinxext.tfops.graph.views.parameters import parameters_used
from sphinxext.tfops.render.content import Box, Content, Fold, Heading, Inline, Line, Span, code
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.node import destination_spans, render_node, source_spans
from sphinxext.tfops.values import clipped, counted

#: A longer list starts with its groups closed, so that it reads as an outline.
MAX_OPEN_NODES = 120


def render_listing(context: GraphContext) -> Box:
    view = context.view
    content = [*_block(context, view.main, "")]
    functions = [block for block in view.functions.values() if block in context.shown_blocks]
    if functions:
        content.append(Heading("Library functions"))
    for block in functions:
        content.append(_body(context, block, [code(clipped(block.title), "tf-scope")], ""))
    return Box(content, "tf-list")


def _block(context: GraphContext, block: Block, within: str) -> Iterator[Content]:
    listed = context.view.listed
    if not context.view.is_model:
        yield from (render_node(context, entry) for entry in block.entries if entry in listed)
        return
    shown = [entry for entry in block.entries if _listed_in(context, [entry])]
    yield from _members(context, group_by_scope(shown, within))


def _listed_in(context: GraphContext, entries: Sequence[Entry]) -> list[Entry]:
    """The listed ones among these entries and those nested in them."""
    return [entry for entry in Block(entries=[*entries]).walk() if entry in context.view.listed]


def _members(context: GraphContext, members: Sequence[Group | Entry]) -> Iterator[Content]:
    for member in members:
        if isinstance(member, Group):
            inside = _listed_in(context, [*member.entries()])
            summary = [code(clipped(member.label), "tf-scope"), _counts(context, inside)]
            children = [*_members(context, member.members)]
            yield Fold(summary, children, "tf-group", is_open=_starts_open(context, inside))
        elif member in context.view.listed:
            yield render_node(context, member)
            for block in member.blocks:
                title: list[Inline] = [
                    Span(block.title, "tf-scope"),
                    " of ",
                    code(clipped(member.name)),
                ]
                yield _body(context, block, title, f"{member.name}/{block.title}")
        else:
            for block in member.blocks:
                yield from _block(context, block, "")


def _body(context: GraphContext, block: Block, title: list[Inline], within: str) -> Fold:
    inside = _listed_in(context, block.entries)
    arguments = [
        Line(destination_spans(context, Edge(one, 0)), "tf-output", code(clipped(one.name)))
        for one in block.arguments
    ]
    results = [
        Line(source_spans(context, edge), "tf-input", code(clipped(name)))
        for name, edge in block.returns
    ]
    children = [
        *([Box([Heading("Arguments"), *arguments], "tf-ends")] if arguments else ()),
        *_block(context, block, within),
        *([Box([Heading("Results"), *results], "tf-ends")] if results else ()),
    ]
    summary = [*title, _counts(context, inside)]
    is_open = _starts_open(context, inside)
    return Fold(summary, children, "tf-group tf-function", context.anchor(block), is_open)


def _counts(context: GraphContext, entries: Sequence[Entry]) -> Span:
    view = context.view
    parts = [counted(len(entries), "op" if view.is_model else "node")]
    if view.is_model and view.parameters and (used := parameters_used(entries, view.parameters)):
        parts.append(counted(used, "parameter"))
    return Span(f"  {', '.join(parts)}", "tf-quiet")


def _starts_open(context: GraphContext, inside: Sequence[Entry]) -> bool:
    total = len(context.view.listed)
    return total <= MAX_OPEN_NODES or len(inside) > total / 2
