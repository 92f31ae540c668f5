"""The few families of ops that a diagram's colours tell apart."""

import re
from functools import cache

from sphinxext.tfops.registry import bundled

LAYER = "layer"
#: A box of several ops takes the first family that it holds.
COLOURS = (
    LAYER,
    "pool",
    "norm",
    "activation",
    "control",
    "data",
    "math",
    "state",
    "shape",
    "other",
)

_BY_NAME = (
    (LAYER, r".*(Conv(\dD|2d|olution|$)|MatMul|Einsum|LSTM|GRU|RNN|XlaDot).*|ResourceGather"),
    ("pool", r".*Pool.*|Resize.*"),
    ("norm", r".*(BatchNorm|LayerNorm|LRN).*|Rsqrt"),
    ("activation", r"(Leaky)?Relu6?|Prelu|Elu|Selu|Sigmoid|Tanh|(Log)?Soft(max|plus|sign)"),
    ("math", r"BiasAdd.*"),
    ("state", r"Const|HostConst"),
)
_BY_CATEGORY = {
    "control": "control-flow",
    "data": "datasets iterators queues io parsing strings tables images signal",
    "math": "math reductions logic linalg nn quantization random",
    "state": "variables optimizers",
    "shape": "arrays lists sparse ragged",
}


@cache
def colour_of(op: str) -> str:
    for family, pattern in _BY_NAME:
        if re.fullmatch(pattern, op[:100]):
            return family
    facts = bundled.facts(op)
    found = (
        name for name, text in _BY_CATEGORY.items() if facts and facts.category in text.split()
    )
    return next(found, "other")
