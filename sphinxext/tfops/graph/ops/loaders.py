"""What TensorFlow's loaders, and XLA, do with particular ops."""

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import ops
from sphinxext.tfops.graph.wiring import Wired

# Attributes.
#: ``tf.saved_model.load`` overwrites this attribute of this op.
TABLE_SHARING = "HashTableV2", "use_node_name_sharing"

# Control flow with functions for bodies, without the forms that only TensorFlow's compilers make.
_BRANCHES, _LOOPS = ops("If StatelessIf") | traits.CASES, ops("While StatelessWhile")
#: Op → the attributes that list the types of its functions' arguments, and of their results.
CALL_TYPES = {
    **dict.fromkeys(traits.CALLS | _BRANCHES, ("Tin", "Tout")),
    **dict.fromkeys(_LOOPS, ("T", "T")),
}
#: Op → how many of its first inputs are not passed to its functions.
OWN_INPUTS = {**dict.fromkeys(_BRANCHES, 1), **dict.fromkeys(_LOOPS, 0)}

# Kernels and devices.
#: The starts of their names. Other ops without a kernel run on TPUs, or are rewritten first.
NEVER_RUN = ("BoostedTrees", "IsBoostedTrees", "Risc", "FilterByLastComponent", "QuantizedReluX")
#: The registry is that of the build for GPUs.
NOT_IN_CPU_BUILDS = ops("_CopyFromGpuToHost _CopyFromHostToGpu TpuHandleToProtoKey")
#: The runtime may cut or fold these before it looks for the devices of a function's nodes.
REMOVABLE = traits.CONSTANTS | {traits.NO_OP, traits.IDENTITY}
#: XLA has no kernels for TensorFlow 1's control flow, but some ways into it rewrite that first.
LOWERED_FOR_XLA = ops("Switch _SwitchN Merge Enter Exit NextIteration LoopCond")
REFERENCE_VARIABLES = traits.VARIABLES - {traits.HANDLE}
SAVE, RESTORE = "SaveV2", "RestoreV2"
TEXT_TABLE_FILLS = ops("InitializeTableFromTextFile InitializeTableFromTextFileV2")

# Shape inference on import.
#: The importer follows a partly known vector of sizes through these.
PARTIAL_VALUES = traits.SHAPE_QUERIES | ops("Pack Concat ConcatV2 Cast")
#: It takes single sizes out of a shape, but not out of other partly known vectors.
SIZE_PICKER, PICKED_FROM = "StridedSlice", "Shape"
#: It works out no value through these.
OPAQUE_VALUES = traits.ENTERS | traits.EXITS | traits.NEXT_ITERATIONS | traits.SWITCHES
#: Unless its attribute 'is_constant' is set, its output's shape is unknown.
LOOP_ENTRY = "Enter"
#: The importer knows what a variable's handle stands for after these, and after no others.
HANDLE_CARRIERS = ops("Identity IdentityN Enter Switch")
#: Their shape functions hold the attribute 'dtype' against the variable's.
TYPED_ACCESSES = traits.PARTIAL_READS | ops(
    "ReadVariableOp AssignVariableOp AssignAddVariableOp AssignSubVariableOp"
)
#: Their shape functions refuse shapes that their kernels take.
LENIENT_KERNELS = frozenset({traits.ASSIGN, traits.OPTIONAL_PLACEHOLDER})
#: Op → the outputs that its shape function calls empty vectors, whatever a run gives. TensorFlow 1
#: stated other shapes for them, and so many of its training graphs no longer load.
EMPTY_ON_IMPORT = dict.fromkeys(
    ops("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3"), (3, 4)
)
#: Their shape functions may say less of their outputs than our rules do, or something wrong.
_LESS_KNOWN = ops(
    """
    BroadcastGradientArgs CombinedNonMaxSuppression Conv2DBackpropInput Conv3DBackpropInputV2
    DepthwiseConv2dNativeBackpropInput Dilation2D DrawBoundingBoxes ExtractImagePatches
    ExtractVolumePatches FakeQuantWithMinMaxVarsPerChannel Fingerprint KmeansPlusPlusInitialization
    ListDiff LowerBound MaxPool3DGradGrad MaxPoolGradGrad MaxPoolGradGradV2
    MaxPoolGradGradWithArgmax NearestNeighbors QuantizeV2 SparseFillEmptyRows TridiagonalMatMul
    TridiagonalSolve UniqueV2 UniqueWithCountsV2 UpperBound Where
    """
)
#: The starts of the names of more such ops.
_LESS_KNOWN_KINDS = (
    *("QuantizedConv2D", "QuantizedDepthwise", "UniformQuantizedConvolution", "XlaConv"),
    *("_Mkl", "_Quantized"),
)
_REDUCTIONS = ops("All Any EuclideanNorm Max Mean Min Prod Sum")
#: The same holds for these, unless every input but the first is a constant.
_LESS_KNOWN_OF_VARIABLES = _REDUCTIONS | ops("ExpandDims MaxPoolV2 MirrorPadGrad StridedSlice")


def is_less_known_on_import(wired: Wired, *, has_constant_parameters: bool) -> bool:
    """Whether the importer may lack, or contradict, what our rule says of the node's outputs."""
    op = wired.node.op
    if op == "Conv3D":  # Its shape function mixes up the dilations of the axes.
        dilations = wired.attr("dilations")
        return not isinstance(dilations, tuple) or any(it != 1 for it in dilations)
    if op in _LESS_KNOWN_OF_VARIABLES:
        return not has_constant_parameters
    return op in _LESS_KNOWN or op.startswith(_LESS_KNOWN_KINDS)
