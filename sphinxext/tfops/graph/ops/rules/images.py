"""Decoding, resizing and cropping images, and choosing among boxes."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.patterns import (
    filled,
    given_sizes,
    matched,
    scalar_size,
)
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import UNKNOWN, Fact, MisfitError, same_dims, shaped
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, unknowns

#: The inputs and the outputs of ops whose axes have fixed roles.
_PATTERNS = {
    "DecodeGif": (".", "___3"),
    "ExtractJpegShape": (".", "3"),
    "SampleDistortedBoundingBox": ("3 __4", "3 3 114"),
    "SampleDistortedBoundingBoxV2": ("3 __4 .", "3 3 114"),
    "StatelessSampleDistortedBoundingBox": ("3 __4 . 2", "3 3 114"),
    "NonMaxSuppression": ("n4 n .", "_"),
    "NonMaxSuppressionV2": ("n4 n . .", "_"),
    "NonMaxSuppressionV3": ("n4 n . . .", "_"),
}

#: Each op's inputs, the one that holds the new height and width, and the least that these can be.
_RESIZES = {
    **dict.fromkeys(
        (
            "ResizeArea",
            "ResizeBicubic",
            "ResizeBilinear",
            "ResizeNearestNeighbor",
            "ResizeNearestNeighborGrad",
            "ScaleAndTranslate",
        ),
        ("b__c", 1, 1),
    ),
    "CropAndResize": ("___c b4 b", 3, 1),
    "ExtractGlimpse": ("b__c * b2", 1, 0),
    "ExtractGlimpseV2": ("b__c * b2", 1, 0),
    "ImageProjectiveTransformV2": ("b__c", 2, 1),
    "ImageProjectiveTransformV3": ("b__c", 2, 1),
    "QuantizedResizeBilinear": ("b__c * . .", 1, 1),
}


@shape_rule(*_PATTERNS)
def by_pattern(node: Operands) -> list[Fact]:
    inputs, outputs = _PATTERNS[node.op]
    return filled(outputs, matched(node, inputs))


@shape_rule(*_RESIZES)
def resize(node: Operands) -> list[Fact]:
    pattern, index, least = _RESIZES[node.op]
    sizes = matched(node, pattern)
    sizes["h"], sizes["w"] = given_sizes(node, index, 2, least)
    return filled("bhwc . ." if node.op.startswith("Quantized") else "bhwc", sizes)


@shape_rule("RandomCrop")
def random_crop(node: Operands) -> Fact:
    channels = node.ranked(0, 3)[2]
    return shaped(*given_sizes(node, 1, 2), channels)


@shape_rule("CropAndResizeGradImage")
def crop_gradient(node: Operands) -> Fact:
    return Fact(same_dims(node.target(3), unknowns(4)))


@shape_rule("DrawBoundingBoxes")
def drawn_boxes(node: Operands) -> Fact:
    image = node.ranked(0, 4)
    if isinstance(image[3], int) and image[3] not in (1, 3, 4):
        raise MisfitError(f"an image must have 1, 3 or 4 channels, not {image[3]}")
    matched(node, "* __4")
    return Fact(image)


def _decoded_channels(node: Operands) -> Size:
    node.scalars(0)
    channels = node.integer("channels")
    if channels < 0:
        raise MisfitError("'channels' can't be negative")
    return channels or Unknown()


@shape_rule("DecodeBmp", "DecodeImage", "DecodeJpeg", "DecodeJxl", "DecodePng", "DecodeWebP")
def decode(node: Operands) -> Fact:
    channels = _decoded_channels(node)
    if node.flag("expand_animations", False):
        return UNKNOWN
    return shaped(*unknowns(3 if node.op == "DecodeWebP" else 2), channels)


@shape_rule("DecodeAndCropJpeg")
def decode_and_crop(node: Operands) -> Fact:
    channels = _decoded_channels(node)
    return shaped(*given_sizes(node, 1, 4)[2:], channels)


@shape_rule("NonMaxSuppressionWithOverlaps")
def suppression_by_overlaps(node: Operands) -> list[Fact]:
    matched(node, "nn")
    return filled("_", matched(node, "n_ n . . ."))


@shape_rule("NonMaxSuppressionV4", "NonMaxSuppressionV5")
def padded_suppression(node: Operands) -> list[Fact]:
    has_scores = node.op.endswith("V5")
    matched(node, "n4 n . . . ." if has_scores else "n4 n . . .")
    kept = node.size(2) if node.flag("pad_to_max_output_size") else Unknown()
    return filled("k k ." if has_scores else "k .", {"k": kept})


@shape_rule("CombinedNonMaxSuppression")
def combined_suppression(node: Operands) -> list[Fact]:
    sizes = matched(node, "bnq4 bnc . . . .")
    box_sets, classes = sizes["q"], sizes["c"]
    if isinstance(box_sets, int) and isinstance(classes, int) and box_sets not in (1, classes):
        raise MisfitError(f"there are boxes for {box_sets} classes, and scores for {classes}")
    per_class, kept = scalar_size(node, 2), scalar_size(node, 3)
    is_padded = node.flag("pad_per_class")
    if kept == 0 or (is_padded and per_class == 0):
        raise MisfitError("the number of boxes to keep must be positive")
    if is_padded:
        most = per_class * classes
        kept = min(kept, most) if isinstance(kept, int) and isinstance(most, int) else Unknown()
    return filled("bk4 bk bk b", sizes | {"k": kept})


@shape_rule("GenerateBoundingBoxProposals")
def box_proposals(node: Operands) -> list[Fact]:
    count = node.integer("post_nms_topn")
    sizes = matched(node, "b___ ____ _5 ___ . . .", k=count if count > 0 else Unknown())
    return filled("bk4 bk", sizes)
