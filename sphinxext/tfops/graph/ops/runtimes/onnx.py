"""What tf2onnx asks of particular ops, beyond the types and attributes that probes vary."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sphinxext.tfops.graph.ops.traits import ops
from sphinxext.tfops.graph.wiring import Wired

#: The sizes of each of a node's inputs, by name. None where even the rank is unknown.
Sizes = Mapping[str, tuple[int, ...] | None]


#: Freezing makes a constant of each variable. It deletes these writes, and fails at any other.
DROPPED_WRITES = ops("AssignVariableOp AssignSubVariableOp")

#: ONNX Runtime has no complex numbers, but a transform and its magnitude convert as a pair.
TRANSFORMS, MAGNITUDE = ops("RFFT RFFT2D FFT"), "ComplexAbs"

LOOKUP, MUTABLE_TABLE = "LookupTableFindV2", "MutableHashTableV2"
TABLE_READS = frozenset({LOOKUP, "LookupTableSizeV2"})
#: The types of keys and of values that a lookup may have.
LOOKUP_TYPES = frozenset({("string", "int64"), ("int64", "string")})

#: A list converts only as the rows that a loop reads, or as those that it collects.
LIST_READ, LIST_OF_ROWS = "TensorListGetItem", "TensorListFromTensor"
LIST_WRITE, EMPTY_LISTS = "TensorListSetItem", ops("TensorListReserve TensorListResize")
LIST_STACK = "TensorListStack"

#: An input of unknown rank is taken for a scalar, which none of these can work on.
NEED_AXES = ops(
    """
    AvgPool BatchMatMul BatchMatMulV2 BiasAdd Conv2D Conv3D DepthwiseConv2dNative MatMul MaxPool
    ResizeBilinear ResizeNearestNeighbor StridedSlice Unpack
    """
)
SHAPE, ONE_HOT = "Shape", "OneHot"

#: Constant folding runs these too, though they have state.
DRAWN_ONCE = ops("TruncatedNormal ParameterizedTruncatedNormal Multinomial")
_NEVER_FOLDED = ops("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4")
#: Grappler lets no constant grow to 100 KiB, and tf2onnx's own folding can't hold quantized types.
_MAX_DEQUANTIZED = 100 * 1024 // 4


def folds(op: str, size: int | None) -> bool:
    """Whether a node with constant inputs, and a result of so many elements, becomes a constant."""
    return op not in _NEVER_FOLDED and (op != "Dequantize" or (size or 0) < _MAX_DEQUANTIZED)


def is_plain_one_hot(wired: Wired, sizes: Sizes) -> bool:
    """It converts to integers for a vector of indices. Its probes fail, as they feed `on_value`."""
    is_vector = len(sizes.get("indices") or ()) == 1
    return is_vector and wired.attr("T") in ("int32", "int64")


class Limit(NamedTuple):
    is_exceeded: Callable[[Wired, Sizes], bool]
    reason: str


def _rank_above(name: str, most: int) -> Limit:
    def is_exceeded(_: Wired, sizes: Sizes) -> bool:
        return len(sizes.get(name) or ()) > most

    return Limit(is_exceeded, f"where `{name}` has a rank above {most}")


def _attr_other_than(name: str, value: object, said: str) -> Limit:
    return Limit(lambda wired, _: wired.attr(name) != value, f"with `{name}` other than {said}")


def _has_weights(_: Wired, sizes: Sizes) -> bool:
    return 0 not in (sizes.get("weights") or (0,))


def _has_boxes_by_class(_: Wired, sizes: Sizes) -> bool:
    return (sizes.get("boxes") or ())[2:3] not in ((), (1,))


def _has_unsupported_rank(_: Wired, sizes: Sizes) -> bool:
    dims = sizes.get("input") or ()
    return len(dims) == 1 or (len(dims) > 2 and -1 in dims)


def _has_open_planes(_: Wired, sizes: Sizes) -> bool:
    dims = sizes.get("images") or ()
    return dims.count(-1) > 1 or (dims[:1] == (-1,) and dims[3:] != (1,))


LIMITS = {
    "Bincount": Limit(_has_weights, "with weights"),
    "CombinedNonMaxSuppression": Limit(_has_boxes_by_class, "with boxes for each class"),
    "DenseBincount": Limit(_has_weights, "with weights"),
    "DenseToDenseSetOperation": _attr_other_than("set_operation", b"a-b", "`a-b`"),
    "DynamicPartition": _rank_above("partitions", 1),
    "ExtractImagePatches": Limit(_has_open_planes, "with an open batch size, or two open sizes"),
    "FakeQuantWithMinMaxArgs": _attr_other_than("num_bits", 8, "8"),
    "FakeQuantWithMinMaxVars": _attr_other_than("num_bits", 8, "8"),
    "RFFT": Limit(_has_unsupported_rank, "at rank 1, or above rank 2 with an open size"),
    "RaggedGather": _rank_above("params_dense_values", 1),
    "RaggedTensorToSparse": _rank_above("rt_dense_values", 1),
    "UnsortedSegmentMax": _rank_above("segment_ids", 1),
    "UnsortedSegmentMin": _rank_above("segment_ids", 1),
    "UnsortedSegmentProd": _rank_above("segment_ids", 1),
    "UnsortedSegmentSum": _rank_above("segment_ids", 1),
}
