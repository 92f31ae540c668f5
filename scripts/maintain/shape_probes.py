"""Asks TensorFlow's shape function and kernel about one made-up node.

Nodes are made through the C interface, as Python's takes many times as long.
"""

from contextlib import ExitStack
from functools import cache
from itertools import count
from math import prod
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import tensorflow as tf
from oracle.old_graphs import make_old_enough
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.eager import context, execute

from sphinxext.tfops.registry.model import Arg, Attr, Op

Sizes: TypeAlias = tuple[int | None, ...] | None
INTEGERS = ("int32", "int64")
_COMMON_TYPES = ("float32", *INTEGERS, "complex64", "string", "bool", "uint8", "quint8", "qint32")


class Given(NamedTuple):
    """An input tensor."""

    dims: Sizes = None
    #: The elements, which make it a constant.
    value: tuple[int, ...] | None = None
    #: It is a handle to a variable, and `dims` is the variable's shape.
    is_held: bool = False


class Probe(NamedTuple):
    op: Op
    attrs: dict[str, Any]
    #: The tensors of each argument.
    inputs: list[list[Given]]


def dtypes_of(arg: Arg, attrs: dict[str, Any]) -> list[str]:
    """The type of each tensor of an argument."""
    if arg.type_list_attr:
        return list(attrs[arg.type_list_attr])
    dtype = attrs[arg.type_attr] if arg.type_attr else str(arg.dtype)
    return [dtype] * int(attrs[arg.number_attr] if arg.number_attr else 1)


def make_attrs(op: Op, random: Random | None, length: int) -> dict[str, Any]:
    """Random values, or else the plainest. Most lists of tensors have `length`."""
    is_uneven = random is not None and random.random() < 0.4
    counts = {arg.number_attr for arg in (*op.inputs, *op.outputs)}
    attrs: dict[str, Any] = {}
    for name, attr in op.attrs.items():
        length = random.randint(1, 3) if random and is_uneven else length
        if name in counts:
            attrs[name] = max(length, attr.minimum or 0)
        elif attr.kind.startswith("list("):
            is_free = attr.kind not in ("list(type)", "list(shape)")
            if is_free and attr.default is not None and not (random and random.random() < 0.5):
                continue
            size = random.randint(0, 5) if random and is_free else length
            item = Attr(name, attr.kind[5:-1], allowed=attr.allowed)
            attrs[name] = [_value(item, random) for _ in range(max(size, attr.minimum or 0))]
        elif attr.default is None or attr.kind == "type" or (random and random.random() < 0.5):
            attrs[name] = _value(attr, random)
    return attrs


def _value(attr: Attr, random: Random | None) -> Any:
    choices: list[Any] = [*attr.allowed]
    if attr.kind == "type":
        allowed = [*map(str, attr.allowed)]
        choices = [it for it in _COMMON_TYPES if it in allowed or not allowed] or allowed
        choices = [str(attr.default), *choices] if attr.default else choices
        choices = choices if random and random.random() < 0.5 else choices[:1]
    elif attr.kind == "int":
        choices = [it for it in (1, 2, 3, 4, 0, -1) if attr.minimum is None or it >= attr.minimum]
        choices = choices or [attr.minimum]
    elif attr.kind == "string" and not choices:
        # Nonsense shows up a shape function that parses the text.
        plain = [attr.default or b"", b"?"]
        choices = [b"NHWC", b"NCHW"] if attr.name.endswith("format") else plain
    choices = choices or _CHOICES[attr.kind]
    return random.choice(choices) if random else choices[0]


_CHOICES: dict[str, list[Any]] = {
    "bool": [False, True],
    "float": [1.0, 0.5, 2.0],
    "shape": [None, (), (2,), (3, None), (2, 1, 4)],
    "func": ["f"],
    "tensor": [0, (1, 2)],
}
_FIELDS = {"int": "i", "float": "f", "bool": "b", "string": "s"}


@cache
def serialized(kind: str, value: Any) -> bytes:
    is_list = kind.startswith("list(")
    kind = kind[5:-1] if is_list else kind
    convert = {
        "type": lambda name: tf.as_dtype(name).as_datatype_enum,
        "shape": lambda dims: tf.TensorShape(dims).as_proto(),
        "func": lambda name: {"name": name},
        "tensor": tf.make_tensor_proto,
    }.get(kind, lambda plain: plain)
    field = _FIELDS.get(kind, kind)
    fields = {"list": {field: [*map(convert, value)]}} if is_list else {field: convert(value)}
    return bytes(tf.compat.v1.AttrValue(**fields).SerializeToString())


class Prober:
    def __init__(self, op: Op) -> None:
        self._owner = tf.Graph()
        self._placeholder = make_old_enough(self._owner, op)
        self._open = ExitStack()
        self._graph = self._open.enter_context(self._owner._c_graph.get())
        self._numbers = count()
        self._sources: dict[tuple[Given, str, bool], Any] = {}

    def _add(self, op: str, attrs: dict[str, bytes], inputs: list[Any]) -> Any:
        node = c_api.TF_NewOperation(self._graph, op, f"n{next(self._numbers)}")
        for given in inputs:
            (c_api.TF_AddInputList if isinstance(given, list) else c_api.TF_AddInput)(node, given)
        for name, value in attrs.items():
            c_api.TF_SetAttrValueProto(node, name, value)
        return c_api.TF_FinishOperation(node)

    def _source(self, given: Given, dtype: str, is_ref: bool) -> Any:
        key = given, dtype, is_ref
        if key not in self._sources:
            op = "VarHandleOp" if given.is_held else "VariableV2" if is_ref else self._placeholder
            attrs = {"dtype": serialized("type", dtype)}
            if given.value is None:
                attrs["shape"] = serialized("shape", given.dims)
            else:
                op, proto = "Const", tf.compat.v1.AttrValue()
                proto.tensor.dtype = tf.as_dtype(dtype).as_datatype_enum
                proto.tensor.tensor_shape.CopyFrom(tf.TensorShape(given.dims).as_proto())
                proto.tensor.tensor_content = np.array(given.value, dtype).tobytes()
                attrs["value"] = proto.SerializeToString()
            self._sources[key] = _output(self._add(op, attrs, []), 0)
        return self._sources[key]

    def infer(self, probe: Probe) -> list[Sizes] | None:
        """The shapes of the outputs, or None if TensorFlow refuses the node."""
        op, attrs, inputs = probe
        held_type = attrs.get("T", attrs.get("dtype", "float32"))
        sources = []
        for arg, tensors in zip(op.inputs, inputs, strict=True):
            made = [
                self._source(given, held_type if given.is_held else dtype, arg.is_ref)
                for given, dtype in zip(tensors, dtypes_of(arg, attrs), strict=True)
            ]
            sources.append(made if arg.is_list else made[0])
        protos = {
            name: serialized(op.attrs[name].kind, tuple(it) if isinstance(it, list) else it)
            for name, it in attrs.items()
        }
        try:
            node = self._add(op.name, protos, sources)
        except tf.errors.OpError:
            return None
        shapes = [it._shape for it in tf.Operation._from_c_op(node, self._owner).outputs]
        return [
            None if is_unknown else tuple(None if size == -1 else size for size in dims)
            for dims, is_unknown in shapes
        ]


def _output(node: Any, port: int) -> Any:
    output = c_api.TF_Output()
    output.oper, output.index = node, port
    return output


def run(probe: Probe) -> list[Sizes] | None:
    """The shapes that the kernel gives for inputs of known shapes, or None if it fails."""
    op, attrs, inputs = probe
    flat: list[Any] = []
    for name, value in attrs.items():
        if op.attrs[name].kind == "type":
            value = tf.as_dtype(value).as_datatype_enum
        elif op.attrs[name].kind == "list(type)":
            value = [tf.as_dtype(it).as_datatype_enum for it in value]
        flat += [name, value]
    tensors = [
        _tensor(given, dtype)
        for arg, givens in zip(op.inputs, inputs, strict=True)
        for given, dtype in zip(givens, dtypes_of(arg, attrs), strict=True)
    ]
    outputs = sum(len(dtypes_of(arg, attrs)) for arg in op.outputs)
    try:
        made = execute.execute(op.name.encode(), outputs, tensors, tuple(flat), context.context())
    except (tf.errors.OpError, ValueError, TypeError):
        return None
    return [tuple(tensor.shape) for tensor in made]


def _tensor(given: Given, name: str) -> Any:
    dims, dtype = [size or 0 for size in given.dims or ()], tf.as_dtype(name)
    elements: Any = given.value or [b"1" if name == "string" else 1] * prod(dims)
    if dtype.is_floating or dtype.is_complex:
        # MatrixSquareRoot never ends on a matrix of ones.
        elements = np.random.default_rng(0).uniform(0.1, 1, dims)
    return tf.constant(np.array(elements, dtype.as_numpy_dtype).reshape(dims), dtype)
