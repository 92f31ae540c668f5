"""The top of a graph's page: what a caller needs, then one fold with the rest."""

from collections.abc import Collection, Iterator, Sequence

from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import Parameters, Table
from sphinxext.tfops.registry.history import release_of_producer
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
from sphinxext.tfops.render.graph.calling import calling_code
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.faults import fault_rows
from sphinxext.tfops.render.graph.labels import label_rows
from sphinxext.tfops.render.graph.needs import needs_in_short, needs_lines
from sphinxext.tfops.render.graph.runtimes import runtime_rows
from sphinxext.tfops.render.graph.signatures import names, signature_rows
from sphinxext.tfops.render.graph.terminals import terminal_rows
from sphinxext.tfops.values import byte_size, clipped, counted, rounded_count

_GUESSED = "the file has no signature, so these are a guess from the graph, likeliest first"


def render_header(context: GraphContext) -> Box:
    view = context.view
    is_guessed = view.outputs and not view.signature and not view.is_chosen
    shown = [*joined((Span(part) for part in _shown(context)), "; ")]
    rows = [
        *terminal_rows(context, "input", view.inputs),
        *terminal_rows(context, "output", view.outputs),
        *([Line([Span(_GUESSED, "tf-quiet")], label="note")] if is_guessed else ()),
        *label_rows(context),
        *([Line(shown, label="shown")] if shown else ()),
        Line([_size(context)], label="size"),
        *_assets(context),
        *needs_in_short(context.analysis),
        *runtime_rows(context),
        *fault_rows(context),
        _fold(context),
    ]
    return Box(rows, "tf-header")


def _fold(context: GraphContext) -> Fold:
    topics = ["File"]
    content: list[Content] = [
        Line([*_file(context)], label="file"),
        Line([_nodes(context)], label="nodes"),
    ]
    content += needs_lines(context.analysis, context.op_links, "requires")
    if signatures := [*signature_rows(context)]:
        count = len(real_signatures(context.analysis.graph))
        how_many = "signature" if count == 1 else counted(count, "signature")
        topics += [how_many, "tensor names"] if count else ["saved functions"]
        content += signatures
    if lines := calling_code(context):
        topics.append("how to call it")
        content += [Heading("How to call it"), lines]
    return Fold([", ".join(topics) if topics[1:] else "About the file"], content, "tf-about")


def _shown(context: GraphContext) -> Iterator[list[Inline]]:
    """Which part of what the author gave this is, where it could have been another."""
    view, graph = context.view, context.analysis.graph
    if graph.chosen:
        yield [clipped(graph.chosen)]
    if graph.tag_sets[1:]:
        yield ["the MetaGraph with ", *(["the tags "] if graph.tags else ()), _tags(graph.tags)]
    if view.is_of_function:
        fixed = graph.saved.functions[view.signature].fixed
        traced = [", traced with ", *names(fixed)] if fixed else []
        yield ["the saved function ", code(clipped(view.signature)), *traced]
    elif view.signature not in ("", "serving_default"):
        yield ["the signature ", code(clipped(view.signature))]
    if view.is_chosen:
        yield ["the part that computes these outputs"]


def _assets(context: GraphContext) -> Iterator[Line]:
    if assets := context.view.program.graph.saved.assets:
        yield Line([*names(assets), ", in the folder ", code("assets")], label="assets")


def _tags(tags: Sequence[str]) -> Inline:
    return code(clipped(", ".join(tags))) if tags else "no tags"


def _file(context: GraphContext) -> Iterator[Inline]:
    graph = context.view.program.graph
    yield str(graph.format)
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


def _nodes(context: GraphContext) -> str:
    graph, parameters = context.analysis.graph, context.view.parameters
    text = f"{len(graph.nodes):,}"
    if graph.functions:
        inside = sum(len(function.nodes) for function in graph.functions)
        text += f", and {inside:,} in {counted(len(graph.functions), 'function')}"
    if parameters and parameters.count:
        text += f"; the parameters are {'variables' if parameters.are_variables else 'constants'}"
    return text


def _size(context: GraphContext) -> str:
    parameters = context.view.parameters
    if parameters is None:
        return "its calls expand too far to count parameters"
    text = ", and ".join(_parameters(parameters)) or "no parameters in the graph"
    if (cost := context.view.cost) and cost.total:
        most = "up to " if cost.is_most else ""
        text += f"; {most}{rounded_count(cost.total)} multiply-adds for one example"
    return f"{text}; {_tables(context.view.tables.values())}" if context.view.tables else text


def _tables(tables: Collection[Table]) -> str:
    entries = sum(table.entries for table in tables)
    text = f"{counted(len(tables), 'lookup table')} of {entries:,} "
    text += "entry" if entries == 1 else "entries"
    if len(tables) > 1:
        text += " in all"
    sizes = [table.bytes for table in tables]
    return text if None in sizes else f"{text} ({byte_size(sum(filter(None, sizes)))})"


def _parameters(parameters: Parameters) -> Iterator[str]:
    if parameters.count:
        yield f"{counted(parameters.count, 'parameter')} ({byte_size(parameters.bytes)})"
    if parameters.unsized:
        yield f"{counted(parameters.unsized, 'variable')} of unknown size"
    # One counter beside a frozen network must not pass for the whole model.
    if parameters.frozen_bytes > parameters.bytes:
        yield f"{byte_size(parameters.frozen_bytes)} in constants"
