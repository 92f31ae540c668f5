"""Decoding, resizing and cropping images, and choosing among boxes."""

from sphinxext.tfops.graph.ops.helpers.axes import given_sizes, scalar_size
from sphinxext.tfops.graph.ops.helpers.patterns import matched, written
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import UNKNOWN, Fact, MisfitError, same_dims, shaped
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, unknowns

#: The inputs and the outputs of ops whose axes have fixed roles.
_PATTERNS = {
    "DecodeGif": ("[]", "[?,?,?,3]"),
    "ExtractJpegShape": ("[]", "[3]"),
    "SampleDistortedBoundingBox": ("[3] [?,?,4]", "[3] [3] [1,1,4]"),
    "SampleDistortedBoundingBoxV2": ("[3] [?,?,4] []", "[3] [3] [1,1,4]"),
    "StatelessSampleDistortedBoundingBox": ("[3] [?,?,4] [] [2]", "[3] [3] [1,1,4]"),
    "NonMaxSuppression": ("[n,4] [n] []", "[?]"),
    "NonMaxSuppressionV2": ("[n,4] [n] [] []", "[?]"),
    "NonMaxSuppressionV3": ("[n,4] [n] [] [] []", "[?]"),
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
        ("[b,?,?,c]", 1, 1),
    ),
    "CropAndResize": ("[?,?,?,c] [b,4] [b]", 3, 1),
    "ExtractGlimpse": ("[b,?,?,c] [*] [b,2]", 1, 0),
    "ExtractGlimpseV2": ("[b,?,?,c] [*] [b,2]", 1, 0),
    "ImageProjectiveTransformV2": ("[b,?,?,c]", 2, 1),
    "ImageProjectiveTransformV3": ("[b,?,?,c]", 2, 1),
    "QuantizedResizeBilinear": ("[b,?,?,c] [*] [] []", 1, 1),
}


@shape_rule(*_PATTERNS)
def by_pattern(node: Operands) -> list[Fact]:
    inputs, outputs = _PATTERNS[node.op]
    return written(outputs, matched(node, inputs))


@shape_rule(*_RESIZES)
def resize(node: Operands) -> list[Fact]:
    pattern, index, least = _RESIZES[node.op]
    sizes = matched(node, pattern)
    sizes["h"], sizes["w"] = given_sizes(node, index, 2, least)
    return written("[b,h,w,c] [] []" if node.op.startswith("Quantized") else "[b,h,w,c]", sizes)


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
    matched(node, "[*] [?,?,4]")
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
    matched(node, "[n,n]")
    return written("[?]", matched(node, "[n,?] [n] [] [] []"))


@shape_rule("NonMaxSuppressionV4", "NonMaxSuppressionV5")
def padded_suppression(node: Operands) -> list[Fact]:
    has_scores = node.op.endswith("V5")
    matched(node, "[n,4] [n] [] [] [] []" if has_scores else "[n,4] [n] [] [] []")
    kept = node.size(2) if node.flag("pad_to_max_output_size") else Unknown()
    return written("[k] [k] []" if has_scores else "[k] []", {"k": kept})


@shape_rule("CombinedNonMaxSuppression")
def combined_suppression(node: Operands) -> list[Fact]:
    sizes = matched(node, "[b,n,q,4] [b,n,c] [] [] [] []")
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
    return written("[b,k,4] [b,k] [b,k] [b]", sizes | {"k": kept})


@shape_rule("GenerateBoundingBoxProposals")
def box_proposals(node: Operands) -> list[Fact]:
    count = node.integer("post_nms_topn")
    sizes = matched(
        node, "[b,?,?,?] [?,?,?,?] [?,5] [?,?,?] [] [] []", k=count if count > 0 else Unknown()
    )
    return written("[b,k,4] [b,k]", sizes)
