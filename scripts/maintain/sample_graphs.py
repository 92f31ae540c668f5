"""Graphs made with the installed TensorFlow, to be tried on older releases."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import attr_value_pb2

_FLOAT32 = tf.float32.as_datatype_enum
_NEW_DTYPES = (tf.bfloat16, tf.dtypes.experimental.float8_e5m2, tf.dtypes.experimental.int4)
_PLAIN_VALUES = {
    "string": 's: ""',
    "float": "f: 1",
    "bool": "b: false",
    "shape": "shape { unknown_rank: true }",
    "tensor": "tensor { dtype: DT_FLOAT }",
    "list(shape)": "list { shape { unknown_rank: true } }",
    "list(int)": "list { i: [1, 1, 1, 1] }",
}


def _choices(attr: Any) -> list[Any]:
    """Values to try for an attribute. The first is the default, where there is one."""
    value, allowed = attr_value_pb2.AttrValue, attr.allowed_values.list
    dtypes = sorted(allowed.type, key=lambda number: number != _FLOAT32)
    dtypes = dtypes or [_FLOAT32, *(dtype.as_datatype_enum for dtype in _NEW_DTYPES)]
    found = [attr.default_value] if attr.HasField("default_value") else []
    if attr.type == "type":
        found += [value(type=number) for number in dtypes]
    elif attr.type == "list(type)":
        found += [value(list={"type": [number] * max(attr.minimum, 1)}) for number in dtypes]
    elif attr.type == "string" and allowed.s:
        found += [value(s=text) for text in allowed.s]
    elif attr.type == "int":
        found += [value(i=max(attr.minimum, 1))]
        if attr.has_minimum:
            found.append(value(i=attr.minimum))
    elif attr.type == "bool" and found:
        found.append(value(b=not attr.default_value.b))
    elif not found:
        found.append(text_format.Parse(_PLAIN_VALUES.get(attr.type, "list {}"), value()))
    return [choice for index, choice in enumerate(found) if choice not in found[:index]]


def _dtypes(arg: Any, values: dict[str, Any]) -> list[int]:
    if arg.type_list_attr:
        return list(values[arg.type_list_attr].list.type)
    count: int = values[arg.number_attr].i if arg.number_attr else 1
    return [values[arg.type_attr].type if arg.type_attr else arg.type] * count


def _one_node(op_def: Any, attrs: dict[str, Any]) -> Any:
    """The node, with a source for each input and a consumer for each output."""
    values = {attr.name: attrs.get(attr.name, attr.default_value) for attr in op_def.attr}
    graph_def = tf.compat.v1.GraphDef()
    for arg in op_def.input_arg:
        for dtype in _dtypes(arg, values):
            op = "VariableV2" if arg.is_ref else "Placeholder"
            source = graph_def.node.add(name=f"input{len(graph_def.node)}", op=op)
            source.attr["dtype"].type = dtype
            source.attr["shape"].shape.unknown_rank = True
    inputs = [source.name for source in graph_def.node]
    graph_def.node.add(name="node", op=op_def.name, input=inputs, attr=attrs)
    for port, dtype in enumerate(it for arg in op_def.output_arg for it in _dtypes(arg, values)):
        consumer = graph_def.node.add(name=f"output{port}", op="Identity", input=[f"node:{port}"])
        consumer.attr["T"].type = dtype
    return graph_def


def one_node_graphs(op_def: Any) -> Iterator[tuple[str, Any]]:
    """The op with its defaults left out, with them spelled out, and with each other value."""
    choices = {attr.name: _choices(attr) for attr in op_def.attr}
    optional = {attr.name for attr in op_def.attr if attr.HasField("default_value")}
    spelled = {name: values[0] for name, values in choices.items()}
    stripped = {name: value for name, value in spelled.items() if name not in optional}
    yield "stripped", _one_node(op_def, stripped)
    if optional:
        yield "defaults", _one_node(op_def, spelled)
    for name, values in choices.items():
        for index, value in enumerate(values[1:]):
            yield f"{name}-{index}", _one_node(op_def, {**stripped, name: value})


def _loop(x: Any) -> Any:
    return tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, tf.math.erfinv(y)), (0, x))[1]


_PROGRAMS: dict[str, Callable[[Any], Any]] = {
    "arithmetic": lambda x: x * 2 + 1,
    "matmul": lambda x: x @ x,
    "conv": lambda x: tf.nn.conv2d(x, tf.ones([1, 1, 4, 2]), 1, "SAME"),
    "pool": lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"),
    "padded-pool": lambda x: tf.nn.max_pool2d(x, 2, 2, [[0, 0], [1, 1], [1, 1], [0, 0]]),
    "gelu": tf.nn.gelu,
    "top-k": lambda x: tf.math.top_k(x, 2).values,
    "bfloat16": lambda x: tf.nn.softmax(tf.cast(x, tf.bfloat16)),
    "fft": lambda x: tf.signal.rfft(tf.cast(x, tf.float64)),
    "random": lambda x: x + tf.random.stateless_normal([4], [1, 2]),
    "strings": lambda x: tf.strings.upper(tf.strings.as_string(x)),
    "ragged": lambda x: tf.RaggedTensor.from_row_lengths(x, [1]).to_tensor(),
    "bincount": lambda x: tf.math.bincount(tf.cast(x[0, 0], tf.int32), axis=-1),
    "branch": lambda x: tf.cond(x[0, 0, 0, 0] > 0, lambda: tf.math.xlog1py(x, x), lambda: x),
    "loop": _loop,
    "dataset": lambda x: tf.data.Dataset.from_tensor_slices(x).batch(1).reduce(x, tf.add),
}


def save_programs(folder: Path) -> None:
    """Each small program as a GraphDef, and as a SavedModel with and without a variable."""
    for name, program in _PROGRAMS.items():
        module = tf.Module()
        module.run = tf.function(program, [tf.TensorSpec([1, 4, 4, 4])], autograph=False)
        graph_def = module.run.get_concrete_function().graph.as_graph_def()
        (folder / f"{name}.pb").write_bytes(graph_def.SerializeToString())
        tf.saved_model.save(module, str(folder / f"{name}-model"))
        module.weight = tf.Variable(1.0)
        tf.saved_model.save(module, str(folder / f"{name}-model-with-variable"))
