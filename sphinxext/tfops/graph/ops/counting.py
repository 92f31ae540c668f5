"""What a count of a model's work must know of ops, besides their cost rules."""

import re
from functools import lru_cache

from sphinxext.tfops.graph.ops.traits import ops

# The parts of a loop's counter.
STEPS = {"Add": 1, "AddV2": 1, "Sub": -1}
BOTH = "LogicalAnd"
#: Whether the first input may rise (1) or fall (-1) while it holds, and whether it may arrive.
COMPARISONS = {
    "Less": (1, False),
    "LessEqual": (1, True),
    "Greater": (-1, False),
    "GreaterEqual": (-1, True),
}

#: They hold a whole computation in a form that isn't read.
OPAQUE = ops("XlaCallModule MlirPassthroughOp _nGraphEncapsulate SymbolicGradient")
_PRODUCTS = re.compile(
    r"conv(\dd|olution|$)|matmul|mm$|\blinear$|einsum|attention|lstm|gru|rnn(?!.*params)", re.I
)


@lru_cache(maxsize=4096)
def sounds_costly(op: str) -> bool:
    """Whether an op with no cost rule, of any package, probably multiplies matrices."""
    return _PRODUCTS.search(op[:100]) is not None
