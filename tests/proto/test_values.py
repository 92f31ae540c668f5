"""Tensors and slices, against TensorFlow's runtime."""

import numpy as np
import pytest
from analysed import view_of
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.views.explain import input_meaning, node_meaning
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.tensors import (
    HEAD_ELEMENTS,
    HEAD_STRINGS,
    element_bytes,
    tensor_from_proto,
)
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.render.values import value_text

seeded = settings(derandomize=True, deadline=None, max_examples=150)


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


@seeded
@given(st.floats(width=32, allow_nan=False))
def test_a_float_is_shown_so_that_it_reads_back(number):
    assert np.float32(value_text(number)) == np.float32(number)


def last_entry(tf, build):
    with tf.Graph().as_default() as graph:
        build(tf.compat.v1.placeholder("int32", [4, 5, 6], "x"))
    return view_of(graph.as_graph_def(), view="nodes").main.entries[-1]


vectors = st.lists(st.integers(-3, 3), min_size=3, max_size=3)
masks = st.integers(0, 7)


@seeded
@given(vectors, vectors, vectors, masks, masks, st.sampled_from([0, 1, 2, 4]), masks, masks)
def test_a_slice_in_words_takes_what_tensorflow_takes(
    tf, begin, end, steps, first, last, ellipsis, new, shrink
):
    # TensorFlow refuses a step of 0, and any step but 1 on an axis that it drops.
    steps = [1 if shrink >> axis & 1 else step or 1 for axis, step in enumerate(steps)]
    x = np.arange(120, dtype="int32").reshape(4, 5, 6)

    def take(tensor):
        return tf.strided_slice(tensor, begin, end, steps, first, last, ellipsis, new, shrink)

    expression = node_meaning(last_entry(tf, take), ()).split("`")[1]
    expected = take(tf.constant(x)).numpy()
    np.testing.assert_array_equal(
        eval(expression, {"x": x, "newaxis": None}), expected, strict=True
    )


def test_a_computed_bound_is_named(tf):
    entry = last_entry(tf, lambda x: x[:, 1 : x[0, 0, 0], tf.newaxis])
    assert "`x[:, 1:end[1], newaxis]`" in node_meaning(entry, ())


@pytest.mark.parametrize(
    ("op", "arg", "value", "expected"),
    [
        ("Transpose", "perm", [2, 0, 1], "in the order 2, 0, 1"),
        ("Pad", "paddings", [[0, 0], [1, 2], [0, 0]], "Axis 1 gets 1 before and 2 after."),
        ("Reshape", "shape", [2, -1], "Axis 1 takes whatever size is left."),
        ("ExpandDims", "axis", -1, "The last axis."),
    ],
)
def test_small_constant_inputs_are_explained(tf, op, arg, value, expected):
    names = {"Transpose": "x", "Reshape": "tensor"}
    entry = last_entry(
        tf, lambda x: getattr(tf.raw_ops, op)(**{names.get(op, "input"): x, arg: value})
    )
    assert expected in input_meaning(entry, entry.wired.op.inputs[1].name, ())


def test_space_to_batch_pads_the_axes_after_the_batch(tf):
    paddings = [[1, 2]]
    assert tf.space_to_batch(tf.zeros([4, 5, 6]), [1], paddings).shape == [4, 8, 6]
    entry = last_entry(tf, lambda x: tf.space_to_batch(x, [1], paddings))
    meaning = input_meaning(entry, "paddings", ())
    assert meaning == "Axis 1 gets 1 before and 2 after."


def test_an_input_that_is_only_named_like_an_axis_is_not_explained(tf):
    entry = last_entry(tf, lambda x: tf.raw_ops.SobolSample(dim=2, num_results=3, skip=0))
    assert input_meaning(entry, "dim", ()) == ""


def test_a_long_string_claims_no_end_and_no_size():
    assert value_text(b"a" * 120 + b"b" * 900) == f'"{"a" * 120}…"'
    assert value_text(bytes(1024)) == "<over 512 bytes>"


def test_a_long_run_in_the_wrong_field_hides_no_value(tmp_path):
    tensor = f"dtype: DT_INT32 {'float_val: 1 ' * 70} int_val: 2"
    (tmp_path / "g").write_text(f'node {{ attr {{ key: "v" value {{ tensor {{ {tensor} }} }} }} }}')
    assert read_graph(tmp_path / "g").nodes[0].attrs["v"].head == (2,)
