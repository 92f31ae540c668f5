"""What TensorFlow's loaders, and XLA, do with particular ops."""

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import ops

# Attributes.
#: The shape function of each reads its padding before it looks at any shape.
PADDED = ops("Conv2D Conv3D DepthwiseConv2dNative AvgPool AvgPool3D MaxPool MaxPool3D")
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
#: The runtime may cut these from a function before it looks for their devices.
REMOVABLE = frozenset({traits.NO_OP, traits.IDENTITY})
#: XLA turns TensorFlow 1's control flow into functions before it looks for kernels.
LOWERED_FOR_XLA = ops("Switch _SwitchN Merge Enter Exit NextIteration LoopCond")
RESTORE = "RestoreV2"
TEXT_TABLE_FILLS = ops("InitializeTableFromTextFile InitializeTableFromTextFileV2")

# Shape inference on import.
#: The importer follows a partly known vector of sizes through these.
PARTIAL_VALUES = traits.SHAPE_QUERIES | ops("VariableShape Pack Concat ConcatV2 Cast")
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
#: Their shape functions say less of their outputs than our rules do, or something wrong.
LESS_KNOWN = ops("")
#: Their shape functions refuse shapes that their kernels take.
LENIENT_KERNELS = frozenset({traits.ASSIGN, traits.OPTIONAL_PLACEHOLDER})
