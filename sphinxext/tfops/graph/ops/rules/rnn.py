"""Fused recurrent cells and layers, with what they cost, and CTC."""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.axes import divided
from sphinxext.tfops.graph.ops.helpers.patterns import matched, written
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Fact, shaped
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product

#: The inputs and the outputs of ops whose axes have fixed roles.
_PATTERNS = {
    "GRUBlockCell": ("[b,?] [?,c]", "[b,c] [b,c] [b,c] [b,c]"),
    "LSTMBlockCell": ("[b,?] [?,c]", "[b,c] [b,c] [b,c] [b,c] [b,c] [b,c] [b,c]"),
    "CTCLoss": ("[t,b,c] [n,?] [n] [b]", "[b] [t,b,c]"),
    "CTCLossV2": ("[t,b,c] [n,?] [n] [b]", "[b] [t,b,c]"),
}

_CUDNN_LAYERS = ("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3")
_GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}


@shape_rule(*_PATTERNS)
def by_pattern(node: Operands) -> list[Fact]:
    inputs, outputs = _PATTERNS[node.op]
    return written(outputs, matched(node, inputs))


@shape_rule("GRUBlockCellGrad")
def gru_cell_gradient(node: Operands) -> list[Fact]:
    return written("[b,i] [b,c] [b,c] [b,g]", matched(node, "[b,i] [?,c] [?,g]"))


@shape_rule("LSTMBlockCellGrad")
def lstm_cell_gradient(node: Operands) -> list[Fact]:
    sizes = matched(node, "[b,?] [?,c]")
    return written("[b,c] [b,g] [c] [c] [c]", sizes | {"g": sizes["c"] * 4})


@shape_rule("BlockLSTM", "BlockLSTMV2")
def lstm_layer(node: Operands) -> list[Fact]:
    sizes = matched(node, "[*] [t,b,?] [*] [*] [*] [*] [*] [*] [g]")

    return [shaped(sizes["t"], sizes["b"], divided(sizes["g"], 4, "biases"))] * 7


def _directions(node: Operands) -> int:
    return 2 if node.text("direction") == "bidirectional" else 1


@shape_rule(*_CUDNN_LAYERS)
def cudnn_layer(node: Operands) -> list[Fact]:
    is_v3, is_lstm = node.op.endswith("V3"), node.text("rnn_mode") == "lstm"
    sizes = matched(node, "[t,b,?] [x,y,h] [*] [?] [?]" if is_v3 else "[t,b,?] [x,y,h] [*] [?]")
    output, state = written("[t,b,o] [x,y,h]", sizes | {"o": sizes["h"] * _directions(node)})
    cell = SCALAR if not is_lstm else Fact(node.ranked(2, 3)) if is_v3 else state
    return [output, state, cell, *[UNKNOWN] * (1 if node.op == "CudnnRNN" else 2)]


def _listed(node: Operands, name: str, pattern: str) -> list[Fact]:
    return written(" ".join([pattern] * node.count(name)), {})


@shape_rule("CudnnRNNParamsToCanonical", "CudnnRNNParamsToCanonicalV2")
def cudnn_weights(node: Operands) -> list[Fact]:
    node.ranked(3, 1)
    if node.op.endswith("V2"):
        return _listed(node, "num_params_weights", "[?,?]") + _listed(
            node, "num_params_biases", "[?]"
        )
    return _listed(node, "num_params", "[?,?]") + _listed(node, "num_params", "[?]")


@shape_rule("CTCGreedyDecoder")
def greedy_decoder(node: Operands) -> list[Fact]:
    return written("[n,2] [n] [2] [b,1]", matched(node, "[?,b,?] [b]"))


@shape_rule("CTCBeamSearchDecoder")
def beam_decoder(node: Operands) -> list[Fact]:
    batch = matched(node, "[?,b,?] [b]")["b"]
    paths = [fact for word in ("[?,2]", "[?]", "[2]") for fact in _listed(node, "top_paths", word)]
    return [*paths, shaped(batch, len(paths) // 3)]


def _weights(node: Operands, index: int) -> Size:
    dims = node.dims(index)
    return Unknown() if dims is None else product(dims)


def _axis(node: Operands, index: int, axis: int) -> Size:
    dims = node.dims(index) or ()
    return dims[axis] if axis < len(dims) else Unknown()


@cost_rule("LSTMBlockCell")
def lstm_cell_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    return _axis(node, 0, 0) * _weights(node, 3)


@cost_rule("GRUBlockCell")
def gru_cell_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    return _axis(node, 0, 0) * (_weights(node, 2) + _weights(node, 3))


@cost_rule("BlockLSTM", "BlockLSTMV2")
def lstm_layer_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    (steps,) = (node.elements(0) or (None,))[:1]
    if isinstance(steps, Unknown) or (isinstance(steps, int) and steps >= 0):
        return steps * _axis(node, 1, 1) * _weights(node, 4)
    return Unknown()


@cost_rule(*_CUDNN_LAYERS)
def cudnn_layer_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    """Every sequence counts at the full length."""
    gates, mode = _GATES.get(node.text("rnn_mode")), node.text("input_mode")
    directions, is_projected = _directions(node), node.integer("num_proj", 0) > 0
    layers = _axis(node, 1, 0 if node.flag("time_major", True) else 1) // directions
    features, state = _axis(node, 0, 2), _axis(node, 1, 2)
    units = _axis(node, 2, 2) if is_projected else state
    if gates is None or not isinstance(layers, int) or layers < 1:
        return Unknown()
    if mode == "skip_input" or (mode == "auto_select" and features == units):
        features = 0
    fed = features + state * (directions * (layers - 1) + layers)
    weights = (fed * gates + (state * layers if is_projected else 0)) * units * directions
    return _axis(node, 0, 0) * _axis(node, 0, 1) * weights


@cost_rule(
    "BlockLSTMGrad",
    "BlockLSTMGradV2",
    "CudnnRNNBackprop",
    "CudnnRNNBackpropV2",
    "CudnnRNNBackpropV3",
    "GRUBlockCellGrad",
)
def gradient_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    """These hold products that we don't count, so that a total without them would be false."""
    return Unknown()
