"""Names a layer's kind as Keras does, by its ops and weights."""

from sphinxext.tfops.graph.layers.activations import PRELU, activation_of
from sphinxext.tfops.graph.layers.attention import attention
from sphinxext.tfops.graph.layers.linear import linear
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.normalization import normalization
from sphinxext.tfops.graph.layers.recurrent import recurrent, time_distributed
from sphinxext.tfops.graph.layers.run import Run, is_quantized, weight_dims
from sphinxext.tfops.graph.layers.weightless import weightless
from sphinxext.tfops.graph.ops import layer_parts as parts

#: An embedding in many shards has the most.
MAX_WEIGHTS = 64


def kind_of(run: Run) -> Kind | None:
    """None unless the run is one known layer, and nothing more."""
    if len(run.weights) > MAX_WEIGHTS:
        return None
    recognisers = _WITH_WEIGHTS if run.weights else _WITHOUT_WEIGHTS
    return next(filter(None, (recognise(run) for recognise in recognisers)), None)


def _embedding(run: Run) -> Kind | None:
    lookups = run.weighted(parts.GATHERS | parts.SEGMENT_LOOKUPS)
    tables = [*{it: None for step in lookups for it in run.flow.weights_in(step.inputs[:1])}]
    if len(tables) != len(run.weights) or run.has(parts.PRODUCTS):
        return None
    # A quantized table comes with a scale for each row.
    if len(tables) == 2 and sum(map(is_quantized, tables)) == 1:
        tables = [*filter(is_quantized, tables)]
    shapes = [*map(weight_dims, tables)]
    if {*map(len, shapes)} != {2} or len({dims[1] for dims in shapes}) > 1:
        return None
    # Several tables are one only as the shards of one lookup.
    if len(tables) > 1 and not run.has(parts.SHARDING):
        return None
    if len(tables) > 1 and len({step.name.rpartition("/")[0] for step in lookups}) > 1:
        return None
    return Kind("Embedding", (("size", f"{sum(dims[0] for dims in shapes):,} × {shapes[0][1]:,}"),))


def _elementwise(run: Run) -> Kind | None:
    if len(run.weights) != 1 or run.input is None:
        return None
    if activation_of(run.flow, run.steps, run.input.source) == PRELU:
        return Kind("PReLU")
    is_scaling = [step.op for step in run.computing] == [parts.MULTIPLY]
    return Kind("LayerScale") if is_scaling and run.is_named("layer_scale") else None


_WITH_WEIGHTS = (
    *(time_distributed, recurrent, linear),
    *(_embedding, normalization, attention, _elementwise),
)
_WITHOUT_WEIGHTS = (weightless, normalization, attention)
