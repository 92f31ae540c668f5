import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import call_of, faults, laid_out, operands, ops_of, outputs_of
from shape_trials import floats, sizes


def geometry(random, op):
    """The shapes of an image and of its pooled form, and the attributes."""
    count = 3 if "3D" in op or "Volume" in op else 2
    has_layout = "Pool" in op and "Argmax" not in op
    is_first = has_layout and random.random() < 0.3
    layout = [["NHWC", "NCHW"], ["NDHWC", "NCDHW"]][count - 2][is_first]
    space, window, strides = (
        [random.randint(*span) for _ in range(count)] for span in ((5, 9), (1, 3), (1, 3))
    )
    padding = random.choice(["SAME", "VALID"])
    pooled = [
        -(-(size if padding == "SAME" else size - extent + 1) // stride)
        for size, extent, stride in zip(space, window, strides, strict=True)
    ]
    attrs = {
        name: list(laid_out(layout, 1, steps, 1))
        for name, steps in (("ksize", window), ("strides", strides))
    }
    attrs |= {"padding": padding, "runs": not is_first} | (
        {"data_format": layout} if has_layout else {}
    )
    batch, channels = sizes(random, 2, 2)
    return (
        laid_out(layout, batch, space, channels),
        laid_out(layout, batch, pooled, channels),
        attrs,
    )


def pool(random, op):
    image, _, attrs = geometry(random, op)
    if op == "MaxPoolV2":
        return call_of(op, image, attrs.pop("ksize"), attrs.pop("strides"), **attrs)
    if op == "MaxPool" and attrs["runs"] and random.random() < 0.3:
        attrs |= {
            "ksize": [1, 3, 3, 1],
            "padding": "EXPLICIT",
            "explicit_paddings": [0, 0, 1, 2, 0, 1, 0, 0],
        }
    elif op == "MaxPool" and attrs["runs"] and random.random() < 0.3:
        image, attrs["ksize"], attrs["strides"] = (*image[:3], 6), [1, 1, 1, 3], [1, 1, 1, 3]
    return call_of(op, image, **attrs)


def gradient(random, op):
    image, pooled, attrs = geometry(random, op)
    if op.startswith("Avg"):
        return call_of(op, list(image), pooled, **attrs)
    if op.endswith("Argmax"):
        return call_of(op, image, image, np.zeros(pooled, np.int64), **attrs | {"runs": False})
    steps = [attrs.pop("ksize"), attrs.pop("strides")] if op.endswith("V2") else []
    return call_of(op, image, pooled, image, *steps, **attrs)


def patches(random, op):
    image, _, attrs = geometry(random, op)
    window = attrs.pop("ksize")
    if "Volume" not in op:
        attrs["rates"] = [1, *sizes(random, 1, 1), 1, 1] if window[1] < 2 else [1, 2, 1, 1]
    if op == "Dilation2D":
        return call_of(op, image, (*window[1:3], image[3]), **attrs)
    return call_of(op, image, ksizes=window, **attrs)


FRACTIONAL = ("FractionalAvgPool", "FractionalMaxPool")
EXCUSED = {
    # Where a size is unknown, TensorFlow claims rank 4.
    "ExtractVolumePatches": r"^less known.*TensorShape\(\[\w+, None, None, \w+\]\)",
}
CALLS = {
    **dict.fromkeys(
        ("AvgPool", "AvgPool3D", "MaxPool", "MaxPool3D", "MaxPoolV2", "MaxPoolWithArgmax"), pool
    ),
    **dict.fromkeys(
        (
            "AvgPoolGrad",
            "AvgPool3DGrad",
            "MaxPoolGradGrad",
            "MaxPoolGradGradV2",
            "MaxPool3DGradGrad",
            "MaxPoolGradGradWithArgmax",
        ),
        gradient,
    ),
    **dict.fromkeys(("ExtractImagePatches", "ExtractVolumePatches", "Dilation2D"), patches),
    "FractionalAvgPoolGrad": lambda random, op: call_of(
        op, [2, 4, 4, 3], (2, 2, 2, 3), [0, 2, 4], [0, 2, 4]
    ),
}


@pytest.mark.parametrize("op", FRACTIONAL)
@pytest.mark.parametrize("ratio", [1.0, 1.1, 1.2, 1.44, 1.8, 3.0])
def test_a_fractional_pool_rounds_as_the_kernel_does(op, ratio):
    ratios = (1.0, float(np.float32(ratio)), 1.5, 1.0)
    real = getattr(tf.raw_ops, op)(value=floats(2, 36, 11, 3), pooling_ratio=ratios)
    pooled, *boundaries = outputs_of(operands(op, (2, 36, 11, 3), pooling_ratio=ratios))
    assert pooled.dims == real[0].shape
    assert [fact.shape.dims for fact in boundaries] == [(-1,), (-1,)]


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op], EXCUSED.get(op)) == []


def test_every_rule_is_tried():
    assert ops_of("pooling") == {*CALLS, *FRACTIONAL}
