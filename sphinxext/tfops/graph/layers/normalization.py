"""Recognises normalisations, fused or spelled out."""

from sphinxext.tfops.graph.layers.activations import PRELU, activation_of
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.run import Run, constants, dims_of
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Entry

_MAX_WEIGHTS, _MAX_STEPS = 6, 40


def normalization(run: Run) -> Kind | None:
    fused, means = run.of(parts.BATCH_NORMS), _means(run)
    if len(run.weights) > _MAX_WEIGHTS or len(run.of(parts.ANCHORS)) > len(fused):
        return None
    others = [step for step in run.computing if step.op not in parts.NORMALISING]
    activation = ""
    if others:
        # Slim puts the activation in the normalisation's scope.
        sources = run.flow.sources[others[0]]
        activation = activation_of(run.flow, others, sources[0]) if sources else ""
        if activation in ("", PRELU) or others[-1] is not run.computing[-1]:
            return None
    name = _fused_normalization(run) if fused else _by_means(run) if means else _by_stored(run)
    return Kind(name, activation=activation) if name else None


def _means(run: Run) -> list[Entry]:
    ops = [parts.MEAN, parts.SUM] if run.ops[parts.SAFE_DIVIDE] else [parts.MEAN]
    return [step for step in run.of(ops) if step.inputs]


def _fused_normalization(run: Run) -> str:
    fused = run.of(parts.BATCH_NORMS)
    if run.anchors:
        # There is one op for training and one for inference, where a flag chooses between them.
        is_one = len(fused) <= 2 and len(run.weights) <= 4
        is_own = {*run.weights} == {it for step in fused for it in run.flow.weights_of(step)}
        return "BatchNormalization" if is_one and is_own else ""
    # Keras 2 normalises a layer with this op, by folding all other axes into the channels.
    return "LayerNormalization" if run.has([parts.RESHAPE]) and len(fused) == 1 else ""


def _by_means(run: Run) -> str:
    """By the axes over which it takes its statistics."""
    mean = _means(run)[0]
    rank, taken = len(dims_of(mean.inputs[0])), len(dims_of(run.input))
    axes = {axis % rank if rank else axis for axis in constants(mean, 1)}
    # TensorFlow.js keeps even the axes in its weight files.
    if not axes and run.is_named("layer_?norm(alization)?"):
        axes = {rank - 1}
    if not run.has(parts.ROOTS) or not axes or len(run.steps) > _MAX_STEPS:
        return ""
    if 0 in axes:
        return "BatchNormalization" if run.weights else ""
    if len(run.weights) > 2 or len(run.of(parts.ROOTS)) > 1:
        return ""
    if rank == taken + 1 > 1:
        return "GroupNormalization"
    if rank - 1 not in axes:
        return ""
    return "LayerNormalization" if run.has(parts.CENTRINGS) else "RMSNormalization"


def _by_stored(run: Run) -> str:
    """With stored statistics, only a scale and a shift touch the data."""
    count = sum(step.op in parts.AFFINE for step in run.computing)
    if not 0 < count <= 4 or run.ops[parts.SUM] or run.serving_ops.isdisjoint(parts.ROOTS):
        return ""
    if len(run.weights) <= 2 and run.has(parts.DIVIDES) and run.has([parts.SUBTRACT]):
        return "Normalization"
    return "BatchNormalization" if 2 <= len(run.weights) <= 4 else ""
