"""Turns each worked example into one-op graphs: the usual one, and others that vary one thing."""

import base64
import contextlib
import json
import multiprocessing
import signal
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

import tensorflow as tf
from oracle.examples import run_example

from sphinxext.tfops.graph.ops.traits import IFS
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.examples import example_of
from sphinxext.tfops.registry.model import Op
from sphinxext.tfops.registry.runtimes import USUAL, fed_case, setting_case

#: Those that models use. The usual probe has the first that the op takes.
_DTYPES = (
    "float32",
    "int32",
    "int64",
    "bool",
    "string",
    "complex64",
    "uint8",
    "float16",
    "float64",
)
_SECONDS_FOR_A_CALL = 5
_Call = dict[str, Any]


def write_probes(path: Path) -> None:
    """A line for each: its op, its case, its GraphDef, and the tensors to feed and to fetch."""
    path.write_text("")
    # A careless call can abort TensorFlow. The next child starts at that op, and avoids the call.
    forking = multiprocessing.get_context("fork")
    progress = forking.Array("i", 2)
    fatal: set[tuple[int, int]] = set()
    while True:
        child = forking.Process(target=_write_rest, args=(path, progress, fatal))
        child.start()
        child.join()
        if child.exitcode == 0:
            return
        if (progress[0], progress[1]) in fatal:
            raise RuntimeError(f"no probes can be made of {[*bundled.names()][progress[0]]}")
        fatal.add((progress[0], progress[1]))


def _write_rest(path: Path, progress: Any, fatal: set[tuple[int, int]]) -> None:
    """`progress` holds the numbers of the op, and of its call, that are being tried."""

    def runs(op: Op, call: _Call) -> bool:
        progress[1] += 1
        signal.alarm(_SECONDS_FOR_A_CALL)
        has_run = (progress[0], progress[1]) not in fatal and _runs(op, call)
        signal.alarm(0)
        return has_run

    for place, name in [*enumerate(bundled.names())][progress[0] :]:
        progress[:] = [place, 0]
        op, example = bundled.op(name), example_of(name)
        if op and example and op.outputs and (call := _recorded_call(op, example.code)):
            lines = [json.dumps(probe) + "\n" for probe in _probes(op, call, runs)]
            with path.open("a") as file:
                file.writelines(lines)


def _recorded_call(op: Op, code: str) -> _Call | None:
    real = getattr(tf.raw_ops, op.name, None)
    # Such an op waits for its partner.
    if real is None or "is_distributed_communication" in op.flags:
        return None
    if any(arg.is_ref for arg in (*op.inputs, *op.outputs)):
        return None
    with mock.patch.object(tf.raw_ops, op.name, wraps=real) as spy:
        run_example(op.name, code)
    return dict(spy.call_args.kwargs) if spy.called else None


def _keyword(op: Op, name: str) -> str:
    facts = bundled.facts(op.name)
    return facts.renamed.get(name, name) if facts else name


def _probes(op: Op, given: _Call, runs: Callable[[Op, _Call], bool]) -> Iterator[dict[str, Any]]:
    if not (call := _with_tensors(op, given)):
        return
    types = [name for name, attr in op.attrs.items() if attr.kind == "type"]
    inputs_typed = [arg.type_attr for arg in op.inputs if arg.type_attr]
    main = "T" if "T" in inputs_typed else next(iter(inputs_typed), "")
    data = next((arg.name for arg in op.inputs if arg.type_attr == main), "")
    retyped = (_retyped(op, call, main, dtype) for dtype in _DTYPES if main)
    # A condition may be of any type, but in a model it is a boolean.
    usual = call if op.name in IFS else next((one for one in retyped if runs(op, one)), call)
    calls = {USUAL: usual}
    for name in types:
        calls |= {setting_case(name, it): _retyped(op, usual, name, it) for it in _DTYPES}
    for name, attr in op.attrs.items():
        values = (False, True) if attr.kind == "bool" else attr.allowed
        for value in values if attr.kind in ("bool", "string") else ():
            calls[setting_case(name, value)] = {**usual, _keyword(op, name): value}
    trials = [(case, one, {data}) for case, one in calls.items() if case == USUAL or runs(op, one)]
    trials += [(fed_case(it.name), usual, {data, it.name}) for it in op.inputs if it.name != data]
    seen = set()
    for case, one, fed in trials:
        with contextlib.suppress(TypeError, ValueError):
            probe = _graph(op, one, fed)
            if probe["graph"] not in seen:
                seen.add(probe["graph"])
                yield {"op": op.name, "case": case, **probe}


def _with_tensors(op: Op, given: _Call) -> _Call | None:
    """Each input as a tensor of the type that the op took it for. None if one is a handle."""
    with tf.Graph().as_default():
        try:
            plain = tf.nest.map_structure(_plain, given)
            made = getattr(tf.raw_ops, op.name)(**plain)
        except (TypeError, ValueError, RuntimeError, tf.errors.OpError):
            return None
    results = tf.nest.flatten(made)
    if not results or any(it.dtype in (tf.resource, tf.variant) for it in results):
        return None
    dtypes, call = (tensor.dtype for tensor in results[0].op.inputs), dict(given)
    for arg in op.inputs:
        key = _keyword(op, arg.name)
        tensors = [
            tf.convert_to_tensor(part, next(dtypes))
            for part in (given[key] if arg.is_list else [given[key]])
        ]
        call[key] = tensors if arg.is_list else tensors[0]
    return call


def _plain(value: Any) -> Any:
    if isinstance(value, tf.Tensor | tf.Variable):
        if tf.is_symbolic_tensor(value) or value.dtype in (tf.resource, tf.variant):
            raise TypeError("a probe can't hold it")
        return tf.constant(value.numpy(), value.dtype)
    return value


def _retyped(op: Op, call: _Call, attr: str, dtype: str) -> _Call:
    keys = [_keyword(op, arg.name) for arg in op.inputs if arg.type_attr == attr]
    if not keys:
        return {**call, _keyword(op, attr): tf.as_dtype(dtype)}

    def cast(tensor: Any) -> Any:
        if tensor.dtype == tf.as_dtype(dtype):
            return tensor
        if tensor.dtype == tf.string:
            tensor = tf.strings.length(tensor)
        return tf.as_string(tensor) if dtype == "string" else tf.cast(tensor, dtype)

    try:
        return {**call, **{key: tf.nest.map_structure(cast, call[key]) for key in keys}}
    except (TypeError, ValueError, tf.errors.OpError):
        return {}


def _runs(op: Op, call: _Call) -> bool:
    try:
        getattr(tf.raw_ops, op.name)(**call)
    except (TypeError, ValueError, RuntimeError, tf.errors.OpError):
        return False
    return True


def _graph(op: Op, call: Mapping[str, Any], fed: set[str]) -> dict[str, Any]:
    feeds = {}

    def placeholder(tensor: Any) -> Any:
        made = tf.compat.v1.placeholder(tensor.dtype, tensor.shape, "input")
        feeds[made.name] = _encoded(tf.make_tensor_proto(tensor.numpy(), tensor.dtype))
        return made

    with tf.Graph().as_default() as graph:
        inputs = {
            key: tf.nest.map_structure(placeholder if arg.name in fed else _plain, call[key])
            for arg in op.inputs
            for key in [_keyword(op, arg.name)]
        }
        results = tf.nest.flatten(getattr(tf.raw_ops, op.name)(**{**call, **inputs}))
        outputs = [tf.identity(tensor, "output").name for tensor in results]
    return {"graph": _encoded(graph.as_graph_def()), "inputs": feeds, "outputs": outputs}


def _encoded(message: Any) -> str:
    return base64.b64encode(message.SerializeToString(deterministic=True)).decode()
