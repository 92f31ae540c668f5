"""The part that each op can play in a layer."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import ops


class Convolution(NamedTuple):
    #: Keras's name, with {} for the number of spatial axes.
    kind: str
    axes: int
    #: The positions of its two main inputs.
    data: int = 0
    kernel: int = 1


_PLAIN, _DEPTHWISE, _TRANSPOSED = "Conv{}D", "DepthwiseConv{}D", "Conv{}DTranspose"
CONVOLUTIONS = {
    **dict.fromkeys(ops("Conv2D _FusedConv2D QuantizedConv2D"), Convolution(_PLAIN, 2)),
    **dict.fromkeys(ops("Conv3D _FusedConv3D"), Convolution(_PLAIN, 3)),
    **dict.fromkeys(
        ops("DepthwiseConv2dNative _FusedDepthwiseConv2dNative FusedDepthwiseConv2dNative"),
        Convolution(_DEPTHWISE, 2),
    ),
    "Conv2DBackpropInput": Convolution(_TRANSPOSED, 2, data=2),
    "Conv3DBackpropInputV2": Convolution(_TRANSPOSED, 3, data=2),
}
EINSUM = "Einsum"
PRODUCTS = {EINSUM} | ops(
    "MatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 QuantizedMatMul SparseMatMul"
)
GATHERS = ops("Gather GatherV2 ResourceGather")
#: With a sparse input, they look rows up and combine them in one step.
SEGMENT_LOOKUPS = ops("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN")
BATCH_NORMS = ops(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 _FusedBatchNormEx "
    "BatchNormWithGlobalNormalization"
)
#: Whole recurrent layers. Nothing stands for the kind that ``rnn_mode`` names.
RECURRENT = {
    **dict.fromkeys(ops("CudnnRNN CudnnRNNV2 CudnnRNNV3"), ""),
    **dict.fromkeys(ops("BlockLSTM BlockLSTMV2 LSTMBlockCell"), "LSTM"),
    "GRUBlockCell": "GRU",
}
RNN_MODES = {"lstm": "LSTM", "gru": "GRU", "rnn_tanh": "SimpleRNN", "rnn_relu": "SimpleRNN"}
#: With weights, each of these is the heart of a layer.
ANCHORS = frozenset(
    {*CONVOLUTIONS, *PRODUCTS, *GATHERS, *SEGMENT_LOOKUPS, *BATCH_NORMS, *RECURRENT}
)
POOLS = {
    **dict.fromkeys(ops("MaxPool MaxPoolV2"), ("MaxPooling{}D", 2)),
    "AvgPool": ("AveragePooling{}D", 2),
    "MaxPool3D": ("MaxPooling{}D", 3),
    "AvgPool3D": ("AveragePooling{}D", 3),
}
MEAN = "Mean"
#: A weighted mean is a sum, and this.
SAFE_DIVIDE = "DivNoNan"
GLOBAL_POOLS = {MEAN: "GlobalAveragePooling{}D", "Max": "GlobalMaxPooling{}D"}

ADDS = ops("Add AddV2 AddN BiasAdd BiasAddV1 QuantizedBiasAdd")
MULTIPLY, SUBTRACT, DIVIDES = "Mul", "Sub", ops("RealDiv Div")
AFFINE = ADDS | DIVIDES | {MULTIPLY, SUBTRACT}
ROOTS = ops("Rsqrt Sqrt")
#: They take a mean out of what is to be normalised.
CENTRINGS = ops("Sub SquaredDifference Neg")
SOFTMAX, SIGMOID, TANH, PRELU = "Softmax", "Sigmoid", "Tanh", "Prelu"
SOFTMAX_SPELLED_OUT = ("Max", "Sub", "Exp", "Sum", "RealDiv")
SPLITS = ops("Split SplitV")
CONCATS, PADS = ops("Concat ConcatV2"), ops("Pad PadV2")
RESHAPE, EXPAND, TRANSPOSE, TILE = "Reshape", "ExpandDims", "Transpose", "Tile"
DILATE = "SpaceToBatchND"
RESIZES = {"ResizeBilinear": "bilinear", "ResizeNearestNeighbor": "nearest"}
#: They change a tensor's type or precision, and no more.
RECODINGS = ops(
    "Cast StopGradient Snapshot CheckNumerics EnsureShape Dequantize Requantize QuantizeV2 "
    "RequantizationRange FakeQuantWithMinMaxVars FakeQuantWithMinMaxArgs "
    "FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantizeV2 QuantizeAndDequantizeV4"
)
#: They move elements about, and compute nothing.
LAYOUT = RECODINGS | {RESHAPE, EXPAND, TRANSPOSE, DILATE, "Squeeze", "BatchToSpaceND"}
#: They only carry tensors into, round and out of loops and branches.
CARRIERS = re.compile(r"TensorArray.*|TensorList.*|Stack(Push|Pop)V2|LoopCond")
_CONTROL = traits.ENTERS | traits.EXITS | traits.SWITCHES | traits.MERGES | traits.NEXT_ITERATIONS
RANDOM = ops("RandomUniform StatelessRandomUniformV2")
#: Layers of one op, by Keras's name. Each takes two or more computed tensors.
JOINS = {
    **dict.fromkeys(ADDS, "Add"),
    **dict.fromkeys(CONCATS, "Concatenate"),
    **{MULTIPLY: "Multiply", SUBTRACT: "Subtract", "Maximum": "Maximum", "Minimum": "Minimum"},
}
TEXT_SPLITS = ops("StringSplit StringSplitV2")
LOOKUPS = ops("LookupTableFind LookupTableFindV2")
HASHES = ops("StringToHashBucketFast StringToHashBucketStrong StringToHashBucket")
SHARDING = ops("DynamicPartition DynamicStitch ParallelDynamicStitch")
RELU = "Relu"
STRIDED_SLICE, STACK, SUM = "StridedSlice", "Pack", "Sum"
#: All that a normalisation applies to its data.
NORMALISING = (
    BATCH_NORMS
    | AFFINE
    | ROOTS
    | CENTRINGS
    | ops("Mean Sum DivNoNan Square Maximum Select SelectV2")
)
#: What says least of what a run of nodes is for.
_COMMON = (
    LAYOUT
    | AFFINE
    | CONCATS
    | PADS
    | ops(
        "Pack Unpack StridedSlice Slice Tile Select SelectV2 Less Greater GreaterEqual LessEqual "
        "Equal NotEqual Maximum Minimum Neg LogicalAnd LogicalNot Fill Range GatherV2 Prod Where "
        "GatherNd LogicalOr Split SplitV"
    )
)


@lru_cache(maxsize=4096)
def is_carrier(op: str) -> bool:
    return op in _CONTROL or op in traits.PASS_THROUGH or CARRIERS.fullmatch(op) is not None


def plainness(op: str) -> int:
    """Lower for an op that tells more of a layer."""
    if op in LAYOUT:
        return 3
    if op in _COMMON:
        return 2
    return 0 if op in ANCHORS else 1


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def softplus(x: float) -> float:
    return math.log1p(math.exp(x))


def relu6(x: float) -> float:
    return min(max(x, 0), 6)


def elu(x: float) -> float:
    return x if x > 0 else math.expm1(x)


def selu(x: float) -> float:
    return 1.0507009873554805 * (x if x > 0 else 1.6732632423543772 * math.expm1(x))


LEAKY_RELU = "LeakyRelu"
#: What an op that works element by element makes of one element of each input.
ELEMENTWISE: dict[str, Callable[..., float]] = {
    **dict.fromkeys(ADDS, lambda *terms: sum(terms)),
    **dict.fromkeys(DIVIDES, operator.truediv),
    **dict.fromkeys(("Select", "SelectV2"), lambda test, yes, no: yes if test else no),
    **dict.fromkeys((RELU, "QuantizedRelu"), lambda x, *_: max(x, 0)),
    **{MULTIPLY: operator.mul, SUBTRACT: operator.sub, "Neg": operator.neg, "Pow": math.pow},
    **{"Greater": operator.gt, "GreaterEqual": operator.ge},
    **{"Less": operator.lt, "LessEqual": operator.le},
    **{"Abs": abs, "Maximum": max, "Minimum": min, "Sqrt": math.sqrt, "Exp": math.exp},
    **{"Log": math.log, "Erf": math.erf, "Erfc": math.erfc, TANH: math.tanh, SIGMOID: sigmoid},
    **{"Softplus": softplus, "Relu6": relu6, "Elu": elu, "Selu": selu},
    "Square": lambda x: x * x,
    "Softsign": lambda x: x / (1 + abs(x)),
    "ClipByValue": lambda x, least, most: min(max(x, least), most),
    **dict.fromkeys((LEAKY_RELU, PRELU), lambda x, slope: x if x > 0 else slope * x),
}
#: The activations that a fused op's ``fused_ops`` can name.
FUSED_ACTIVATIONS = {
    **{name: name.lower() for name in ("Relu", "Relu6", "Elu", "Sigmoid", "Tanh", "Prelu")},
    **{"LeakyRelu": "leaky_relu", "GeluExact": "gelu", "GeluApproximate": "gelu"},
}
