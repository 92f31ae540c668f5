"""What the running TensorFlow knows about an op besides its definition."""

import importlib
import inspect
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import kernels, ops

_ROOT = Path(tf.__file__).parent


def wrapper_files() -> dict[str, Path]:
    """The generated Python file that wraps each op. Test ops have theirs too."""
    paths = [*sorted(_ROOT.rglob("gen_*.py")), _ROOT / "python/framework/test_ops.py"]
    return {
        name: path
        for path in paths
        for name in re.findall(r'_apply_op_helper\(\s*"([\w>]+)"', path.read_text("utf-8"))
    }


def kernels_by_op() -> dict[str, dict[str, dict[str, list[str]]]]:
    # XLA registers its kernels when it is first used.
    tf.function(lambda x: x + 1, jit_compile=True)(tf.constant(1))
    found: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for kernel in kernels.get_all_registered_kernels().kernel:
        device = kernel.device_type + (" labelled" if kernel.label else "")
        found[kernel.op][device].append(kernel)
    return {
        name: {
            device: _supported_dtypes(devices[device])
            for device in sorted(devices)
            # A labelled kernel runs only on request, so it counts only where there is no other.
            if not (device.endswith(" labelled") and device.split()[0] in devices)
        }
        for name, devices in found.items()
    }


def _supported_dtypes(kernel_defs: list[Any]) -> dict[str, list[str]]:
    constraints = [
        {limit.name: set(limit.allowed_values.list.type) for limit in kernel.constraint}
        for kernel in kernel_defs
    ]
    always_constrained = set.intersection(*map(set, constraints))
    return {
        attr: [tf.as_dtype(number).name for number in sorted(numbers)]
        for attr in sorted(always_constrained)
        if (numbers := set.union(*(limits[attr] for limits in constraints)))
    }


@cache
def _load_gradients() -> None:
    """``import tensorflow`` leaves out some of the modules that register gradients."""
    registers = re.compile(r"^@?[\w.]*(?:RegisterGradient|NotDifferentiable|NoGradient)\(", re.M)
    for path in sorted(_ROOT.rglob("*.py")):
        if registers.search(path.read_text("utf-8")):
            importlib.import_module(".".join(path.relative_to(_ROOT.parent).with_suffix("").parts))


def gradient(name: str) -> str:
    _load_gradients()
    if name not in ops._gradient_registry.list():
        return ""
    return "registered" if ops._gradient_registry.lookup(name) else "not differentiable"


def python_endpoints() -> dict[tuple[str, str], list[str]]:
    """(module, function) of each generated wrapper → its public names outside ``tf.raw_ops``."""
    endpoints = defaultdict(list)
    api = _ROOT / "_api" / "v2"
    for path in sorted(api.rglob("__init__.py")):
        package = path.parent.relative_to(api).parts
        if package[:1] in (("compat",), ("raw_ops",), ("__internal__",)):
            continue
        imports = re.findall(
            r"^from (\S+\.gen_\w+) import (\w+)(?: as (\w+))?", path.read_text("utf-8"), re.M
        )
        for module, function, alias in imports:
            endpoints[module, function].append(".".join(("tf", *package, alias or function)))
    return endpoints


def python_facts(op_def: Any, endpoints: dict[tuple[str, str], list[str]]) -> dict[str, Any]:
    raw_op = getattr(tf.raw_ops, op_def.name, None)
    if raw_op is None:
        return {}
    module = sys.modules[raw_op.__module__]
    pattern = rf'raw_ops\.{op_def.name}"\)\(_ops\.to_raw_op\((\w+)\)'
    (function,) = re.findall(pattern, inspect.getsource(module))
    inferred = {
        attr
        for arg in op_def.input_arg
        for attr in (arg.type_attr, arg.number_attr, arg.type_list_attr)
    }
    # The wrapper takes the inputs, then required attributes, then optional ones, then `name`.
    attrs = sorted(op_def.attr, key=lambda attr: attr.HasField("default_value"))
    names = [arg.name for arg in op_def.input_arg]
    names += [attr.name for attr in attrs if attr.name not in inferred]
    keywords = list(inspect.signature(getattr(module, function)).parameters)[:-1]
    return {
        "python": [f"tf.raw_ops.{op_def.name}", *endpoints.get((module.__name__, function), [])],
        "renamed": {old: new for old, new in zip(names, keywords, strict=True) if old != new},
    }
