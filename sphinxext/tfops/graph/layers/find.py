"""Parts a model's steps into layers: by name scope, and where there is none by runs of nodes."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from sphinxext.tfops.graph.layers import labels
from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.kinds import kind_of
from sphinxext.tfops.graph.layers.loose import loose_runs
from sphinxext.tfops.graph.layers.model import Kind, Layer
from sphinxext.tfops.graph.layers.order import reading_order
from sphinxext.tfops.graph.layers.recurrent import unrolled_stack
from sphinxext.tfops.graph.layers.run import Run
from sphinxext.tfops.graph.layers.scopes import Scope, scope_tree
from sphinxext.tfops.graph.layers.summary import main_ops
from sphinxext.tfops.graph.views.model import Entry

#: In a network, more plain ops in a row than this are one layer.
MAX_PLAIN_ROWS = 8
#: Keras builds these out of other layers.
_ATTENTIONS = ("MultiHeadAttention", "GroupedQueryAttention")
_WRAPPERS = ("TimeDistributed", "Bidirectional")


def find_layers(flow: Dataflow) -> list[Layer]:
    """In order, with only their names, kinds, steps and children.

    A name is its parent's, a slash and more, and no other layer's name is such a start of it.
    """
    return _inside(flow, scope_tree(flow))


def _inside(flow: Dataflow, scope: Scope) -> list[Layer]:
    steps: dict[Layer, Sequence[Entry]] = {}
    plain = set()
    wrapped = {inner.steps[0]: inner for inner in scope.inner if inner.wraps_one_op}
    runs = [*loose_runs(flow, sorted([*scope.loose, *wrapped], key=flow.position.__getitem__))]
    runs = [(run, kind) for run, kind in runs if len(run) > 1 or run[0] not in wrapped]
    joined = {step for run, _ in runs for step in run}
    for inner in scope.inner:
        if inner.steps[0] not in joined:
            steps[layer := _layer(flow, inner)] = inner.steps
            if inner.has_own_node and not inner.loops and _is_plain(layer):
                plain.add(layer)
    for run, kind in runs:
        main = next(filter(flow.weights_of, run), run[0])
        if main in wrapped:
            name, label = wrapped[main].name, wrapped[main].label
        else:
            label = scope.names.claim(scope.loose[main] or main.op.replace("/", "|") or "(unnamed)")
            name = scope.name_for(label)
        steps[layer := Layer(name, label, kind, steps=run)] = run
        if _is_plain(layer) and flow.anchors.isdisjoint(run):
            plain.add(layer)
    layers = reading_order(flow, steps, plain)
    return [*_joining(flow, layers, plain)] if flow.anchors else layers


def _is_plain(layer: Layer) -> bool:
    kind = layer.kind
    is_simple = len(layer.steps) == 1 and not kind.settings and "Normalization" not in kind.name
    return not layer.children and (is_simple or not kind.is_recognised)


def _joining(flow: Dataflow, layers: Sequence[Layer], plain: Container[Layer]) -> Iterator[Layer]:
    """Makes one layer of each long stretch of plain ops, such as a detector's post-processing."""
    for is_plain, stretch in groupby(layers, plain.__contains__):
        run = [*stretch]
        if is_plain and len(run) > MAX_PLAIN_ROWS:
            steps = sorted((it for one in run for it in one.steps), key=flow.position.__getitem__)
            label = labels.from_to(run[0].label, run[-1].label)
            yield Layer(run[0].name, label, main_ops(steps), steps=steps)
        else:
            yield from run


def _run(flow: Dataflow, scope: Scope) -> Run:
    in_loop = any(outer.is_loop for outer in scope.around())
    return Run(flow, scope.steps, scope.label, scope.loops, in_loop)


def _layer(flow: Dataflow, scope: Scope) -> Layer:
    run = _run(flow, scope)
    kind = kind_of(run)
    is_whole = not _only_wraps(scope, run, kind) if kind else not _holds_layers(scope, run)
    if is_whole:
        return Layer(scope.name, scope.label, kind or main_ops(scope.steps), steps=scope.steps)
    children = _inside(flow, scope)
    if kind := unrolled_stack(flow, children):
        return Layer(scope.name, scope.label, kind, steps=scope.steps)
    if len(children) > 1:
        return Layer(scope.name, scope.label, Kind(""), children)
    (only,) = children
    if all(inner.is_helper for inner in scope.inner):
        only.name, only.label = scope.name, scope.label
    else:
        only.label = labels.within(scope.label, only)
    return only


def _only_wraps(scope: Scope, run: Run, kind: Kind) -> bool:
    """Whether the layer that a scope looks like is really one or more of those inside it."""
    flow = run.flow
    own = [inner for inner in scope.inner if not inner.is_helper]
    if not run.weights:
        return bool(own) and len(scope.steps) == len(flow.steps)
    weighted = [_run(flow, it) for it in own if any(map(flow.weights_of, it.steps))]
    if len(weighted) == 1 and len(weighted[0].weights) == len(run.weights):
        inner = kind_of(weighted[0])
        return inner is not None and (inner.name == kind.name or kind.name not in _WRAPPERS)
    is_compound = kind.name in _ATTENTIONS + _WRAPPERS
    return len(weighted) > 1 and not is_compound and any(map(kind_of, weighted))


def _holds_layers(scope: Scope, run: Run) -> bool:
    """Without a layer inside it, a scope is one step of the model, however long."""
    flow = run.flow
    if not flow.anchors.isdisjoint(scope.steps):
        return True
    inner = (_run(flow, it) for it in scope.inner)
    if run.weights and any(it.weights and kind_of(it) for it in inner):
        return True
    return not flow.anchors and len(scope.steps) > max(len(flow.steps) / 2, 1)
