"""Runs an author's code, and writes what it read and the graph that it left.

The result is one line of JSON, then a MetaGraphDef.
"""

import json
import sys
import traceback
from pathlib import Path
from typing import Any

import tensorflow as tf


def concrete_function(target: Any) -> Any:
    if isinstance(target, tf.types.experimental.ConcreteFunction):
        return target
    if hasattr(target, "get_concrete_function"):
        if target.input_signature is None and target.function_type.parameters:
            raise TypeError("the tf.function in `graph` needs an input_signature")
        return target.get_concrete_function()
    if not hasattr(target, "layers"):
        raise TypeError(
            f"`graph` is of type {type(target).__name__}; it must be a tf.Graph, a concrete "
            "function, a tf.function with an input_signature, or a Keras model"
        )
    if not getattr(target, "inputs", None):
        raise TypeError("the Keras model in `graph` has no known inputs; start it with keras.Input")
    specs = tf.nest.map_structure(
        lambda tensor: tf.TensorSpec(tensor.shape, tensor.dtype, tensor.name),
        target.inputs[0] if len(target.inputs) == 1 else target.input,
    )
    return tf.function(lambda inputs: target(inputs, training=False)).get_concrete_function(specs)


def output_keys(function: Any) -> list[str]:
    results = function.structured_outputs
    keys = []
    for key in sorted(results) if isinstance(results, dict) else ():
        # One value can be several tensors, or none.
        parts = tf.nest.flatten(results[key], expand_composites=True)
        count = sum(part is not None for part in parts)
        keys += [f"{key}_{index}" if index else str(key) for index in range(count)]
    count = len(function.graph.outputs)
    return keys if len(set(keys)) == count else [f"output_{index}" for index in range(count)]


def describe_function(function: Any, meta_graph: Any) -> None:
    graph = function.graph
    meta_graph.graph_def.CopyFrom(graph.as_graph_def(add_shapes=True))
    nodes = {node.name: node for node in meta_graph.graph_def.node}
    variables = {id(variable.handle): variable for variable in graph.variables}
    captured = set()
    for outer, inner in graph.captures:
        captured.add(inner.name)
        node = nodes[inner.op.name]
        # A traced function takes what it captured through placeholders, which say nothing.
        if (variable := variables.get(id(outer))) is not None:
            node.op = "VarHandleOp"
            node.attr["dtype"].type = variable.dtype.as_datatype_enum
            node.attr["shape"].shape.CopyFrom(variable.shape.as_proto())
            node.attr["shared_name"].s = variable.name.removesuffix(":0").encode()
        elif node.op == "Placeholder" and inner.dtype not in (tf.resource, tf.variant):
            node.op = "Const"
            del node.attr["shape"]
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(outer))

    signature = meta_graph.signature_def["serving_default"]
    inputs = {tensor.op.name: tensor for tensor in graph.inputs if tensor.name not in captured}
    outputs = dict(zip(output_keys(function), graph.outputs, strict=True))
    for infos, tensors in ((signature.inputs, inputs), (signature.outputs, outputs)):
        for key, tensor in tensors.items():
            infos[key].name = tensor.name
            infos[key].dtype = tensor.dtype.as_datatype_enum
            infos[key].tensor_shape.CopyFrom(tensor.shape.as_proto())


def describe(target: Any) -> Any:
    meta_graph = tf.compat.v1.MetaGraphDef()
    meta_graph.meta_info_def.tensorflow_version = tf.__version__
    if isinstance(target, tf.Graph):
        meta_graph.graph_def.CopyFrom(target.as_graph_def(add_shapes=True))
    else:
        describe_function(concrete_function(target), meta_graph)
    return meta_graph


def main(result: Path, request_file: Path) -> None:
    request = json.loads(request_file.read_bytes())
    code = request["code"]
    sys.path[:] = request["path"]
    sys.dont_write_bytecode = True
    # Only now: conf.py may be what puts this package on the path.
    from sphinxext.tfops.jobs.watch import Watch

    sys.path.insert(0, str(Path.cwd()))
    # AutoGraph converts `if` and `for` only in functions whose source it can read from a file.
    source = request_file.with_name("tf_graph.py")
    source.write_text(code, encoding="utf-8")
    module = sys.modules["tf_graph"] = type(sys)("tf_graph")
    module.__file__ = str(source)
    # Code that parses its command line must not meet this script's.
    sys.argv[:] = [source.name]
    watch = Watch(module.__name__, source.parent)
    watch.start()
    try:
        exec(compile(code, source, "exec"), vars(module))
        if not hasattr(module, "graph"):
            raise NameError("the code must leave its result in a variable named `graph`")
        meta_graph = describe(module.graph)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(source)]
        message = " ".join(str(error).replace(str(source), source.name).split())
        where = f"line {lines[-1]} of the code: " if lines else ""
        sys.exit(f"{where}{type(error).__name__}: {message}")
    inputs = json.dumps(watch.inputs()).encode()
    result.write_bytes(inputs + b"\n" + meta_graph.SerializeToString())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
