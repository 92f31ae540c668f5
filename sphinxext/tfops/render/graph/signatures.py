"""All of a model's signatures and saved functions, with their inputs and outputs."""

import re
from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.model import Graph, Port
from sphinxext.tfops.graph.ops.privacy import is_private_name
from sphinxext.tfops.graph.saved import Spec
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.render.content import Content, Heading, Inline, Item, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.terminals import side_label, typed
from sphinxext.tfops.values import and_more, clipped, counted

MAX_NAMES = 12
MAX_SIGNATURES = 50
MAX_PORTS = 200
#: Keras 2 saves these for every layer, to rebuild the model from.
_KERAS_OWN = re.compile(
    r"\blayer(_with_weights)?-\d|call_and_return_all_conditional_losses|_default_save_signature"
)
_Ports = Sequence[Port | Spec | Terminal]


def names(all_names: Sequence[str]) -> Iterator[Inline]:
    yield from joined(code(clipped(name)) for name in all_names[:MAX_NAMES])
    yield and_more(len(all_names), MAX_NAMES)


def signature_rows(context: GraphContext) -> Iterator[Content]:
    graph, view = context.analysis.graph, context.view
    signatures = sorted(real_signatures(graph), key=lambda name: name != view.signature)
    functions = _functions(graph, view.signature if view.is_of_function else "")
    has_choice = len(signatures) + len(functions) > 1 and not view.is_chosen

    def head(name: str, is_shown: bool, *remarks: Inline) -> Line:
        mark: list[Inline] = (
            ["  ", Span("(shown above)", "tf-quiet")] if is_shown and has_choice else []
        )
        return Line([code(clipped(name), "tf-name"), *remarks, *mark])

    if signatures:
        yield Heading("Signatures" if signatures[1:] else "Signature")
    for name in signatures[:MAX_SIGNATURES]:
        signature = graph.signatures[name]
        method = "" if is_private_name(signature.method) else clipped(signature.method)
        remarks: list[Inline] = ["  method ", code(method)] if method else []
        is_shown = name == view.signature and not view.is_chosen
        ends = view if is_shown else signature
        yield _item(head(name, is_shown, *remarks), ends.inputs, ends.outputs)
    yield from _rest(signatures)
    if functions:
        yield Heading("Saved functions" if functions[1:] else "Saved function")
    for path in functions[:MAX_SIGNATURES]:
        saved = graph.saved.functions[path]
        remarks = ["  traced with ", *names(saved.fixed)] if saved.fixed else []
        is_shown = view.is_of_function and path == view.signature
        yield _item(head(path, is_shown, *remarks), saved.inputs, saved.outputs)
    yield from _rest(functions)


def _functions(graph: Graph, shown: str) -> list[str]:
    """Without Keras's own, and without traces that a caller can't tell from an earlier one."""
    distinct: dict[object, str] = {}
    for path in sorted(saved_functions(graph), key=lambda path: path != shown):
        if path == shown or not _KERAS_OWN.search(path):
            one = graph.saved.functions[path]
            distinct.setdefault((path.partition("~")[0], one.inputs, one.outputs, one.fixed), path)
    return [*distinct.values()]


def _rest(all_names: Sequence[str]) -> Iterator[Line]:
    if rest := all_names[MAX_SIGNATURES:]:
        yield Line(["Also ", *names(rest), "."])


def _item(head: Line, inputs: _Ports, outputs: _Ports) -> Item:
    rows = [*_rows("input", inputs), *_rows("output", outputs)]
    return Item(head, rows, "tf-callable", is_tabular=True)


def _rows(side: str, ports: _Ports) -> Iterator[Line]:
    for index, port in enumerate(ports[:MAX_PORTS]):
        tensors = () if isinstance(port, Spec) else port.tensors
        remark = port.remark if isinstance(port, Terminal) else port.kind
        spans = [code(clipped(port.key or ", ".join(tensors)))]
        spans_after = [*typed(port.dtype, port.shape, remark)]
        if port.key and tensors and tensors != (port.key,):
            lead = "tensors " if tensors[1:] else "tensor "
            spans_after += ["  ", Span([lead, *names(tensors)], "tf-quiet")]
        yield Line([*spans, *spans_after], label=side_label(side, index, len(ports)))
    if ports[MAX_PORTS:]:
        yield Line([counted(len(ports) - MAX_PORTS, f"more {side}")], label="")
