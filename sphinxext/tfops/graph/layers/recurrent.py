"""Recognises the layers that apply the same weights to each step of a sequence."""

import re
from collections import Counter
from collections.abc import Sequence

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.model import Kind, Layer, walk
from sphinxext.tfops.graph.layers.run import Run, counted_setting, dims_of, weight_dims
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Edge
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.values import text_of

#: The scopes of a bidirectional layer's halves, in TensorFlow 1 and in Keras.
_FORWARD, _BACKWARD = re.compile(r"/(fw|forward_\w+)/"), re.compile(r"/(bw|backward_\w+)/")
_Dims = tuple[int, ...]


def time_distributed(run: Run) -> Kind | None:
    is_it = run.anchors and (
        run.is_named("time_distributed") or _maps_slices(run) or _folds_time(run)
    )
    return Kind("TimeDistributed") if is_it else None


def _folds_time(run: Run) -> bool:
    """Keras 2 folds the steps into the batch, around the inner layer's own scope."""
    first, inner, last = run.steps[0], run.steps[1:-1], run.steps[-1]
    if len(run.anchors) != 1 or not first.op == last.op == parts.RESHAPE:
        return False
    depth = first.name.count("/")
    taken, folded, given = map(dims_of, (run.input, Edge(first, 0), run.output))
    is_folded = len(taken) == len(folded) + 1 > 2 and taken[:2] == given[:2]
    is_around = last.name.count("/") == depth and all(it.name.count("/") > depth for it in inner)
    return is_folded and is_around


def _maps_slices(run: Run) -> bool:
    """Keras 3 applies the inner layer to each slice, and stacks the results."""
    flow, anchors = run.flow, run.anchors
    if len(anchors) < 2 or run.computing[-1].op != parts.STACK:
        return False
    is_same = len({tuple(flow.weights_of(step)) for step in anchors}) == 1
    return is_same and {it.op for step in anchors for it in flow.sources[step]} == {
        parts.STRIDED_SLICE
    }


def recurrent(run: Run) -> Kind | None:
    return (_bidirectional(run) or _one_way(run)) if run.anchors else None


def unrolled_stack(flow: Dataflow, layers: Sequence[Layer]) -> Kind | None:
    """For stacked cells that are written out once for each step."""
    cells = [layer for layer in walk(layers) if not layer.children]
    kinds = {cell.kind for cell in cells}
    if len(kinds) != 1 or (kind := kinds.pop()).name not in ("LSTMCell", "GRUCell"):
        return None
    uses = Counter(frozenset(Run(flow, cell.steps).weights) for cell in cells)
    if len({*uses.values()}) > 1 or (steps := len(cells) // len(uses)) < 2:
        return None
    settings = (*kind.settings, ("steps", f"unrolled over {steps:,} steps"))
    name = kind.name.removesuffix("Cell")
    is_one = len(uses) == 1
    return Kind(name if is_one else f"{len(uses):,} {name}", settings, is_recognised=is_one)


def _bidirectional(run: Run) -> Kind | None:
    if len(run.anchors) < 2 or run.loops not in (0, 2):
        return None
    forward, backward = (
        [step for step in run.steps if half.search(step.name)] for half in (_FORWARD, _BACKWARD)
    )
    if not forward or not backward or not {*forward, *backward}.issuperset(run.anchors):
        return None
    halves = [Run(run.flow, steps, loops=run.loops // 2) for steps in (forward, backward)]
    if len({*halves[0].weights, *halves[1].weights}) < len(run.weights):
        return None
    first, second = map(_one_way, halves)
    if first and second and first.name == second.name:
        return Kind("Bidirectional", (("cell", first.name), *first.settings))
    return None


def _one_way(run: Run) -> Kind | None:
    ops = {step.op for step in run.anchors}
    if ops and ops <= parts.RECURRENT.keys():
        return _fused(run)
    if run.loops > 1 or run.has(parts.ROOTS) or run.has([parts.SOFTMAX]):
        return None
    uses = Counter(it for step in run.anchors for it in run.flow.weights_in(step.inputs[:2]))
    kernels = [*map(weight_dims, uses)]
    is_repeated = run.loops or run.is_in_loop or min(uses.values(), default=0) > 1
    if ops <= parts.CONVOLUTIONS.keys():
        return _convolutional(run, kernels) if is_repeated else None
    if not ops <= parts.PRODUCTS or {*map(len, kernels)} != {2}:
        return None
    for name, units_of in (("LSTM", _lstm_units), ("GRU", _gru_units)):
        if units := units_of(run, kernels):
            return Kind(name if is_repeated else f"{name}Cell", counted_setting("units", units))
    units = _simple_units(run, kernels) if is_repeated else 0
    return Kind("SimpleRNN", counted_setting("units", units)) if units else None


def _fused(run: Run) -> Kind | None:
    """One op is the whole layer, or one step of it."""
    step = run.anchors[0]
    if len(run.weights) > len(run.flow.weights_of(step)):
        return None
    mode = text_of(step.wired.attr("rnn_mode")) if step.wired else ""
    name = parts.RECURRENT[step.op] or parts.RNN_MODES.get(mode, "")
    return Kind(name) if name else None


def _convolutional(run: Run, kernels: Sequence[_Dims]) -> Kind | None:
    if len(kernels) != 2 or len(kernels[0]) < 3 or kernels[0][-1:] != kernels[1][-1:]:
        return None
    filters, rest = divmod(kernels[0][-1], 4)
    if rest or (filters,) not in (dims[-2:-1] for dims in kernels) or not _cuts_gates(run):
        return None
    return Kind(f"ConvLSTM{len(kernels[0]) - 2}D", counted_setting("filters", filters))


def _cuts_gates(run: Run) -> bool:
    """The gates share one matrix, so either it or its product is cut apart."""
    cuts = parts.SPLITS | {parts.STRIDED_SLICE}
    return run.has([parts.MULTIPLY]) and (run.has(cuts) or not cuts.isdisjoint(run.serving_ops))


def _gated_units(run: Run, kernels: Sequence[_Dims], gates: int) -> int:
    """Keras has one matrix for the input and one for the state, each as wide as all gates."""
    units, rest = divmod(kernels[0][1], gates)
    is_pair = len(kernels) == 2 and kernels[0][1] == kernels[1][1]
    has_state = (units, units * gates) in kernels
    return units if is_pair and has_state and not rest and _cuts_gates(run) else 0


def _lstm_units(run: Run, kernels: Sequence[_Dims]) -> int:
    sigmoids, tanhs = run.ops[parts.SIGMOID], run.ops[parts.TANH]
    # Three gates, and two activations, unless the author chose other functions.
    if sigmoids and sigmoids * 2 == tanhs * 3 and run.has(parts.SPLITS):
        # TensorFlow 1 joins the input and the state, and may project the result.
        units, rest = divmod(kernels[0][1], 4)
        if not rest and [rows for rows, _ in kernels[1:]] in ([], [units]):
            return units
    return _gated_units(run, kernels, 4) if sigmoids != 2 * tanhs or not sigmoids else 0


def _gru_units(run: Run, kernels: Sequence[_Dims]) -> int:
    # TensorFlow 1 has one matrix for both gates, and one for the candidate.
    if len(kernels) == 2 and run.ops[parts.SIGMOID] and run.has(parts.SPLITS):
        (rows, units), gates = sorted(kernels)
        if gates == (rows, 2 * units) and run.has(parts.CONCATS):
            return units
    return _gated_units(run, kernels, 3)


def _simple_units(run: Run, kernels: Sequence[_Dims]) -> int:
    rows, units = kernels[0]
    if run.ops[parts.SIGMOID] or run.has(parts.SPLITS) or len(run.weights) > len(kernels) + 1:
        return 0
    if len(kernels) == 1:
        is_cell = run.has(parts.CONCATS) and rows > units and run.ops[parts.TANH] > 0
    else:
        is_pair = len(kernels) == 2 and kernels[1][1] == units and (units, units) in kernels
        is_cell = is_pair and _are_side_by_side(run)
    return units if is_cell else 0


def _are_side_by_side(run: Run) -> bool:
    """The products of input and state meet in a sum. Of stacked layers, one feeds the other."""
    flow, inside = run.flow, {*run.steps}
    if len(run.anchors) == 2:
        first, second = run.anchors
        if first in reach([second], lambda step: filter(inside.__contains__, flow.sources[step])):
            return False
    return any(sum(it.source in flow.data for it in step.inputs) > 1 for step in run.of(parts.ADDS))
