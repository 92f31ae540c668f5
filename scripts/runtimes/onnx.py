"""Runs ``python -m tf2onnx.convert`` in process, and has ONNX Runtime load what it writes.

The command exits with 0 even when it leaves ops unconverted, so only the loading tells.
"""

import logging
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import onnxruntime  # type: ignore[import-not-found]
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import graph_pb2
from tf2onnx import __version__, constants, convert, handler  # type: ignore[import-not-found]

from runtimes import onnx_contexts
from runtimes.trials import Probe

_MAX_ERROR = 300
#: A probe fetches all outputs. Of these ops' outputs, only so many are not just for gradients.
_USED_OUTPUTS = {
    "FusedBatchNorm": 1,
    "FusedBatchNormV2": 1,
    "FusedBatchNormV3": 1,
    "SoftmaxCrossEntropyWithLogits": 1,
    "SparseFillEmptyRows": 3,
    "SparseSoftmaxCrossEntropyWithLogits": 1,
}
#: These ops have a rewriter in place of a handler.
_REWRITTEN = "QuantizeAndDequantizeV"
#: ONNX Runtime's last step in loading a change of case, which fails on a machine with no locales.
_NO_LOCALE = "Failed to construct locale"


def version() -> str:
    return f"tf2onnx {__version__}"


def try_probe(probe: Probe) -> str:
    if probe.op in onnx_contexts.OPS:
        return _by_name(probe.op)
    # A probe with nothing to feed would fold into a constant, and so hide a missing handler.
    if probe.op not in _handled() and not probe.op.startswith(_REWRITTEN):
        return "refused"
    for node in probe.graph_def.node:
        # The examples use few bits, to show the rounding. Models use 8.
        if "num_bits" in node.attr:
            node.attr["num_bits"].i = 8
    outputs = probe.outputs[: _USED_OUTPUTS.get(probe.op)]
    found = _try_graph(probe.graph_def, [*probe.inputs], outputs)
    print("Probe", probe.op, found, flush=True)
    return str(found["standing"])


def try_model(job: Mapping[str, Any]) -> dict[str, Any]:
    path = Path(job["path"])
    if path.is_dir():
        return _try_command("--saved-model", str(path))
    if path.suffix == ".pbtxt":
        graph_def = text_format.Parse(path.read_text(), graph_pb2.GraphDef())
    else:
        graph_def = graph_pb2.GraphDef.FromString(path.read_bytes())
    return _try_graph(graph_def, job["inputs"], job["outputs"])


def more_ops() -> dict[str, str]:
    return {op: _by_name(op) for op in dir(tf.raw_ops) if op[0].isupper()}


def _by_name(op: str) -> str:
    taken = _taken_in_context() if op in onnx_contexts.OPS else _handled()
    return "taken" if op in taken else "refused"


@cache
def _handled() -> frozenset[str]:
    return frozenset(handler.tf_op.create_mapping(constants.PREFERRED_OPSET, []))


@cache
def _taken_in_context() -> frozenset[str]:
    """The ops of small models that convert."""
    found: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        for job, graph_def in onnx_contexts.write_models(Path(folder)):
            result = try_model(job)
            print("Context", job["path"], result, flush=True)
            if result["standing"] == "taken":
                bodies = [graph_def.node, *(it.node_def for it in graph_def.library.function)]
                found.update(node.op for body in bodies for node in body)
    return frozenset(found)


def _try_graph(graph_def: Any, inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, Any]:
    if not inputs:
        # The command insists on one.
        spare = graph_def.node.add(name="spare_input", op="Placeholder")
        spare.attr["dtype"].type = tf.float32.as_datatype_enum
        inputs = [f"{spare.name}:0"]
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        Path(file.name).write_bytes(graph_def.SerializeToString())
        ends = ["--inputs", ",".join(inputs), "--outputs", ",".join(outputs)]
        return _try_command("--graphdef", file.name, *ends)


class _Unsupported(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.ops: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        self.ops.update(re.findall(r": (\w+)\] is not supported", record.getMessage()))


def _try_command(*arguments: str) -> dict[str, Any]:
    unsupported = _Unsupported()
    with (
        tempfile.NamedTemporaryFile(suffix=".onnx") as file,
        mock.patch.object(sys, "argv", ["convert", *arguments, "--output", file.name]),
        mock.patch.object(logging.getLogger("tf2onnx"), "handlers", [unsupported]),
    ):
        try:
            convert.main()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            onnxruntime.InferenceSession(file.name, options, ["CPUExecutionProvider"])
        except Exception as error:
            if _NO_LOCALE not in str(error):
                said = f"{type(error).__name__}: {error}"[:_MAX_ERROR]
                return {"standing": "refused", "ops": sorted(unsupported.ops), "error": said}
    return {"standing": "taken"}
