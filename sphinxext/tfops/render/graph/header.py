"""The top of a graph's page: what to feed, what comes out, and what it needs to load."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import Parameters, Table, Terminal
from sphinxext.tfops.registry.history import release_of_producer
from sphinxext.tfops.render.content import Box, Content, Fold, Inline, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.faults import fault_rows
from sphinxext.tfops.render.graph.needs import needs_lines
from sphinxext.tfops.render.values import type_text
from sphinxext.tfops.values import and_more, byte_size, clipped, counted, rounded_count

MAX_OPEN_TERMINALS = 12
MAX_NAMES = 12


def render_header(context: GraphContext) -> Box:
    view = context.view
    rows = [
        *_terminals(context, "input", view.inputs),
        *_terminals(context, "output", view.outputs),
        *_signature(context),
        Line([*_file(context)], label="file"),
        Line([_size(context)], label="size"),
        *_assets(context),
        *needs_lines(context.analysis, context.op_links),
        *fault_rows(context),
    ]
    return Box(rows, "tf-header")


def _terminals(
    context: GraphContext, side: str, terminals: Sequence[Terminal]
) -> Iterator[Content]:
    if not terminals:
        yield Line([Span("none", "tf-quiet")], label=f"{side}s")
    label = side if len(terminals) == 1 else f"{side}s"
    rows = [
        [_terminal(context, one, "" if index else label), *context.notes.get(one, ())]
        for index, one in enumerate(terminals)
    ]
    shown = len(rows) if len(rows) <= MAX_OPEN_TERMINALS + 2 else MAX_OPEN_TERMINALS
    yield from (content for row in rows[:shown] for content in row)
    if rows[shown:]:
        rest = [content for row in rows[shown:] for content in row]
        has_notes = len(rest) > len(rows) - shown
        yield Fold([counted(len(rows) - shown, f"more {side}")], rest, "tf-more", is_open=has_notes)


def _terminal(context: GraphContext, terminal: Terminal, label: str) -> Line:
    link = context.link(terminal.edge.source) if terminal.edge else None
    spans: list[Inline] = []
    if context.view.is_of_function and terminal.key:
        spans.append(code(clipped(terminal.key), "tf-name", link))
    else:
        if terminal.key and (terminal.key,) != terminal.tensors:
            spans += [code(clipped(terminal.key), "tf-name"), "  "]
        spans += joined(code(clipped(tensor), link=link) for tensor in terminal.tensors)
    if text := type_text(terminal.dtype, terminal.shape):
        spans += ["  ", code(text, "tf-type")]
    if terminal.remark:
        spans += ["  ", Span(f"({terminal.remark})", "tf-quiet")]
    return Line(spans, "tf-terminal", label, context.terminal_anchors.get(terminal, ""))


def _signature(context: GraphContext) -> Iterator[Line]:
    view = context.view
    if view.is_of_function:
        yield Line([*_function(context)], label="function")
        return
    others = [name for name in real_signatures(view.program.graph) if name != view.signature]
    spans: list[Inline] = [code(clipped(view.signature))]
    if not view.signature:
        guessed = (
            "none in the file; inputs and outputs are worked out from the graph, likeliest first"
        )
        spans = ["none used; the outputs are the author's choice" if view.is_chosen else guessed]
    if others:
        spans += ["; the file also has ", *joined(code(clipped(name)) for name in others)]
    if view.signature or view.outputs:
        yield Line(spans, label="signature")


def _function(context: GraphContext) -> Iterator[Inline]:
    graph, path = context.analysis.graph, context.view.signature
    yield code(clipped(path))
    if fixed := graph.saved.functions[path].fixed:
        yield from [", traced with ", *_names(fixed)]
    if others := [name for name in saved_functions(graph) if name != path]:
        yield from ["; the file also has ", *_names(others)]
    if signatures := real_signatures(graph):
        yield from ["; its signatures are ", *_names(signatures)]
    else:
        yield "; there is no signature"


def _names(names: Sequence[str]) -> Iterator[Inline]:
    yield from joined(code(clipped(name)) for name in names[:MAX_NAMES])
    yield and_more(len(names), MAX_NAMES)


def _assets(context: GraphContext) -> Iterator[Line]:
    if assets := context.view.program.graph.saved.assets:
        yield Line([*_names(assets), ", in the folder ", code("assets")], label="assets")


def _tags(tags: Sequence[str]) -> Inline:
    return code(clipped(", ".join(tags))) if tags else "no tags"


def _file(context: GraphContext) -> Iterator[Inline]:
    graph = context.view.program.graph
    yield str(graph.format)
    if graph.chosen:
        yield f", {clipped(graph.chosen)}"
    if graph.tags:
        yield from [", tagged ", _tags(graph.tags)]
    if others := [tags for tags in graph.tag_sets if tags != graph.tags]:
        yield from [" (it also has a MetaGraph with ", *joined(map(_tags, others), " and "), ")"]
    version = f"GraphDef version {graph.producer}" if graph.producer else ""
    if graph.tensorflow_version:
        verb = "converted from" if graph.format is Format.TFJS else "written by"
        yield f", {verb} TensorFlow {clipped(graph.tensorflow_version, 40)}"
        yield f" ({version})" if version else ""
    elif version:
        release = release_of_producer(graph.producer)
        yield f", with {version}" + (f" (TensorFlow {release})" if release else "")
    else:
        yield ", with no producer version"


def _size(context: GraphContext) -> str:
    graph, parameters = context.analysis.graph, context.view.parameters
    text = counted(len(graph.nodes), "node")
    if graph.functions:
        inside = sum(len(function.nodes) for function in graph.functions)
        text += f", and {inside:,} in {counted(len(graph.functions), 'function')}"
    if parameters is None:
        return f"{text}; its calls expand too far to count parameters"
    text += f"; {', and '.join(_parameters(parameters)) or 'no parameters in the graph'}"
    if (cost := context.view.cost) and cost.total:
        most = "up to " if cost.is_most else ""
        text += f"; {most}{rounded_count(cost.total)} multiply-adds for one example"
    return f"{text}; {_tables(context.view.tables)}" if context.view.tables else text


def _tables(tables: Sequence[Table]) -> str:
    entries = sum(table.entries for table in tables)
    text = f"{counted(len(tables), 'lookup table')} of {entries:,} "
    text += "entry" if entries == 1 else "entries"
    if len(tables) > 1:
        text += " in all"
    sizes = [table.bytes for table in tables]
    return text if None in sizes else f"{text} ({byte_size(sum(filter(None, sizes)))})"


def _parameters(parameters: Parameters) -> Iterator[str]:
    if parameters.count:
        home = "variables" if parameters.are_variables else "constants"
        yield f"{counted(parameters.count, 'parameter')} in {home} ({byte_size(parameters.bytes)})"
    if parameters.unsized:
        yield f"{counted(parameters.unsized, 'variable')} of unknown size"
    # One counter beside a frozen network must not pass for the whole model.
    if parameters.frozen_bytes > parameters.bytes:
        yield f"{byte_size(parameters.frozen_bytes)} in constants"
