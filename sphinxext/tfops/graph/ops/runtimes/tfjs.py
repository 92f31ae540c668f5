"""TensorFlow.js: its converter, and its executor."""

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import ops

#: The converter rids a SavedModel of these, but takes a GraphDef as it is.
FROZEN_AWAY = traits.VARIABLES | traits.PARTIAL_READS | traits.CALLS | {traits.READ}
#: It lets these through its check, and then takes them out.
STRIPPED = ops("Assert CheckNumerics")

#: Their attribute `fused_ops` names a first step, and then perhaps an activation.
FUSED = ops("_FusedConv2D _FusedMatMul FusedDepthwiseConv2dNative")
#: In lower case, as the executor compares them.
FUSED_ACTIVATIONS = ops("linear relu relu6 elu prelu leakyrelu sigmoid")
