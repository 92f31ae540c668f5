import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import (
    call_of,
    cost_of,
    faults,
    operands,
    ops_of,
    outputs_of,
    shapes_like,
    uniform_attrs,
)
from shape_trials import floats, ints
from tensorflow.compiler.tf2xla.ops import gen_xla_ops
from tensorflow.compiler.xla import xla_data_pb2
from tensorflow.core.util.quantization import uniform_quant_ops_attr_pb2

from sphinxext.tfops.graph.shapes.facts import Fact


def dot(random, op):
    numbers = xla_data_pb2.DotDimensionNumbers(
        lhs_contracting_dimensions=[0], rhs_contracting_dimensions=[2]
    )
    if random.random() < 0.5:
        numbers.lhs_batch_dimensions.append(2)
        numbers.rhs_batch_dimensions.append(0)
    attrs = {"preferred_element_type": tf.float32} if op.endswith("V2") else {}
    return call_of(
        op,
        *shapes_like(random, "kmb bnk"),
        dimension_numbers=numbers.SerializeToString(),
        precision_config="",
        **attrs,
    )


def window(random):
    """Strides, paddings, and the dilations of the image and of the kernel."""
    strides, spread, dilations = ([random.randint(1, 2), random.randint(1, 2)] for _ in range(3))
    return strides, [[random.randint(0, 2), 1], [0, random.randint(0, 2)]], spread, dilations


def channels_last(message):
    return message(
        input_feature_dimension=3,
        input_spatial_dimensions=[1, 2],
        kernel_input_feature_dimension=2,
        kernel_output_feature_dimension=3,
        kernel_spatial_dimensions=[0, 1],
        output_feature_dimension=3,
        output_spatial_dimensions=[1, 2],
    ).SerializeToString()


def convolution(random, op):
    groups = random.randint(1, 2)
    attrs = {"preferred_element_type": tf.float32} if op.endswith("V2") else {}
    numbers = channels_last(xla_data_pb2.ConvolutionDimensionNumbers)
    return call_of(
        op,
        (2, 6, 7, 3 * groups),
        (3, 2, 3, 4),
        *window(random),
        groups,
        dimension_numbers=numbers,
        precision_config="",
        **attrs,
    )


def uniform_convolution(random, op):
    (strides, paddings, spread, dilations), groups = window(random), random.randint(1, 2)
    attrs = {
        "window_strides": strides,
        "lhs_dilation": spread,
        "rhs_dilation": dilations,
        "feature_group_count": groups,
    }
    attrs["padding"] = random.choice(["SAME", "VALID", "EXPLICIT"])
    if attrs["padding"] == "EXPLICIT":
        attrs["explicit_padding"] = paddings[0] + paddings[1]
    data = [(2, 3 * groups, 6, 7), (4, 3, 3, 2)]
    if random.random() < 0.5:
        data = [(2, 6, 7, 3 * groups), (3, 2, 3, 4)]
        attrs["dimension_numbers"] = channels_last(
            uniform_quant_ops_attr_pb2.UniformQuantizedConvolutionDimensionNumbersAttr
        )
    return call_of(op, *data, *[()] * 6, **attrs, **uniform_attrs(op, -1))


CALLS = {
    **dict.fromkeys(("XlaDot", "XlaDotV2"), dot),
    **dict.fromkeys(("XlaConv", "XlaConvV2"), convolution),
    **dict.fromkeys(
        ("UniformQuantizedConvolution", "UniformQuantizedConvolutionHybrid"), uniform_convolution
    ),
}


@pytest.mark.parametrize(("spread", "padding"), [(1, 0), (2, 2)])
def test_a_convolution_costs_the_sum_of_its_result_on_ones(spread, padding):
    numbers = channels_last(xla_data_pb2.ConvolutionDimensionNumbers)
    window = [ints(it) for it in ([1, 1], [[padding] * 2] * 2, [spread] * 2, [1, 1], 2)]
    real = tf.function(jit_compile=True)(
        lambda image, kernel: gen_xla_ops.xla_conv(image, kernel, *window, numbers, "")
    )(floats(2, 5, 6, 4), floats(3, 3, 2, 6))
    facts = [Fact(it.shape, tuple(it.ravel().tolist())) for it in window]
    node = operands("XlaConv", (2, 5, 6, 4), (3, 3, 2, 6), *facts, dimension_numbers=numbers)
    assert (outputs_of(node)[0].dims, cost_of(node)) == (real.shape, np.sum(real))


def test_a_dot_costs_each_of_its_axes_once():
    numbers = xla_data_pb2.DotDimensionNumbers(
        lhs_contracting_dimensions=[2],
        rhs_contracting_dimensions=[1],
        lhs_batch_dimensions=[0],
        rhs_batch_dimensions=[0],
    )
    assert (
        cost_of(
            operands("XlaDot", (2, 3, 5), (2, 5, 7), dimension_numbers=numbers.SerializeToString())
        )
        == 210
    )


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    # TensorFlow crashes where a product names an axis that its operand lacks.
    assert faults(op, CALLS[op], spoils="Dot" not in op) == []


def test_every_rule_is_tried():
    assert ops_of("xla_products") == {*CALLS}
