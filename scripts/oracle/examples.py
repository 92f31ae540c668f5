"""Runs a worked example in TensorFlow, and puts its result in words."""

import ast
import contextlib
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.examples import Result

#: Machines differ in later digits.
_DIGITS = 4
_NOISE = 1e-6


def run_example(op: str, code: str) -> list[Result]:
    *steps, last = ast.parse(code).body
    if not isinstance(last, ast.Expr):
        raise ValueError("an example must end in an expression")
    # A random op's kernel keeps its place in the sequence, and a reader starts with a new one.
    context.context().clear_kernel_cache()
    names: dict[str, Any] = {"tf": tf}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(compile(ast.Module(steps, []), op, "exec"), names)
        value = eval(compile(ast.Expression(last.value), op, "eval"), names)
        return [_result(label, part) for label, part in _parts(op, code, last.value, value)]


def _parts(op: str, code: str, expression: ast.expr, value: Any) -> Iterator[tuple[str, Any]]:
    definition = bundled.op(op)
    assert definition
    if isinstance(expression, ast.Call) and ast.unparse(expression.func) == f"tf.raw_ops.{op}":
        outputs = definition.outputs
        for arg, part in zip(outputs, value if len(outputs) > 1 else [value], strict=True):
            if arg.is_list:
                yield from ((f"{arg.name}[{index}]", item) for index, item in enumerate(part))
            else:
                yield arg.name, part
    elif isinstance(expression, ast.Tuple):
        for element, part in zip(expression.elts, value, strict=True):
            yield ast.get_source_segment(code, element) or "", part
    else:
        text = ast.get_source_segment(code, expression) or ""
        yield text if len(text) <= 24 else "result", value


def _result(label: str, value: Any) -> Result:
    if not isinstance(value, tf.Tensor | tf.Variable | np.ndarray | np.generic):
        return Result(label, "", _text(value))
    tensor = tf.convert_to_tensor(value)
    if tensor.dtype in (tf.resource, tf.variant):
        return Result(label, tensor.dtype.name, "")
    return Result(label, f"{tensor.dtype.name}[{','.join(map(str, tensor.shape))}]", _text(tensor))


def _text(value: Any) -> str:
    if isinstance(value, tf.Tensor | tf.Variable):
        value = value.numpy()
    if isinstance(value, np.ndarray | np.generic):
        array: Any = np.asarray(value)
        return _text((array[array.dtype.names[0]] if array.dtype.names else array).tolist())
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_text, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, complex):
        imaginary = _number(value.imag)
        return f"{_number(value.real)}{'' if imaginary[0] == '-' else '+'}{imaginary}j"
    if isinstance(value, float):
        return _number(value)
    if not isinstance(value, int | bytes | str | None):
        raise TypeError(f"a result of type {type(value).__name__} can't be shown")
    return repr(value)


def _number(number: float) -> str:
    if abs(number) < _NOISE:
        return "0.0"
    return repr(number if number.is_integer() else float(f"{number:.{_DIGITS}g}"))
