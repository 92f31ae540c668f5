"""Finds the op that does a public Python function's work, by tracing a call."""

from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Any

import tensorflow as tf

from maintain.python_calls import CALLS, TENSORS
from sphinxext.tfops.graph.ops.traits import SHAPE_QUERIES
from sphinxext.tfops.registry import bundled

# Nodes of these ops are set aside, one group after another, until a single node is left.
_PLUMBING = {"Const", "Identity"}
_ADAPTERS = {"Reshape", "ExpandDims", "Squeeze", "Cast", "StopGradient", "Transpose", "Pack"}


def calls() -> Iterator[tuple[str, str]]:
    for arguments, functions in CALLS.items():
        yield from ((f"tf.{function}", arguments) for function in functions.split())


def aliases(function: str) -> list[str]:
    """All of a function's public names, this one first."""
    if function.startswith("tf.compat."):
        return [function]
    return [*dict.fromkeys([function, *sorted(_public_names()[id(eval(function))])])]


@cache
def _public_names() -> dict[int, list[str]]:
    """By the id of what they name."""
    names: dict[int, list[str]] = {}
    pending = [("tf", tf)]
    for path, module in pending:
        for name, member in vars(module).items():
            if name.startswith("_") or name in ("compat", "raw_ops", "experimental", "keras"):
                continue
            if not isinstance(member, ModuleType):
                names.setdefault(id(member), []).append(f"{path}.{name}")
            elif member.__name__.startswith("tensorflow._api.v2."):
                pending.append((f"{path}.{name}", member))
    return names


class _Inputs(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        match name:
            case "sparse":
                return tf.SparseTensor(self["places"], self["row"], self["wide"])
            case "variable":
                return tf.Variable(lambda: tf.zeros([2, 2]))
            case "features":
                return {"age": tf.io.FixedLenFeature([], tf.int64)}
        return tf.compat.v1.placeholder(*TENSORS[name])


def working_op(function: str, arguments: str) -> str:
    """Nothing for a function that is a composite of several ops."""
    with tf.Graph().as_default() as graph:
        result = eval(f"{function}({arguments})", {"tf": tf}, _Inputs())
    parts = tf.nest.flatten(result, expand_composites=True)
    ends = {getattr(part, "op", part) for part in parts}
    nodes = graph.get_operations()
    needed = set(ends)
    for node in reversed(nodes):
        if node in needed:
            needed.update(tensor.op for tensor in node.inputs)
    # The nodes that see the inputs' values, and not only their shapes.
    fed = set()
    for node in nodes:
        is_fed = any(tensor.op in fed for tensor in node.inputs)
        if node.type == "Placeholder" or (is_fed and node.type not in SHAPE_QUERIES):
            fed.add(node)

    made = [node for node in nodes if node in needed and node.type != "Placeholder"]
    working = [node for node in made if node.type not in _PLUMBING]
    on_values = [node for node in working if node in fed]
    core = [node for node in on_values if node.type not in _ADAPTERS]
    # These only read the variable that they are given, or scale what they draw.
    on_variable = [node for node in working if node.type != "VarHandleOp"]
    drawing = [node for node in working if _draws(node.type) and function.startswith("tf.random.")]
    for left in (working, on_values, core, on_variable, drawing, [] if working else [*ends]):
        if len(left) == 1:
            return str(left[0].type)
    return ""


def _draws(op: str) -> bool:
    facts = bundled.facts(op)
    return bool(facts and facts.category == "random" and "GetKeyCounter" not in op)
