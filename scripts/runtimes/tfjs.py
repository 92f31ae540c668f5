"""Runs ``tensorflowjs_converter``, with its defaults, in this process."""

import json
import sys
import tempfile
from importlib import import_module, metadata
from pathlib import Path
from typing import Any
from unittest import mock

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from runtimes.trials import Probe

# The converter imports these for other kinds of input. Decision Forests would pin an older
# TensorFlow; without it, no model of forests can be tried.
for _unused in ("jax", "jax.experimental", "tensorflow_hub", "tensorflow_decision_forests"):
    sys.modules[_unused] = mock.MagicMock()
_converter = import_module("tensorflowjs.converters.converter")
_conversion = import_module("tensorflowjs.converters.tf_saved_model_conversion_v2")

_REFUSAL = "Unsupported Ops in the model"


def version() -> str:
    return f"tensorflowjs {metadata.version('tensorflowjs')}"


def try_probe(probe: Probe) -> str:
    """Calls are inlined, and branches lowered, only for a SavedModel, which is slower to try."""
    if probe.graph_def.library.function:
        return _try_function(probe.function())
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        file.write(probe.graph_def.SerializeToString())
        file.flush()
        return str(try_model({"path": file.name, "outputs": probe.outputs})["standing"])


def _try_function(function: Any, *variables: Any) -> str:
    specs = [tf.TensorSpec(it.shape, it.dtype) for it in function.inputs if it.dtype != tf.resource]
    serving = tf.function(lambda *inputs: function(*inputs)).get_concrete_function(*specs)
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(tf.train.Checkpoint(weights=[*variables]), folder, serving)
        return str(try_model({"path": folder})["standing"])


def try_model(job: dict[str, Any]) -> dict[str, Any]:
    path = Path(job["path"])
    with tempfile.TemporaryDirectory() as output:
        try:
            _converter.convert([*_options(path, job), str(path), output])
        except Exception as error:
            message = str(error)
            if message.startswith(_REFUSAL):
                when, ops = message.removeprefix(_REFUSAL).strip().splitlines()
                return {"standing": "refused", "ops": sorted(ops.split(", ")), "error": when}
            return {"standing": "refused", "error": f"{type(error).__name__}: {message[:200]}"}
    return {"standing": "taken"}


def _options(path: Path, job: dict[str, Any]) -> list[str]:
    if path.is_dir():
        return ["--input_format=tf_saved_model"]
    nodes = ",".join(tensor.partition(":")[0] for tensor in job["outputs"])
    return ["--input_format=tf_frozen_model", f"--output_node_names={nodes}"]


def more_ops() -> dict[str, str]:
    """By the converter's own check of names, which comes before it optimizes anything."""
    lists = Path(str(_converter.__file__)).parents[1].glob("op_list/*.json")
    listed = {op["tfOpName"] for file in lists for op in json.loads(file.read_bytes())}
    names = sorted({*listed, *_registered()})
    graph_def = tf.compat.v1.GraphDef(node=[tf.compat.v1.NodeDef(op=name) for name in names])
    refused = _conversion.validate(graph_def, skip_op_check=False, strip_debug_ops=True)
    standings = {name: "refused" if name in refused else "taken" for name in names}
    return standings | _variable_ops()


def _variable_ops() -> dict[str, str]:
    """The converter inlines and freezes a SavedModel before it checks the names."""
    weights = tf.Variable([1.0, 2.0])
    reads = {
        "VarHandleOp": lambda at: weights[at[0]],
        "ReadVariableOp": lambda at: weights[at[0]],
        "StatefulPartitionedCall": tf.function(lambda at: weights[at[0]]),
        "ResourceGather": lambda at: tf.gather(weights, at),
        "ResourceGatherNd": lambda at: tf.gather_nd(weights, at),
    }
    spec = tf.TensorSpec([1], tf.int32)
    traced = {op: tf.function(read).get_concrete_function(spec) for op, read in reads.items()}
    standings = {op: _try_function(function, weights) for op, function in traced.items()}
    return standings | {op: _try_reference_variable(op) for op in ("Variable", "VariableV2")}


def _try_reference_variable(op: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        _save_reference_variable(op, folder)
        return str(try_model({"path": folder})["standing"])


def _save_reference_variable(op: str, folder: str) -> None:
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        weights = getattr(tf.raw_ops, op)(shape=[1], dtype=tf.float32)
        session.run(v1.assign(weights, [2.0]))
        x = v1.placeholder(tf.float32, [1])
        y = x * tf.identity(weights)
        signatures = {"serving_default": v1.saved_model.predict_signature_def({"x": x}, {"y": y})}
        builder = v1.saved_model.Builder(folder)
        saver = v1.train.Saver({"weights": weights})
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, saver=saver)
        builder.save()


def _registered() -> list[str]:
    return [name for name in dir(tf.raw_ops) if op_def_registry.get(name)]
