"""Finds the runs of nodes that the TensorFlow Lite converter fuses into one built-in op."""

import math

from sphinxext.tfops.graph.ops.runtimes import tflite
from sphinxext.tfops.graph.views.model import Edge, Entry

_MAX_STEPS_TO_RESULT = 2
_MAX_STEPS_IN_DILATION = 5


def is_fused(entry: Entry) -> bool:
    return _ends_a_dilation(entry) or _is_in_gelu(entry)


def _ends_a_dilation(entry: Entry) -> bool:
    if entry.op != tflite.FROM_BATCH:
        return False
    passed = set()
    for _ in range(_MAX_STEPS_IN_DILATION):
        entry = entry.inputs[0].source if entry.inputs else entry
        if entry.op not in tflite.WITHIN_DILATION:
            break
        passed.add(entry.op)
    return entry.op == tflite.TO_BATCH and not passed.isdisjoint(tflite.CONVOLUTIONS)


def _is_in_gelu(entry: Entry) -> bool:
    """Whether this is the error function of such a gelu."""
    patterns = tflite.GELUS.get(entry.op, ())
    if not patterns or Edge(entry, 0).dtype != tflite.GELU_TYPE:
        return False
    for _ in range(_MAX_STEPS_TO_RESULT):
        users = entry.consumers.get(0, ())
        if len(users) != 1:
            return False
        [entry] = users
        if any(_matches(Edge(entry, 0), pattern, {}) for pattern in patterns):
            return True
    return False


def _matches(edge: Edge, pattern: tflite.Pattern, named: dict[str, Edge]) -> bool:
    if isinstance(pattern, str):
        return named.setdefault(pattern, edge) == edge
    if not isinstance(pattern, tuple):
        number = _number(edge)
        return number is not None and math.isclose(number, pattern, rel_tol=1e-6)
    (op, parts), inputs = pattern, edge.source.inputs
    if tflite.SAME_AS.get(edge.source.op, edge.source.op) != op or len(inputs) != len(parts):
        return False
    if op in tflite.COMMUTING:
        inputs = sorted(inputs, key=lambda one: _number(one) is not None)
    return all(_matches(one, part, named) for one, part in zip(inputs, parts, strict=True))


def _number(edge: Edge) -> float | None:
    match edge.fact.value:
        case (int() | float() as number,):
            return number
    return None
