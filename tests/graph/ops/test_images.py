import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import call_of, faults, like, ops_of, shapes_like
from shape_trials import ints, sizes

from sphinxext.tfops.graph.ops.rules import images


def resize(random, op):
    image, size = tuple(sizes(random, 4, 4)), sizes(random, 2, 2)
    if op == "CropAndResize":
        return call_of(op, image, (3, 4), [0, 0, 0], size)
    if op == "RandomCrop":
        return call_of(op, (6, 7, 3), size)
    if "Glimpse" in op:
        return call_of(op, image, size, (image[0], 2))
    if "Projective" in op:
        return call_of(op, image, (1, 8), size, (), interpolation="NEAREST")
    if "Quantized" in op:
        return call_of(op, image, size, 0.0, 1.0, types={"T": "quint8"})
    return call_of(op, image, size, (2,), (2,))


def decode(random, op):
    pixels = np.zeros((6, 7, 3), np.uint8)
    encoded = tf.io.encode_jpeg(pixels) if "Jpeg" in op else tf.io.encode_png(pixels)
    attrs = {} if op in ("DecodeGif", "ExtractJpegShape") else {"channels": random.choice([0, 3])}
    if op == "DecodeImage":
        attrs["expand_animations"] = random.random() < 0.5
    runs = op not in ("DecodeJxl", "DecodeWebP", "DecodeBmp", "DecodeGif")
    return call_of(
        op, np.array(encoded.numpy(), object), [1, 1, *sizes(random, 2, 2)], runs=runs, **attrs
    )


def suppression(random, op):
    boxes, scores = shapes_like(random, "nn n" if "Overlaps" in op else "n4 n")
    attrs = {"pad_to_max_output_size": random.random() < 0.5} if op[-1] in "45" else {}
    return call_of(op, boxes, scores, random.randint(1, 7), 0.5, 0.5, 0.5, **attrs)


def combined_suppression(random, op):
    boxes, scores = shapes_like(random, random.choice(["bn14 bnc", "bnc4 bnc"]))
    return call_of(
        op,
        boxes,
        scores,
        random.randint(1, 3),
        random.randint(1, 9),
        0.5,
        0.5,
        pad_per_class=random.random() < 0.5,
    )


def distorted_box(random, op):
    return call_of(op, [9, 9, 3], ints([[[0, 0, 1, 1]]], np.float32), 0.1, [1, 2])


CALLS = {
    **dict.fromkeys((*images._RESIZES, "RandomCrop"), resize),
    **dict.fromkeys(
        (
            "DecodeAndCropJpeg",
            "DecodeBmp",
            "DecodeGif",
            "DecodeImage",
            "DecodeJpeg",
            "DecodeJxl",
            "DecodePng",
            "DecodeWebP",
            "ExtractJpegShape",
        ),
        decode,
    ),
    **{
        f"NonMaxSuppression{form}": suppression
        for form in ("", "V2", "V3", "V4", "V5", "WithOverlaps")
    },
    **dict.fromkeys(
        (
            "SampleDistortedBoundingBox",
            "SampleDistortedBoundingBoxV2",
            "StatelessSampleDistortedBoundingBox",
        ),
        distorted_box,
    ),
    "DrawBoundingBoxes": like("bhw3 bn4"),
    "CombinedNonMaxSuppression": combined_suppression,
    "CropAndResizeGradImage": like("2hw3 24", [0, 0], [1, 5, 6, 3], T=tf.float32),
    "GenerateBoundingBoxProposals": like(
        "bhwa bhwd b5 hwd", 0.5, 3, 1.0, post_nms_topn=7, runs=False
    ),
}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []


def test_every_rule_is_tried():
    assert ops_of("images") == {*CALLS}
