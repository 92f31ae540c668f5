"""Arithmetic on single elements as TensorFlow's kernels do it, where some aren't known."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from sphinxext.tfops.graph.ops.helpers.axes import shortened
from sphinxext.tfops.graph.ops.operands import as_size
from sphinxext.tfops.graph.shapes.facts import Element
from sphinxext.tfops.graph.shapes.sizes import Unknown

#: The least value of each integer type, and how many values it has.
_INTEGERS = {
    f"{sign}int{bits}": (0 if sign else -(1 << bits - 1), 1 << bits)
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}
#: The types that hold any size. Sums and products of unknown sizes are taken not to overflow them.
_SIZE_TYPES = ("int32", "int64")
_FLOAT32 = struct.Struct("f")
#: Kernels flush anything smaller to zero.
_LEAST_FLOAT32 = 2.0**-126


def converted(element: Element, dtype: str) -> Element:
    """The element as a tensor of this type holds it; None for a type that isn't followed."""
    if element is None:
        return None
    if isinstance(element, Unknown):
        fits = dtype in _SIZE_TYPES and element.factor < -_INTEGERS[dtype][0]
        return element if fits else None
    if dtype in _INTEGERS:
        least, count = _INTEGERS[dtype]
        if isinstance(element, int):
            return (element - least) % count + least
        return int(element) if least <= element < least + count else None
    if dtype == "bool":
        return bool(element)
    if dtype == "float32" and (element == 0 or _LEAST_FLOAT32 <= abs(element) < 2.0**127):
        return float(_FLOAT32.unpack(_FLOAT32.pack(element))[0])
    return float(element) if dtype == "float64" and math.isfinite(element) else None


def _truncated(x: Any, y: Any) -> Any:
    if isinstance(x, float):
        return math.trunc(x / y)
    return x // y if (x < 0) == (y < 0) else -(-x // y)


def _power(x: Any, y: Any) -> Any:
    """Of floats, only the small whole powers: the last digit of others depends on the machine."""
    if isinstance(x, int):
        return pow(x, y, 1 << 64) if y >= 0 else None
    is_exact = x.is_integer() and y % 1 == 0 and y >= 0 and abs(x**y) <= 1 << 24
    return x**y if is_exact else None


UNARY: dict[str, Callable[..., Any]] = {
    "Neg": operator.neg,
    "Abs": abs,
    "Sign": lambda x: (x > 0) - (x < 0) if x == x else None,
    "Square": lambda x: x * x,
    "Sqrt": math.sqrt,
    "Floor": math.floor,
    "Ceil": math.ceil,
    "Round": round,
    "Rint": round,
    "LogicalNot": operator.not_,
}
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "Less": operator.lt,
    "LessEqual": operator.le,
    "Greater": operator.gt,
    "GreaterEqual": operator.ge,
}
BINARY: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "AddV2": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": lambda x, y: x / y if isinstance(x, float) else _truncated(x, y),
    "RealDiv": lambda x, y: x / y if isinstance(x, float) else None,
    "FloorDiv": operator.floordiv,
    "TruncateDiv": lambda x, y: None if isinstance(x, float) else _truncated(x, y),
    "FloorMod": operator.mod,
    "Mod": lambda x, y: math.fmod(x, y) if isinstance(x, float) else x - _truncated(x, y) * y,
    "Maximum": lambda x, y: max(x, y) if y == y else None,
    "Minimum": lambda x, y: min(x, y) if y == y else None,
    "Pow": _power,
    "LogicalAnd": operator.and_,
    "LogicalOr": operator.or_,
    **_COMPARISONS,
}
BINARY["TruncateMod"] = BINARY["Mod"]


def computed(op: str, dtype: str, *operands: Element) -> Element:
    """What an elementwise op makes of one element of each input, which are of type `dtype`."""
    if op in _COMPARISONS:
        dtype = "bool"
    x, y = operands[0], operands[-1]
    if not (isinstance(x, int | float) and isinstance(y, int | float)):
        return converted(_partly_known(op, dtype, x, y), dtype)
    if op == "FloorDiv" and isinstance(x, float):  # The quotient is rounded first.
        return computed("Floor", dtype, computed("RealDiv", dtype, x, y))
    try:
        return converted((BINARY.get(op) or UNARY[op])(*operands), dtype)
    except (ArithmeticError, ValueError, TypeError):
        return None


def _partly_known(op: str, dtype: str, x: Element, y: Element) -> Element:
    if op in ("LogicalAnd", "LogicalOr"):
        deciding = op == "LogicalOr"
        return deciding if deciding in (x, y) else None
    if op in _COMPARISONS:
        return _compared(_COMPARISONS[op], x, y)
    if dtype not in _SIZE_TYPES:
        return None
    first, second = as_size(x), as_size(y)
    if op in ("Maximum", "Minimum"):
        for low, high in ((x, y), (y, x)):
            if _compared(operator.le, low, high):
                return high if op == "Maximum" else low
        missing = (first, second).count(None)
        return Unknown() if missing <= (1 if op == "Maximum" else 0) else None
    if first is None or second is None:
        return Unknown() if op == "FloorMod" and second else None
    match op:
        case "Add" | "AddV2":
            return first + second
        case "Sub" if first == second or second == 0:
            return shortened(first, second)
        case "Mul" | "Square":
            return first * second
        case "Div" | "FloorDiv" | "TruncateDiv" if second:
            return first // second if first else 0
        case "Mod" | "FloorMod" | "TruncateMod" if second:
            return 0 if first // second * second == first else Unknown()
        case "Abs":
            return first
    return None


def _compared(compare: Callable[..., Any], x: Element, y: Element) -> bool | None:
    """The answer, if it is the same whatever the unknown size is."""
    if x is None or y is None:
        return None
    if isinstance(x, Unknown) and isinstance(y, Unknown):
        return bool(compare(0, 0)) if x == y else None
    number = y if isinstance(x, Unknown) else x
    assert not isinstance(number, Unknown)
    sizes = (0, max(number, 0), math.inf)
    answers = {compare(size, y) if isinstance(x, Unknown) else compare(x, size) for size in sizes}
    return answers.pop() if len(answers) == 1 else None
