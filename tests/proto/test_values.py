"""The values of tensors, against TensorFlow's runtime."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.tensors import (
    HEAD_ELEMENTS,
    HEAD_STRINGS,
    element_bytes,
    tensor_from_proto,
)
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.render.values import value_text


def runtime_values(tf, proto):
    dtype = tf.as_dtype(proto.dtype)
    tensor = tf.raw_ops.ParseTensor(serialized=proto.SerializeToString(), out_type=dtype)
    return tensor.numpy().ravel()


@pytest.mark.parametrize(
    "fields",
    [
        "dtype: DT_FLOAT float_val: [1.5, 2]",
        "dtype: DT_FLOAT float_val: [1, 2, 3, 4, 5, 6]",
        "dtype: DT_FLOAT int_val: 7",
        "dtype: DT_DOUBLE double_val: 0.1",
        "dtype: DT_HALF half_val: [15360, 49152]",
        "dtype: DT_BFLOAT16 half_val: [16256, 49152]",
        "dtype: DT_COMPLEX64 scomplex_val: [1, 2, 3, -4]",
        "dtype: DT_COMPLEX128",
        "dtype: DT_INT8 int_val: [200, -129]",
        "dtype: DT_UINT16 int_val: -1",
        "dtype: DT_INT64 int64_val: -9007199254740993",
        "dtype: DT_UINT64 uint64_val: 18446744073709551615",
        "dtype: DT_UINT32 uint32_val: [4294967295, 1]",
        "dtype: DT_BOOL bool_val: [true, false]",
        "dtype: DT_STRING string_val: ['a', 'bc']",
        "dtype: DT_STRING",
        r"dtype: DT_STRING tensor_content: '\001\000\002\001abcd'",
        r"dtype: DT_INT16 int_val: 9 tensor_content: '\001\000\377\377\000\001\002\000'",
        r"dtype: DT_FLOAT8_E5M2 float8_val: '\074\300\001\173'",
    ],
)
def test_each_encoding_reads_as_the_runtime_reads_it(tf, fields):
    proto = parse_text(f"{fields} tensor_shape {{ dim {{ size: 4 }} }}", "TensorProto")
    assert list(tensor_from_proto(proto).head) == runtime_values(tf, proto).tolist()


@pytest.mark.parametrize(
    "name",
    [
        *("float8_e5m2", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz"),
        *("float8_e5m2fnuz", "float4_e2m1fn", "int4", "uint4", "int2", "uint2", "float16"),
        *("bfloat16", "complex64", "complex128", "float64", "int64", "uint8", "bool"),
    ],
)
def test_raw_content_of_every_width(tf, name):
    dtype = tf.as_dtype(name)
    patterns = {"float4_e2m1fn": 16, "bool": 2}.get(name, 256)
    for first in range(0, patterns, 8):
        content = bytes((first + n) % patterns for n in range(8 * element_bytes(name)))
        proto = new_message("TensorProto")
        proto.dtype, proto.tensor_content = dtype.as_datatype_enum, content
        proto.tensor_shape.dim.add(size=8)
        expected = np.frombuffer(content, dtype.as_numpy_dtype).tolist()
        np.testing.assert_array_equal(tensor_from_proto(proto).head, expected)


@pytest.mark.parametrize("as_text", [False, True])
def test_large_tensors_keep_their_start_and_their_size(tf, tmp_path, as_text):
    graph_def = tf.compat.v1.GraphDef()
    values = {"float_val": 0.5, "int64_val": -(2**40), "string_val": b"word", "tensor_content": 2.5}
    for (field, value), dtype in zip(values.items(), (1, 9, 7, 1), strict=True):
        tensor = graph_def.node.add(name=field, op="Const").attr["value"].tensor
        tensor.dtype = dtype
        tensor.tensor_shape.dim.add(size=50_000)
        if field == "tensor_content":
            tensor.tensor_content = np.full(50_000, value, "f4").tobytes()
        else:
            getattr(tensor, field).extend([value] * 50_000)
    path = tmp_path / "graph"
    path.write_bytes(str(graph_def).encode() if as_text else graph_def.SerializeToString())
    tensors = {node.name: node.attrs["value"] for node in read_graph(path).nodes}
    assert {name: one.head for name, one in tensors.items()} == {
        name: (value,) * (HEAD_STRINGS if isinstance(value, bytes) else HEAD_ELEMENTS)
        for name, value in values.items()
    }
    assert tensors["tensor_content"].content_bytes == 200_000


def test_a_huge_line_of_text_weights_keeps_its_start(tf, tmp_path):
    weights = np.random.default_rng(0).random(500_000, "f4")
    graph_def = tf.compat.v1.GraphDef()
    for name in "ab":
        graph_def.node.add(name=name, op="Const").attr["value"].tensor.CopyFrom(
            tf.make_tensor_proto(weights)
        )
    for text in (
        str(graph_def),
        str(graph_def).replace("\n", "\r\n"),
        " ".join(str(graph_def).split("\n")),
    ):
        (tmp_path / "g").write_bytes(text.encode())
        heads = [node.attrs["value"].head for node in read_graph(tmp_path / "g").nodes]
        assert heads == [tuple(weights[:HEAD_ELEMENTS].tolist())] * 2


@settings(max_examples=150)
@given(st.floats(width=32, allow_nan=False))
def test_a_float_is_shown_so_that_it_reads_back(number):
    assert np.float32(value_text(number)) == np.float32(number)


def test_a_long_string_claims_no_end_and_no_size():
    assert value_text(b"a" * 120 + b"b" * 900) == f'"{"a" * 120}…"'
    assert value_text(bytes(1024)) == "<over 512 bytes>"


def test_a_long_run_in_the_wrong_field_hides_no_value(tmp_path):
    tensor = f"dtype: DT_INT32 {'float_val: 1 ' * 70} int_val: 2"
    (tmp_path / "g").write_text(f'node {{ attr {{ key: "v" value {{ tensor {{ {tensor} }} }} }} }}')
    assert read_graph(tmp_path / "g").nodes[0].attrs["v"].head == (2,)
