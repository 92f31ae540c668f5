import pytest

pytest.importorskip("tensorflow")
from rule_calls import call_of, cost_of, faults, like, operands, ops_of, shapes_like
from shape_trials import sizes

from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.shapes.sizes import Unknown


def cell(pattern, gates, *first, **attrs):
    """In the pattern, `w` is the input with the state, and `g` the gates side by side."""

    def make(random, op):
        inputs, units = sizes(random, 2, 2)
        shapes = shapes_like(random, pattern, i=inputs, c=units, w=inputs + units, g=gates * units)
        return call_of(op, *first, *shapes, **attrs)

    return make


def cudnn_layer(random, op):
    mode, direction = (
        random.choice(["lstm", "gru"]),
        random.choice(["unidirectional", "bidirectional"]),
    )
    return call_of(
        op, *shapes_like(random, "tbi lbh lbh p b"), rnn_mode=mode, direction=direction, runs=False
    )


def ctc_loss(random, op):
    return call_of(
        op, (random.randint(2, 5), 2, 4), [[0, 0], [1, 0]], [1, 1], [2, 2], runs=op == "CTCLoss"
    )


CALLS = {
    "GRUBlockCell": cell("bi bc wg wc g c", 2),
    "GRUBlockCellGrad": cell("bi bc wg wc g c bc bc bc bc", 2),
    "LSTMBlockCell": cell("bi bc bc wg c c c g", 4),
    "LSTMBlockCellGrad": cell("bi bc bc wg c c c g bc bc bc bc bc bc bc bc", 4, use_peephole=True),
    **dict.fromkeys(("BlockLSTM", "BlockLSTMV2"), cell("tbi bc bc wg c c c g", 4, 2)),
    **dict.fromkeys(("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3"), cudnn_layer),
    "CudnnRNNParamsToCanonical": like(". . . p", num_params=2, runs=False),
    "CudnnRNNParamsToCanonicalV2": like(
        ". . . p", num_params_weights=3, num_params_biases=2, runs=False
    ),
    **dict.fromkeys(("CTCLoss", "CTCLossV2"), ctc_loss),
    "CTCGreedyDecoder": like("tbc b"),
    "CTCBeamSearchDecoder": like("tbc b", beam_width=3, top_paths=2),
}


def test_a_cell_uses_each_weight_once_for_each_example():
    batch = Unknown()
    lstm = operands("LSTMBlockCell", (batch, 3), (batch, 5), (batch, 5), (8, 20))
    gru = operands("GRUBlockCell", (batch, 3), (batch, 5), (8, 10), (8, 5))
    assert (cost_of(lstm), cost_of(gru)) == (batch * 160, batch * 120)


def test_a_block_costs_only_the_steps_that_it_is_told_to_take():
    rest = (9, 2, 3), (2, 5), (2, 5), (8, 20), (5,), (5,), (5,), (20,)
    assert cost_of(operands("BlockLSTM", Fact((), (7,)), *rest)) == 7 * 2 * 160
    assert isinstance(cost_of(operands("BlockLSTM", (), *rest)), Unknown)


@pytest.mark.parametrize(("mode", "gates"), [(b"lstm", 4), (b"gru", 3), (b"rnn_tanh", 1)])
def test_a_cudnn_stack_costs_as_its_layers_do(mode, gates):
    node = operands(
        "CudnnRNN", (7, 2, 3), (4, 2, 5), (4, 2, 5), None, rnn_mode=mode, direction=b"bidirectional"
    )
    first, second = (gates * 5 * (inputs + 5) for inputs in (3, 2 * 5))
    assert cost_of(node) == 7 * 2 * 2 * (first + second)


def test_a_projection_shrinks_the_state_and_adds_a_product():
    node = operands(
        "CudnnRNNV3", (2, 7, 3), (2, 1, 4), (2, 1, 6), None, (2,), num_proj=4, time_major=False
    )
    assert cost_of(node) == 7 * 2 * (4 * 6 * (3 + 4) + 6 * 4)


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []


def test_every_rule_is_tried():
    assert ops_of("rnn") == {*CALLS}
