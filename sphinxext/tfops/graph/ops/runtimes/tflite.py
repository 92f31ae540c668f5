"""What the TensorFlow Lite converter does with particular ops, where a one-op probe can't tell."""

import math
import re
from collections.abc import Sequence

from sphinxext.tfops.graph.ops.traits import ops

#: The converter drops it, and all that only it needs.
ASSERT = "Assert"
#: They have state, yet the converter drops them when nothing uses their result.
DISPENSABLE = re.compile(r".*Random.*|.*TruncatedNormal|Multinomial|CheckNumerics.*|.*Gather.*")
#: Folding it makes weights four times as large. In a frozen graph only small ones are folded.
DEQUANTIZE, MAX_DEQUANTIZED = "Dequantize", 2048

#: The most axes that the built-in op takes.
MAX_RANKS = {
    **dict.fromkeys(ops("SpaceToBatchND BatchToSpaceND"), 4),
    **dict.fromkeys(ops("Pad PadV2 BatchMatMul BatchMatMulV2 BatchMatMulV3"), 5),
    **dict.fromkeys(ops("Slice StridedSlice"), 6),
    **dict.fromkeys(ops("Transpose Add AddV2 Sub Mul"), 8),
}
#: They are rewritten as built-in ops only if every size of their inputs is known.
NEED_SIZES = ops(
    "DynamicStitch ParallelDynamicStitch InvertPermutation Roll SparseSoftmaxCrossEntropyWithLogits"
)
#: The number of channels tells the converter how many groups they have.
CONVOLUTIONS = ops("Conv2D DepthwiseConv2dNative")
#: The converter works shapes out anew, and so is blind to what `set_shape` said of their results.
PADS = ops("Pad PadV2 MirrorPad")
#: `tf.signal.frame` ends in a reshape, to sizes that it has split from a shape.
RESHAPE, SHAPE_SPLIT = "Reshape", "SplitV"
#: After these, the converter knows the sizes again.
RESTATE_SIZES = ops("Reshape EnsureShape Slice BroadcastTo")
#: A slice's new axes become a reshape, which can leave only one size open.
SLICE, NEW_AXES, ELLIPSIS = "StridedSlice", "new_axis_mask", "ellipsis_mask"
#: Around a convolution these become its dilation, whatever their paddings.
TO_BATCH, FROM_BATCH = "SpaceToBatchND", "BatchToSpaceND"
WITHIN_DILATION = CONVOLUTIONS | ops("ExpandDims Squeeze BiasAdd Pad")
#: The only value of an attribute with which an op is built in. No probe has another.
ONLY_WITH = {
    "Conv3D": ("data_format", b"NDHWC"),
    "Conv2DBackpropInput": ("dilations", (1, 1, 1, 1)),
}
#: With channels first, the converter has to reorder the sizes that are its first input.
TRANSPOSED_CONVOLUTION = "Conv2DBackpropInput"
LAYOUT, CHANNELS_FIRST = "data_format", b"NCHW"
#: It is dropped where it states only what is known.
SHAPE_CHECK = "EnsureShape"
#: A cast is built in for every type but these, which no probe has.
CAST, UNCAST_TYPES = "Cast", ops("uint64 complex128")
#: The conversion fails if this op has to broadcast.
NEEDS_EQUAL_SHAPES = "Atan2"
#: It is built in for a vector of strings, such as labels, though its probe of strings is not.
GATHER = "GatherV2"
#: No probe has these types, so their standing is unknown. But an op that is built in even for
#: float64 only moves data, and takes any type.
UNPROBED_TYPES = ops("int8 int16 uint16 uint32 uint64 complex128")
TELLING_TYPE = "float64"
#: No built-in op computes with it.
NO_KERNELS_TYPE = "bfloat16"

# Tensor lists become plain tensors, which are filled with zeros at first.
NEW_LISTS = ops("TensorListReserve EmptyTensorList")
LIST_WRITE, LIST_GROWS = "TensorListSetItem", "resize_if_index_out_of_bounds"
LIST_TYPE = "element_dtype"
LIST_TYPES = ops("bool int8 int16 int32 int64 float16 float32 float64")

# The built-in table serves all of a model's tables, or none.
TABLE = "HashTableV2"
TABLE_USES = ops("LookupTableFindV2 LookupTableImportV2 LookupTableSizeV2")
TABLE_TYPE_ATTRS = ("key_dtype", "value_dtype")
TABLE_TYPES = (("string", "int64"), ("int64", "string"))

#: A number, the one tensor "x", or an op and its inputs.
Pattern = float | str | tuple[str, Sequence["Pattern"]]
X = "x"
#: Ops that are matched under another's name, and those whose constant may stand on either side.
SAME_AS = {"AddV2": "Add", "Div": "RealDiv"}
COMMUTING = ops("Add Mul")
_HALF: Pattern = ("Mul", [X, 0.5])


def _over_root_of_two(part: Pattern) -> list[Pattern]:
    return [("Mul", [part, math.sqrt(0.5)]), ("RealDiv", [part, math.sqrt(2)])]


#: The spellings of gelu that become the built-in op, by the op in them that isn't built in.
#: The converter knows no other order of the factors.
GELUS: dict[str, list[Pattern]] = {
    "Erf": [("Mul", [_HALF, ("Add", [("Erf", [it]), 1.0])]) for it in _over_root_of_two(X)],
    "Erfc": [("Mul", [_HALF, ("Erfc", [it])]) for it in _over_root_of_two(("Neg", [X]))],
}
GELU_TYPE = "float32"
