"""One node of the list."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.checks.finding import Finding, Severity, loader_names, refusing
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.model import Loader
from sphinxext.tfops.graph.ops.privacy import is_private_device, is_private_name
from sphinxext.tfops.graph.views import explain
from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.model import Side
from sphinxext.tfops.registry.packages import package_of
from sphinxext.tfops.render.content import (
    Content,
    Inline,
    Item,
    Line,
    Link,
    Span,
    code,
    joined,
    plain_text,
)
from sphinxext.tfops.render.graph.attrs import attr_rows
from sphinxext.tfops.render.graph.context import GraphContext, type_spans
from sphinxext.tfops.render.values import is_shown_whole, tensor_values, type_text, value_count
from sphinxext.tfops.values import clipped, counted, text_of

#: Of a list of outputs, those past this many are shown only if something uses them.
MAX_UNUSED_PORTS = 16
_VERDICTS = {
    Severity.REFUSED: "{} refuses this: ",
    Severity.LOGGED: "TensorFlow only logs this: ",
    Severity.FAILS: "Fails when run: ",
}


def render_node(context: GraphContext, entry: Entry, with_note: bool = True) -> Item:
    wired = entry.wired
    assert wired
    meaning = explain.node_meaning(entry, context.hidden_constants)
    rows: list[Content] = [
        *context.notes.get(entry, ()),
        *map(finding_line, context.faults.get(wired.node, ())),
        *([Line(context.markdown(meaning), "tf-explained")] if meaning else ()),
        *_inputs(context, entry, wired),
        *_outputs(context, entry, wired),
        *attr_rows(context, entry, bool(meaning), context.is_brief and not with_note),
        *_placement(context, entry, wired),
    ]
    context.last_node = entry
    head = _head(context, entry, wired, with_note)
    names = context.terminal_names.get(entry, "")
    return Item(head, rows, "tf-node", context.anchor(entry), True, names)


def finding_line(finding: Finding, *lead: Inline) -> Line:
    classes = "tf-finding tf-refused" if finding.severity is Severity.REFUSED else "tf-finding"
    verdict = _VERDICTS[finding.severity].format(finding.refuser)
    if finding.refused_by in ({Loader.PYTHON}, {Loader.CPP}):
        verdict = f"TensorFlow refuses this, in {loader_names(refusing([finding]))}: "
    return Line([*lead, Span(verdict, tag="strong"), finding.message], classes)


def _head(context: GraphContext, entry: Entry, wired: Wired, with_note: bool) -> Line:
    key = entry.op, with_note
    if key not in context.op_spans:
        context.op_spans[key] = _op_spans(context, wired, with_note)
    return Line([code(entry.name, "tf-node-name"), *context.op_spans[key]])


def _op_spans(context: GraphContext, wired: Wired, with_note: bool) -> list[Inline]:
    program, op = context.view.program, wired.node.op
    if op in program.functions:
        note = "Calls this function of the graph's library."
    elif not (note := program.registry.note(op)) and op not in program.registry:
        package = package_of(op)
        note = f"An op of {package.title}." if package else "Not one of TensorFlow's own ops."
        if wired.op is None:
            note += " Its definition isn't known, so only what the file says is shown."
    # No tooltip: the note is beside the op, or just above.
    link = context.op_link(op)
    spans: list[Inline] = ["  ", code(op, "tf-node-op", link and Link(link.uri))]
    if with_note:
        spans += ["  ", Span(context.markdown(note), "tf-note")]
    return spans


def source_spans(context: GraphContext, edge: Edge, layer: Layer | None = None) -> Sequence[Inline]:
    """A tensor as an input line shows it: its producer, its type and, if stored, its value.

    The types of the nodes and weights of `layer` are left to their own lines.
    """
    source = edge.source
    if layer and (source in layer.weights or _is_listed_in(context, source, layer)):
        name = context.name(source, edge.port, layer)
        link = None if source is context.last_node else name.link
        text = Span(name.content, link=link) if link else plain_text([name])
        return [Span(["← ", text], tag="code")]
    if (edge, layer) not in context.sources:
        context.sources[edge, layer] = _source_spans(context, edge, layer)
    return context.sources[edge, layer]


def _source_spans(context: GraphContext, edge: Edge, layer: Layer | None) -> list[Inline]:
    source = edge.source
    name = context.name(source, edge.port, layer)
    is_variable = source.folded and source.is_variable
    spans: list[Inline] = ["← ", name._replace(classes="tf-variable") if is_variable else name]
    origin = explain.origin_of(edge).wired
    constant = origin.constant if origin and origin.node not in context.hidden_constants else None
    values = (
        tensor_values(constant, context.strings) if constant and is_shown_whole(constant) else ""
    )
    is_small = bool(values) and "…" not in values
    if layer and source.folded and is_small:
        return [code(f"= {values}")]
    if source.folded:
        dtype, shape = source.stored_type
        spans += [" ", code(type_text(dtype, shape), "tf-type")]
    else:
        spans += type_spans(edge)
    if is_small:
        spans += [" ", code(f"= {values}", "tf-value")]
    elif source.folded:
        kind = "variable" if source.is_variable else "constant"
        count = value_count(shape) if shape and shape.dims else ""
        spans += [" ", Span(f"{kind}, {count}" if count else kind, "tf-quiet")]
    elif source.wired is None:
        spans += [" ", Span("argument" if source.is_argument else "not in the file", "tf-quiet")]
    return spans


def _is_listed_in(context: GraphContext, entry: Entry, layer: Layer) -> bool:
    return context.layer_around(entry) is layer and entry in context.view.listed


def _inputs(context: GraphContext, entry: Entry, wired: Wired) -> Iterator[Line]:
    edges, layer = entry.inputs, context.layer_around(entry)
    position = 0
    for slot in wired.slots(wired.op.inputs, len(edges)) if wired.op else ():
        taken = edges[position : position + (slot.length or 0)]
        position += len(taken)
        for index, edge in enumerate(taken):
            spans = source_spans(context, edge, layer)
            if meaning := explain.input_meaning(entry, slot.arg.name, context.hidden_constants):
                spans = [*spans, " ", Span(meaning, "tf-note")]
            label = "" if index else _label(context, wired, "inputs", slot.arg.name, slot.arg.name)
            yield Line(spans, "tf-input", label)
    for index, edge in enumerate(edges[position:], position):
        yield Line(source_spans(context, edge, layer), "tf-input", f"input {index}")


def _label(context: GraphContext, wired: Wired, side: Side, arg: str, text: str) -> Span:
    """An argument's first line holds its meaning, which the script offers on the others too."""
    meaning = ""
    if wired.op and (wired.op.name, side, arg) not in context.met_args:
        context.met_args.add((wired.op.name, side, arg))
        meaning = plain_text(
            context.markdown(context.view.program.registry.arg_note(wired.op, side, arg))
        )
    return code(clipped(text), link=Link("", meaning) if meaning else None)


def destination_spans(context: GraphContext, edge: Edge) -> list[Inline]:
    consumers = edge.source.consumers.get(edge.port, ())
    # A consumer in the same row is just below, and names this node itself.
    layer = context.layer_around(edge.source)
    outside = [one for one in consumers if not (layer and _is_listed_in(context, one, layer))]
    targets = [*map(context.name, outside), *context.exits.get(edge, ())]
    if consumers and not targets:
        return [code(type_text(edge.dtype, edge.shape) or "used below")]
    return [
        "→ ",
        *(joined(targets) if targets else [Span("unused", "tf-quiet")]),
        *type_spans(edge),
    ]


def _outputs(context: GraphContext, entry: Entry, wired: Wired) -> Iterator[Line]:
    labels: dict[int, str] = {}
    for slot in wired.output_slots[:MAX_UNUSED_PORTS]:
        length = slot.length or 0
        labels.update(
            dict.fromkeys(range(slot.start, slot.start + min(length, MAX_UNUSED_PORTS)), "")
        )
    if wired.op is None:
        named = entry.body.named_ports.get(entry.local_name, {})
        labels = {port: label for label, port in named.items()}
        shapes = wired.node.attrs.get("_output_shapes")
        if not labels:
            labels = dict.fromkeys(range(len(shapes) if isinstance(shapes, tuple) else 0), "")
    ports = sorted({*labels, *entry.consumers, *context.exit_ports.get(entry, ())})

    unused = []
    for port in ports:
        edge = Edge(entry, port)
        own = wired.output_slot(port)
        label = labels.get(port) or (own.label(port) if own else f"output {port}")
        is_used = port in entry.consumers or edge in context.exits
        if context.view.is_model and not is_used and len(ports) > 1:
            unused.append(label)
        else:
            lead = _label(context, wired, "outputs", own.arg.name if own else "", label)
            yield Line(destination_spans(context, edge), "tf-output", lead)
    if wired.output_count > len(ports):
        unused.append(counted(wired.output_count - len(ports), "more output"))
    if unused:
        yield Line([Span(", ".join(unused), "tf-quiet")], "tf-output", "unused")


def _placement(context: GraphContext, entry: Entry, wired: Wired) -> Iterator[Content]:
    if entry.controls:
        names = joined(map(context.name, entry.controls))
        yield Line([*names, Span(" (control)", "tf-quiet")], "tf-control", "after")
    if (device := wired.node.device) and (context.strings or not is_private_device(device)):
        yield Line([code(clipped(device))], label="device")
    groups = wired.node.attrs.get("_class")
    if isinstance(groups, tuple) and groups:
        partners = [text_of(group).removeprefix("loc:@") for group in groups]
        found = entry.body.by_name
        spans = (
            context.node_name(found[name].node) if name in found else code(clipped(name))
            for name in partners
            if context.strings or not is_private_name(name)
        )
        yield Line([*joined(spans)], label="colocated with")
