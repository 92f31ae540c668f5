import pytest

pytest.importorskip("tensorflow")
import numpy as np
from rule_calls import (
    REFUSED_FOR_UNKNOWN_RANK,
    call_of,
    faults,
    laid_out,
    like,
    operands,
    ops_of,
    outputs_of,
    shapes_like,
)
from shape_trials import sizes

from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.shapes.sizes import Unknown


def bias(random, op):
    dims = tuple(sizes(random, 2, 5))
    is_first = len(dims) > 2 and op != "BiasAddV1" and random.random() < 0.4
    return call_of(
        op, dims, (dims[1 if is_first else -1],), **{"data_format": "NCHW"} if is_first else {}
    )


def batch_norm(random, op):
    layout = random.choice(["NHWC", "NCHW", "NDHWC", "NCDHW"][: 4 if op.endswith("V3") else 2])
    image = laid_out(layout, 2, sizes(random, len(layout) - 2, len(layout) - 2), 4)
    attrs = {"data_format": layout, "is_training": random.random() < 0.5, "runs": op[0] != "_"}
    if "Grad" in op:
        attrs |= {"num_side_inputs": random.randint(0, 1)} if op.endswith("Ex") else {}
        attrs["runs"] &= attrs["is_training"] or layout == "NHWC"
        return call_of(op, image, image, *[(4,)] * 5, image, **attrs)
    call = call_of(
        op, image, *[(4,)] * 4, exponential_avg_factor=random.choice([1.0, 0.5]), **attrs
    )
    if op.endswith("Ex"):
        call.inputs["side_input"] = []
    return call


def ranking(random, op):
    dims = tuple(sizes(random, 1))
    count = random.randint(1, dims[-1])
    if op in ("TopK", "ApproxTopK"):
        return call_of(op, dims, k=count, runs=False)  # Neither has a kernel that starts on a CPU.
    return call_of(op, dims, count - (op == "NthElement"))


def labelled(random, op):
    logits, labels = shapes_like(random, "bc b")
    return call_of(op, logits, np.zeros(labels, np.int32), 1, **{"k": 1} if op == "InTopK" else {})


EXCUSED = {
    **dict.fromkeys(("ApproxTopK", "SoftmaxCrossEntropyWithLogits"), REFUSED_FOR_UNKNOWN_RANK),
    # TensorFlow claims that two unused outputs are empty, and a run shows scalars.
    **{op: "^less known" for op in ops_of("nn") if "NormGrad" in op},
}
CALLS = {
    **dict.fromkeys(("BiasAdd", "BiasAddV1", "BiasAddGrad"), bias),
    **{op: batch_norm for op in sorted(ops_of("nn")) if "FusedBatchNorm" in op},
    **dict.fromkeys(("TopK", "TopKV2", "ApproxTopK", "NthElement"), ranking),
    **dict.fromkeys(("InTopK", "InTopKV2", "SparseSoftmaxCrossEntropyWithLogits"), labelled),
    "BatchNormWithGlobalNormalization": like(
        "bhwc c c c c", variance_epsilon=0.1, scale_after_normalization=True
    ),
    "BatchNormWithGlobalNormalizationGrad": like(
        "bhwc c c c bhwc", variance_epsilon=0.1, scale_after_normalization=True
    ),
    "SoftmaxCrossEntropyWithLogits": like("bc bc"),
}


@pytest.mark.parametrize("op", sorted(op for op in ops_of("nn") if "NormGrad" in op))
def test_the_gradients_of_batch_norm_have_their_shapes(op):
    batch = Unknown()
    node = operands(op, (batch, 5, 5, Unknown()), None, (4,), *[None] * 5)
    assert [fact.dims for fact in outputs_of(node)] == [(batch, 5, 5, 4), (4,), (4,), None, None]


def test_prelu_broadcasts_its_slopes():
    batch = Unknown()
    assert outputs_of(operands("Prelu", (batch, 8, 8, 3), (1, 1, 3))) == [Fact((batch, 8, 8, 3))]


def test_one_row_of_labels_says_nothing_of_the_batch():
    batch = Unknown()
    losses, _ = outputs_of(operands("SoftmaxCrossEntropyWithLogits", (batch, 5), (1, 5)))
    assert losses.dims == (batch,)


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op], EXCUSED.get(op)) == []


def test_every_rule_is_tried():
    assert ops_of("nn") == {*CALLS, "Prelu"}
