"""Names a layer's kind as Keras does, by its ops and weights. Where unsure, by its main ops."""

from collections import Counter
from collections.abc import Sequence

from sphinxext.tfops.graph.layers.activations import PRELU, activation_of
from sphinxext.tfops.graph.layers.linear import linear
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.run import Run, constants, counted_setting, dims_of, weight_dims
from sphinxext.tfops.graph.layers.weightless import weightless
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.values import clipped, text_of

_MAX_MAIN_OPS = 3
#: An embedding in many shards has the most.
_MAX_WEIGHTS = 64


def kind_of(run: Run) -> Kind | None:
    """None unless the run is one known layer, and nothing more."""
    if len(run.weights) > _MAX_WEIGHTS:
        return None
    if not run.weights:
        return weightless(run) or _normalization(run)
    if run.is_named("time_distributed") and run.has(parts.ANCHORS):
        return Kind("TimeDistributed")
    for recognise in (_recurrent, linear, _embedding, _normalization, _attention, _elementwise):
        if kind := recognise(run):
            return kind
    return None


def main_ops(run: Run) -> Kind:
    telling = sorted(run.ops, key=lambda op: (parts.plainness(op), -run.ops[op]))[:_MAX_MAIN_OPS]
    telling = [op for op in telling if op not in parts.LAYOUT] or telling
    names = [
        clipped(op, 60) if count == 1 else f"{count:,} {clipped(op, 60)}"
        for op, count in run.ops.items()
        if op in telling
    ]
    has_more = any(op not in telling and op not in parts.LAYOUT for op in run.ops)
    return Kind(", ".join([*names, "…"] if has_more else names), is_recognised=False)


def _embedding(run: Run) -> Kind | None:
    lookups = run.weighted(parts.GATHERS | parts.SEGMENT_LOOKUPS)
    tables = {table: None for step in lookups for table in run.flow.weights_in(step.inputs[:1])}
    shapes = [*map(weight_dims, tables)]
    is_alone = len(tables) == len(run.weights) and not run.has(parts.PRODUCTS)
    if not is_alone or {*map(len, shapes)} != {2} or len({dims[1] for dims in shapes}) > 1:
        return None
    # Several tables are one only as the shards of one lookup.
    if len(tables) > 1 and len({step.name.rpartition("/")[0] for step in lookups}) > 1:
        return None
    if len(tables) > 1 and run.has(parts.ADDS | parts.CONCATS) and not run.has(parts.SHARDING):
        return None
    return Kind("Embedding", (("size", f"{sum(dims[0] for dims in shapes):,} × {shapes[0][1]:,}"),))


def _normalization(run: Run) -> Kind | None:
    fused, means = run.of(parts.BATCH_NORMS), run.of([parts.MEAN])
    if len(run.weights) > 6 or len(run.of(parts.ANCHORS)) > len(fused):
        return None
    others = [
        step for step in run.computing if step.op not in parts.NORMALISING and step not in fused
    ]
    activation = ""
    if others:
        # Slim puts the activation in the normalisation's scope.
        sources = run.flow.sources[others[0]]
        activation = activation_of(run.flow, others, sources[0]) if sources else ""
        if activation in ("", PRELU) or others[-1] is not run.computing[-1]:
            return None
    name = _fused_normalization(run) if fused else _by_means(run) if means else _by_stored(run)
    return Kind(name, activation=activation) if name else None


def _fused_normalization(run: Run) -> str:
    fused = run.of(parts.BATCH_NORMS)
    if len(run.weights) > 4 and len({*map(run.flow.weights_of(fused[0]).count, run.weights)}) > 1:
        return ""
    if any(map(run.flow.weights_of, fused)):
        is_whole = len(run.computing) - len(fused) <= 1 or not run.has(parts.AFFINE)
        return "BatchNormalization" if is_whole and len(fused) <= 2 else ""
    # Keras 2 normalises a layer with this op, by folding all other axes into the channels.
    return "LayerNormalization" if run.has([parts.RESHAPE]) and run.weights else ""


def _by_means(run: Run) -> str:
    mean = run.of([parts.MEAN])[0]
    rank, taken = len(dims_of(mean.inputs[0])), len(dims_of(run.input))
    axes = {axis % rank if rank else axis for axis in constants(mean, 1)}
    if not run.has(parts.ROOTS) or not axes or run.ops.total() > 40:
        return ""
    if 0 in axes:
        return "BatchNormalization" if run.weights else ""
    if len(run.weights) > 2 or sum(map(run.ops.__getitem__, parts.ROOTS)) > 1:
        return ""
    if rank == taken + 1 > 1:
        return "GroupNormalization"
    if (rank - 1 if rank else -1) not in axes:
        return ""
    return "LayerNormalization" if run.has(parts.CENTRINGS) else "RMSNormalization"


def _by_stored(run: Run) -> str:
    """With stored statistics, only a scale and a shift touch the data."""
    count = sum(step.op in parts.AFFINE for step in run.computing)
    if not 0 < count <= 4 or run.serving_ops.isdisjoint(parts.ROOTS):
        return ""
    if len(run.weights) <= 2 and run.has(parts.DIVIDES) and run.has([parts.SUBTRACT]):
        return "Normalization"
    return "BatchNormalization" if 2 <= len(run.weights) <= 4 else ""


def _attention(run: Run) -> Kind | None:
    products, projections = run.of(parts.PRODUCTS), run.weighted(parts.PRODUCTS)
    scores = run.of([parts.SOFTMAX])
    if len(scores) != 1 or len(products) - len(projections) != 2 or not 2 <= len(projections) <= 4:
        return None
    if run.has(parts.ROOTS | parts.BATCH_NORMS) or len(run.weights) > 2 * len(projections):
        return None
    if run.steps.index(projections[-1]) < run.steps.index(scores[0]) and len(projections) < 3:
        return None
    dims = dims_of(scores[0].inputs[0])
    kernels = [weight_dims(run.flow.weights_of(step)[0]) for step in projections]
    is_grouped = len(kernels) == 4 and len({it[1] for it in kernels[:3] if len(it) == 3}) > 1
    name = "GroupedQueryAttention" if is_grouped else "MultiHeadAttention"
    return Kind(name, counted_setting("heads", dims[1]) if len(dims) == 4 else ())


def _recurrent(run: Run) -> Kind | None:
    if whole := run.of(parts.RECURRENT):
        step = whole[0]
        mode = text_of(step.wired.attr("rnn_mode")) if step.wired else ""
        name = parts.RECURRENT[step.op] or parts.RNN_MODES.get(mode, "")
        return Kind(name) if name and len(run.weighted(parts.ANCHORS)) <= len(whole) else None
    products = run.weighted(parts.PRODUCTS)
    if not products or len(run.weighted(parts.ANCHORS)) > len(products):
        return None
    uses = Counter(it for step in products for it in run.flow.weights_in(step.inputs[:2]))
    matrices = [dims for dims in map(weight_dims, uses) if len(dims) == 2]
    is_repeated = run.loops > 0 or min(uses.values(), default=0) > 1
    directions = 2 if run.loops == 2 and run.has(parts.REVERSALS) else 1
    if run.loops > directions or not 0 < len(matrices) <= 3 * directions:
        return None
    name, units = _cell(run, matrices, directions)
    if not name or run.has([parts.SOFTMAX, *parts.ROOTS]):
        return None
    settings = counted_setting("units", units)
    if directions == 2:
        return Kind("Bidirectional", (("cell", name), *settings))
    is_cell = not is_repeated and name != "SimpleRNN" and not run.is_in_loop
    if name == "SimpleRNN" and not is_repeated:
        return None
    return Kind(f"{name}Cell" if is_cell else name, settings)


def _cell(run: Run, matrices: Sequence[tuple[int, ...]], directions: int) -> tuple[str, int]:
    """A recurrent cell's kind and size, by its gates and the widths of its matrices."""
    gates, tanhs = run.ops[parts.SIGMOID], run.ops[parts.TANH]
    width = max(columns for _, columns in matrices)
    count = len(matrices) // directions
    is_cut = run.has(parts.SPLITS) or parts.STRIDED_SLICE in run.serving_ops
    has_state = {rows for rows, _ in matrices}
    if (
        is_cut
        and width % 4 == 0
        and (
            (gates and gates * 2 == tanhs * 3)
            or (count == 2 and width // 4 in has_state and gates % 3 == 0)
        )
    ):
        return "LSTM", width // 4
    if count == 2 and is_cut and gates in (0, 2 * tanhs):
        widths = {columns for _, columns in matrices}
        if widths == {width} and width % 3 == 0 and width // 3 in has_state:
            return "GRU", width // 3
        if gates and widths == {width, width // 2}:
            return "GRU", width // 2
    if not gates and not run.has(parts.SPLITS):
        is_pair = (
            count == 2 and (width, width) in matrices and {it[1] for it in matrices} == {width}
        )
        is_joined = count == 1 and run.has(parts.CONCATS) and matrices[0][0] > width
        if (is_pair or is_joined) and (run.loops or tanhs > 1):
            return "SimpleRNN", width
    return "", 0


def _elementwise(run: Run) -> Kind | None:
    start = run.input.source if run.input else None
    if len(run.weights) != 1 or start is None:
        return None
    if activation_of(run.flow, run.steps, start) == PRELU:
        return Kind("PReLU")
    is_scaling = [step.op for step in run.computing] == [parts.MULTIPLY]
    return Kind("LayerScale") if is_scaling and run.is_named("layer_scale") else None
