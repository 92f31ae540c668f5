import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import (
    REFUSED_FOR_UNKNOWN_RANK,
    call_of,
    cost_of,
    faults,
    like,
    operands,
    ops_of,
    outputs_of,
    shapes_like,
    uniform_attrs,
)
from shape_trials import Call, floats, ints, sizes

from sphinxext.tfops.graph.ops.rules import quantization
from sphinxext.tfops.registry import bundled

BYTES = dict.fromkeys(("T", "T1", "T2", "Tinput", "Tfilter", "Tsummand"), "quint8")


def ranged(op, *data, **attrs):
    """A call with this data, then a range for each input that is named as one."""
    names = [arg.name for arg in bundled.op(op).inputs[len(data) :]]
    rest = [data[0] if name == "summand" else 0.0 if "min" in name else 1.0 for name in names]
    return call_of(op, *data, *rest, types=BYTES, **attrs)


def convolution(random, op):
    image, kernel, bias = shapes_like(random, "b67c 32cf f")
    attrs = {
        "strides": [1, *sizes(random, 1, 1) * 2, 1],
        "padding": random.choice(["SAME", "VALID"]),
    }
    # The depthwise shape function overlooks the list, though its kernel pads by it.
    if "padding_list" in bundled.op(op).attrs and "Depthwise" not in op and random.random() < 0.3:
        attrs |= {"padding": "VALID", "padding_list": [0, 0, 1, 2, 0, 1, 0, 0]}
    return ranged(op, image, kernel, *[bias][: "Bias" in op], runs=op == "QuantizedConv2D", **attrs)


def matrix_product(random, op):
    flips = {"transpose_a": random.random() < 0.5, "transpose_b": random.random() < 0.5}
    left, right, bias = shapes_like(random, "mk kn n")
    data = [
        dims[::-1] if flip else dims
        for dims, flip in zip((left, right), flips.values(), strict=True)
    ]
    attrs = {"Toutput": tf.float32} if op.endswith("Dequantize") else {}
    return ranged(
        op, *data, *[bias][: "Bias" in op], runs=op == "QuantizedMatMul", **flips, **attrs
    )


def with_ranges(pattern, **attrs):
    return lambda random, op: ranged(op, *shapes_like(random, pattern), **attrs)


def on_axis(random, op):
    dims = tuple(sizes(random, 1))
    axis = random.randrange(-1, len(dims))
    high = floats(*dims[axis : axis + 1] if axis >= 0 else ())
    data = [dims, dims] if op.endswith("Grad") else [dims]
    attrs = {"T": tf.quint8} if op == "QuantizeV2" else {}
    return call_of(
        op,
        *data,
        np.zeros_like(high),
        high,
        8,
        axis=axis,
        types=BYTES if op == "Dequantize" else {},
        **attrs,
    )


def uniform_product(random, op):
    shapes = shapes_like(random, "mk kn" if op.endswith("Hybrid") else "mk kn . .")
    scales = random.choice([(), shapes[1][1:]])
    attrs = uniform_attrs(op, 1 if scales else -1)
    return call_of(op, *shapes, *[scales] * 4, **attrs)


def concat(random, op):
    parts = [np.ones(dims, tf.quint8.as_numpy_dtype) for dims in shapes_like(random, "ab ac")]
    inputs = {"values": parts, "axis" if op.endswith("V2") else "concat_dim": ints(1)}
    ranges = {
        "input_mins": [np.zeros((), np.float32), np.zeros((), np.float32)],
        "input_maxes": [floats(), floats()],
    }
    return Call(inputs | ranges, runs=op == "QuantizedConcat")


EXCUSED = {
    "Dequantize": REFUSED_FOR_UNKNOWN_RANK,
    # TensorFlow claims a rank for the output's range that depends on what it doesn't know.
    "QuantizeV2": r"^less known.*Fact\(dims=None, value=None, held=\(\)\)\], TensorFlow's .*TensorShape\(\[(1|None)\]\)\]$",
    **dict.fromkeys(
        quantization._CONVOLUTIONS[1:],
        r"^less known.*dims=None.*: ours \[Fact\(dims=\([^)]*\), value=None, held=\(\)\), Fact\(dims=None",
    ),
}
CALLS = {
    **dict.fromkeys((*quantization._CONVOLUTIONS, *quantization._DEPTHWISE), convolution),
    **dict.fromkeys(quantization._PRODUCTS, matrix_product),
    **dict.fromkeys(("UniformQuantizedDot", "UniformQuantizedDotHybrid"), uniform_product),
    **dict.fromkeys(
        ("QuantizedAvgPool", "QuantizedMaxPool"),
        with_ranges("b67c", ksize=[1, 2, 3, 1], strides=[1, 2, 2, 1], padding="VALID"),
    ),
    **dict.fromkeys(("QuantizedAdd", "QuantizedMul"), with_ranges("ab b")),
    **dict.fromkeys(
        (
            "QuantizeV2",
            "Dequantize",
            "QuantizeAndDequantizeV2",
            "QuantizeAndDequantizeV3",
            "QuantizeAndDequantizeV4",
            "QuantizeAndDequantizeV4Grad",
        ),
        on_axis,
    ),
    **dict.fromkeys(("QuantizedConcat", "QuantizedConcatV2"), concat),
    "QuantizedReshape": lambda random, op: ranged(op, (*sizes(random), 6), [-1, 3]),
    "_QuantizedMaxPool3D": with_ranges(
        "b567c", ksize=[1, 2, 3, 2, 1], strides=[1, 2, 2, 1, 1], padding="VALID", runs=False
    ),
    "CustomAggregator": like("ab", id="0", num_bins=4, calibration_method=3, runs=False),
    "QuantizedBiasAdd": with_ranges("abc c", out_type=tf.qint32),
    "QuantizedBatchNormWithGlobalNormalization": with_ranges(
        "bhwc . . c . . c . . c . . c",
        out_type=tf.qint32,
        variance_epsilon=0.1,
        scale_after_normalization=True,
    ),
    "FakeQuantWithMinMaxVarsPerChannel": like("bc c c"),
    "FakeQuantWithMinMaxVarsPerChannelGradient": like("bc bc c c"),
}


LISTED = {
    "_FusedQuantizedConv2D": ([(1, 4, 4, 2), (3, 3, 2, 5)], (1, 2, 2, 5), 360),
    "_FusedQuantizedDepthwiseConv2D": ([(1, 4, 4, 2), (3, 3, 2, 5)], (1, 2, 2, 10), 360),
    "_QuantizedMatMul": ([(2, 3), (3, 5)], (2, 5), 30),
}


@pytest.mark.parametrize("op", LISTED)
def test_the_forms_that_take_lists_have_a_shape_and_a_cost(op):
    inputs, dims, cost = LISTED[op]
    node = operands(
        op,
        *inputs,
        strides=(1, 1, 1, 1),
        padding=b"VALID",
        Thost_outputs=("qint32", "float32", "float32"),
    )
    assert [fact.dims for fact in outputs_of(node)] == [dims, None, None]
    assert cost_of(node) == cost


def test_quantized_products_cost_as_plain_ones_do():
    ranges = [()] * 4
    convolved = operands(
        "QuantizedConv2D",
        (1, 4, 4, 2),
        (3, 3, 2, 5),
        *ranges,
        strides=(1, 1, 1, 1),
        padding=b"SAME",
    )
    assert cost_of(convolved) == 4 * 4 * 3 * 3 * 2 * 5
    assert cost_of(operands("QuantizedMatMul", (3, 2), (3, 5), *ranges, transpose_a=True)) == 30


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op], EXCUSED.get(op)) == []


def test_every_rule_is_tried():
    assert ops_of("quantization") == {*CALLS, *LISTED}
