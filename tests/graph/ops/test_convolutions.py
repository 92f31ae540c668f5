from random import Random

import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import (
    REFUSED_FOR_UNKNOWN_RANK,
    call_of,
    cost_of,
    faults,
    laid_out,
    operands,
    ops_of,
    outputs_of,
)
from shape_trials import floats
from tensorflow.python.framework import ops as tf_ops

from sphinxext.tfops.graph.ops.rules.convolutions import cost_from_inputs
from sphinxext.tfops.graph.ops.table import cost_rule
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.registry import bundled


def geometry(random, op):
    """The shapes of an image, a kernel and their convolution, and the attributes."""
    declared = bundled.op(op).attrs
    count = random.choice([2, 3]) if op == "Conv" else 3 if "3D" in op else 2
    is_first = "data_format" in declared and random.random() < 0.3
    layout = [["NHWC", "NCHW"], ["NDHWC", "NCDHW"]][count - 2][is_first]
    space, window = ([random.randint(*span) for _ in range(count)] for span in ((5, 9), (1, 3)))
    strides = [random.randint(1, 3) for _ in space]
    is_dilated = "dilations" in declared and random.random() < 0.3
    dilations = [random.randint(1, 2) if is_dilated else 1 for _ in space]
    if count == 3:  # The shape function swaps these two.
        dilations[2] = dilations[1]
    if "Depthwise" in op:
        strides = strides[:1] * count
    is_explicit = count == 2 and "explicit_paddings" in declared
    is_explicit &= b"EXPLICIT" in declared["padding"].allowed
    padding = random.choice(["SAME", "VALID", "EXPLICIT"][: 2 + is_explicit])
    pads = [[random.randint(0, 2) if padding == "EXPLICIT" else 0 for _ in "<>"] for _ in space]
    result = [
        -(-(size if padding == "SAME" else size + sum(pad) - (extent - 1) * dilation) // stride)
        for size, extent, stride, dilation, pad in zip(
            space, window, strides, dilations, pads, strict=True
        )
    ]
    batch, channels, filters = (random.randint(1, 3) for _ in range(3))
    groups = random.choice([1, 1, 2]) if op in ("Conv", "Conv2D", "Conv3D") else 1
    attrs = {
        "strides": list(laid_out(layout, 1, strides, 1)),
        "dilations": list(laid_out(layout, 1, dilations, 1)),
        "padding": padding,
        "data_format": ["CHANNELS_LAST", "CHANNELS_FIRST"][is_first] if op == "Conv" else layout,
        "explicit_paddings": np.ravel(laid_out(layout, [0, 0], pads, [0, 0])).tolist()
        if padding == "EXPLICIT"
        else [],
        "groups": groups,
    }
    attrs = {name: value for name, value in attrs.items() if name in declared}
    attrs["runs"] = not (
        is_first or is_dilated or op.startswith("_") or (op != "Conv2D" and groups > 1)
    )
    return (
        laid_out(layout, batch, space, channels * groups),
        (*window, channels, filters * groups),
        laid_out(layout, batch, result, filters * (channels if "Depthwise" in op else groups)),
        attrs,
    )


def forward(random, op):
    image, kernel, _, attrs = geometry(random, op)
    if op == "Conv" and random.random() < 0.4:
        image, attrs["batch_dims"] = (2, *image), 2
    call = call_of(op, image, kernel, **attrs)
    for arg in bundled.op(op).inputs[2:]:
        bias = floats(kernel[-1])
        call.inputs[arg.name] = [] if arg.name == "host_args" else [bias] if arg.is_list else bias
    if op in ("_FusedConv2D", "_MklNativeFusedConv2D"):
        call.attrs["num_args"] = 1
    return call


def backward(random, op):
    image, kernel, result, attrs = geometry(random, op)
    first, second, _ = (arg.name for arg in bundled.op(op).inputs)
    image, kernel = (
        list(dims) if name.endswith("sizes") else dims
        for name, dims in ((first, image), (second, kernel))
    )
    if op == "Conv2DBackpropInput" and attrs["data_format"] == "NHWC" and random.random() < 0.3:
        image = image[1:3]
    attrs["runs"] &= not (op.startswith("Conv2D") and op.endswith("V2"))
    return call_of(op, image, kernel, result, **attrs)


def padded(random, op):
    image, kernel, _, attrs = geometry(random, op)
    paddings = [[0, 0], [random.randint(0, 2), 1], [1, random.randint(0, 2)], [0, 0]]
    size = [[random.randint(4, 9), random.randint(4, 9)]] if "Resize" in op else []
    return call_of(op, (1, *image[1:]), *size, paddings, kernel, mode="REFLECT", **attrs)


UNDEFINED = ("FusedDepthwiseConv2dNative",)
EXCUSED = dict.fromkeys(("FusedPadConv2D", "FusedResizeAndPadConv2D"), REFUSED_FOR_UNKNOWN_RANK)
CALLS = {
    op: padded if "Pad" in op else backward if "Backprop" in op else forward
    for op in sorted(ops_of("convolutions").difference(UNDEFINED))
}


def node_of(op, call):
    def fact(array):
        return Fact(array.shape, tuple(array.ravel().tolist()) if array.dtype.kind == "i" else None)

    attrs = {
        name: value.encode()
        if isinstance(value, str)
        else tuple(value)
        if isinstance(value, list)
        else value
        for name, value in call.attrs.items()
    }
    return operands(
        op, *[fact(it) for it in call.inputs.values() if not isinstance(it, list)], **attrs
    )


@pytest.mark.parametrize("op", ["Conv2D", "Conv3D", "DepthwiseConv2dNative"])
def test_the_cost_is_half_the_profilers_count(op):
    for seed in range(12):
        call = CALLS[op](Random(seed), op)
        with tf.Graph().as_default() as graph:
            node_def = getattr(tf.raw_ops, op)(**call.inputs, **call.attrs).op.node_def
        flops = tf_ops.get_stats_for_node_def(graph, node_def, "flops").value
        assert 2 * cost_of(node_of(op, call)) == flops


@pytest.mark.parametrize("op", [op for op in CALLS if "Pad" not in op and "Backprop" not in op])
def test_each_output_costs_one_window(op):
    for seed in range(8):
        call = CALLS[op](Random(seed), op)
        node = node_of(op, call)
        # Each output is the sum of a window over the channels of one group.
        window = np.prod(node.dims(1)[: -2 if "Depthwise" in op else -1])
        assert cost_of(node) == np.prod(outputs_of(node)[0].dims) * window


@pytest.mark.parametrize("op", [op for op in CALLS if "Backprop" in op])
def test_a_gradient_costs_as_much_as_its_convolution(op):
    _, kernel, result, _ = geometry(Random(1), op)
    window = np.prod(kernel[: -2 if "Depthwise" in op else -1])
    assert cost_of(node_of(op, backward(Random(1), op))) == np.prod(result) * window


@pytest.mark.parametrize(
    "op", sorted(op for op, rule in cost_rule.by_op.items() if rule is cost_from_inputs)
)
def test_a_onednn_form_costs_as_the_plain_op(op):
    plain = "DepthwiseConv2dNative" if "Depthwise" in op else "Conv3D" if "3D" in op else "Conv2D"
    call = forward(Random(0), plain)
    call.attrs.pop("explicit_paddings", None)
    call.attrs["padding"] = "SAME"
    assert cost_rule.by_op[op](node_of(op, call), [Fact()]) == cost_of(node_of(plain, call))


@pytest.mark.parametrize(
    "op", [op for op in cost_rule.by_op if "Mkl" in op and "Backprop" in op and op not in CALLS]
)
def test_a_gradient_without_a_shape_rule_costs_by_the_stated_shape(op):
    image, kernel, result, attrs = geometry(Random(1), op)
    layout = attrs["data_format"].encode()
    node = operands(op, None, None if "Filter" in op else kernel, result, data_format=layout)
    stated = Fact(kernel if "Filter" in op else image)
    window = np.prod(kernel[: -2 if "Depthwise" in op else -1])
    assert cost_rule.by_op[op](node, [stated]) == np.prod(result) * window


def test_a_transposed_convolution_costs_its_real_products():
    sizes_ = Fact((4,), (2, 8, 8, 3))
    node = operands(
        "Conv2DBackpropInput",
        sizes_,
        (2, 2, 3, 5),
        (2, 4, 4, 5),
        strides=(1, 2, 2, 1),
        padding=b"VALID",
    )
    real = tf.nn.conv2d_transpose(floats(2, 4, 4, 5), floats(2, 2, 3, 5), sizes_.value, 2, "VALID")
    assert cost_of(node) == np.sum(real)


def test_a_padded_convolution_costs_its_padding_too():
    paddings = Fact((4, 2), (0, 0, 1, 1, 1, 1, 0, 0))
    node = operands(
        "FusedPadConv2D",
        (1, 6, 6, 2),
        paddings,
        (3, 3, 2, 4),
        strides=(1, 1, 1, 1),
        padding=b"VALID",
    )
    assert cost_of(node) == 6 * 6 * 3 * 3 * 2 * 4


def test_a_transposed_convolution_to_an_impossible_size_fails_when_run():
    node = operands(
        "Conv2DBackpropInput",
        Fact((2,), (11, 8)),
        (2, 2, 3, 5),
        (2, 4, 4, 5),
        strides=(1, 2, 2, 1),
        padding=b"SAME",
    )
    with pytest.raises(MisfitError, match="11 comes from 6, not 4") as caught:
        outputs_of(node)
    assert caught.value.only_when_run


@pytest.mark.parametrize("op", ["DepthwiseConv2dNative", *UNDEFINED])
def test_unknown_sizes_survive_in_the_shape_and_the_cost(op):
    batch, height = Unknown(), Unknown()
    node = operands(
        op, (batch, height, 9, 4), (3, 3, 4, 2), (8,), strides=(1, 1, 1, 1), padding=b"SAME"
    )
    assert outputs_of(node) == [Fact((batch, height, 9, 8))]
    assert cost_of(node) == batch * height * (9 * 3 * 3 * 8)


def test_packed_channels_are_counted_whole():
    formats = {"data_format": b"NCHW_VECT_C", "filter_format": b"OIHW_VECT_I"}
    node = operands(
        "_FusedConv2D",
        (1, 2, 5, 5, 4),
        (12, 2, 3, 3, 4),
        strides=(1, 1, 1, 1),
        padding=b"VALID",
        **formats,
    )
    assert outputs_of(node) == [Fact((1, 3, 3, 3, 4))]
    assert cost_of(node) == 3 * 3 * 12 * 3 * 3 * 8


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op], EXCUSED.get(op)) == []
