"""What XLA does with particular ops, beyond what their kernels and probes tell."""

import re

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import ops

#: Their kernels' types are those that can enter and leave a compiled function.
ARGUMENT, RESULT = "_Arg", "_Retval"
#: XLA knows every shape, and so what these give.
SIZE_READERS = traits.SHAPE_READERS | ops(
    "TensorListLength TensorListElementShape TensorArraySizeV3"
)
#: XLA can't work their results out while it compiles, even from known inputs.
NOT_EVALUATED = re.compile(
    r"(Batch)?MatMul(V\d)?|Einsum|Conv\dD.*|DepthwiseConv.*|(Max|Avg)Pool.*|Cum(sum|prod)|Where"
    r"|(Stateless)?(Random|Truncated|Multinomial).*|NextIteration"
)
#: Op → the input that gives the most items that its list can hold, or -1 for no limit.
LIST_LIMITS = {"EmptyTensorList": 1, "TensorListReserve": 1, "TensorArrayV3": 0, "StackV2": 0}
#: Op → the attribute that lets its list grow.
LIST_GROWTH = {
    "TensorListSetItem": "resize_if_index_out_of_bounds",
    "TensorArrayV3": "dynamic_size",
}
JOINS = ops("Concat ConcatV2")
