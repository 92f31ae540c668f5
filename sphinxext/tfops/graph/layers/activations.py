"""Names an activation by what it computes, however its ops spell it out."""

import math
from collections.abc import Callable, Sequence
from functools import cache

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.ops import layer_parts
from sphinxext.tfops.graph.ops.layer_parts import elu, relu6, selu, sigmoid, softplus
from sphinxext.tfops.graph.views.model import Edge, Entry

PRELU = "prelu"
#: The greatest value follows.
CAPPED_RELU = "relu up to "
_POINTS = (-7.3, -2.6, -1.3, -0.4, 0.2, 0.9, 2.7, 7.5)
#: Stands for every element of a learned slope.
_SLOPE = 0.37
#: Anything steeper may be the identity, nudged by a tiny constant.
_MAX_SLOPE = 0.99
_FAR = 1e9
_MAX_STEPS, _MAX_DEPTH = 16, 24
_KNOWN: dict[str, Callable[[float], float]] = {
    "relu": lambda x: max(x, 0),
    "relu6": relu6,
    "sigmoid": sigmoid,
    "tanh": math.tanh,
    "elu": elu,
    "selu": selu,
    "softplus": softplus,
    "softsign": lambda x: x / (1 + abs(x)),
    "swish": lambda x: x * sigmoid(x),
    # The tolerance takes in the approximation by tanh too.
    "gelu": lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2,
    "hard_swish": lambda x: x * relu6(x + 3) / 6,
    "hard_sigmoid": lambda x: relu6(x + 3) / 6,
    "mish": lambda x: x * math.tanh(softplus(x)),
    "exponential": math.exp,
}
_TABLE = {name: [*map(function, _POINTS)] for name, function in _KNOWN.items()}
#: Before Keras 3 it had another slope.
_OLD_HARD_SIGMOID = [min(max(0.2 * x + 0.5, 0), 1) for x in _POINTS]


class _NotElementwiseError(Exception):
    pass


def activation_of(flow: Dataflow, steps: Sequence[Entry], start: Entry) -> str:
    """What `steps` make of the output of `start`; nothing if it is no known activation."""
    ops = tuple(step.op for step in steps if step.op not in layer_parts.LAYOUT)
    if ops in ((layer_parts.SOFTMAX,), layer_parts.SOFTMAX_SPELLED_OUT):
        return "softmax"
    if not ops or len(ops) > _MAX_STEPS or not layer_parts.ELEMENTWISE.keys() >= {*ops}:
        return ""
    last = steps[-1]
    is_alone = len(steps) == 1 and last.inputs == [Edge(start, 0)] and not flow.weights_of(last)
    if is_alone and last.op != layer_parts.LEAKY_RELU:
        return _name_of_op(last.op)

    def function(x: float) -> float:
        return _value(flow, Edge(last, 0), {start: x}, _MAX_DEPTH)

    return _name(function, ops, any(map(flow.weights_of, steps)))


@cache
def _name_of_op(op: str) -> str:
    return _name(layer_parts.ELEMENTWISE[op], [op], has_weights=False)


def _name(function: Callable[[float], float], ops: Sequence[str], has_weights: bool) -> str:
    def at(x: float) -> float:
        try:
            return function(x)
        except (_NotElementwiseError, ArithmeticError, TypeError, ValueError):
            return math.nan

    found = [*map(at, _POINTS)]

    def matches(values: Sequence[float]) -> bool:
        return all(abs(one - other) < 1e-3 for one, other in zip(found, values, strict=True))

    slope = found[0] / _POINTS[0]
    is_leaky = 0 < slope < _MAX_SLOPE and matches([x if x > 0 else slope * x for x in _POINTS])
    if has_weights:
        return PRELU if is_leaky and math.isclose(slope, _SLOPE) else ""
    known = next((name for name, values in _TABLE.items() if matches(values)), "")
    if known == "relu" and at(-1) != 0:
        return ""  # A floor just above zero guards a logarithm or a division.
    if known == "relu" and (most := at(_FAR)) < _FAR:
        # Without a rectifier, it keeps values such as pixels in their range.
        return f"{CAPPED_RELU}{most:g}" if layer_parts.RELU in ops else ""
    return known or (
        "leaky_relu" if is_leaky else "hard_sigmoid" if matches(_OLD_HARD_SIGMOID) else ""
    )


def _value(flow: Dataflow, edge: Edge, known: dict[Entry, float], depth: int) -> float:
    entry = edge.source
    if entry in known:
        return known[entry]
    if entry.is_stored and flow.weights_in([edge]):
        return _SLOPE
    constant = entry.constant
    match constant.head if constant and constant.shape.size == 1 else edge.fact.value:
        case (int() | float() as number,):
            return number
    if not depth or not entry.inputs or not entry.wired:
        raise _NotElementwiseError
    if entry.op in layer_parts.LAYOUT or layer_parts.is_carrier(entry.op):
        return _value(flow, entry.inputs[0], known, depth - 1)
    if entry.op not in layer_parts.ELEMENTWISE:
        raise _NotElementwiseError
    arguments: list[object] = [_value(flow, one, known, depth - 1) for one in entry.inputs[:8]]
    if entry.op == layer_parts.LEAKY_RELU:
        arguments.append(entry.wired.attr("alpha"))
    known[entry] = layer_parts.ELEMENTWISE[entry.op](*arguments)
    return known[entry]
