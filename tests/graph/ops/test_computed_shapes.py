"""The rules together, on the arithmetic that TensorFlow's own functions do on shapes."""

import pytest

pytest.importorskip("tensorflow")
import tensorflow as tf
from shape_trials import applied

from sphinxext.tfops.graph.ops.helpers.arithmetic import computed, converted
from sphinxext.tfops.graph.shapes.sizes import Unknown


def followed(compute, dims):
    """The result's shape for an input whose first size is unknown, with that size as "b"."""
    with tf.Graph().as_default() as graph:
        source = tf.compat.v1.placeholder(tf.float32, [None] * len(dims))
        result = compute(source)
    batch = Unknown()
    facts = {source.name: applied(source.op, [])[0]._replace(dims=(batch, *dims[1:]))}
    for operation in graph.get_operations()[1:]:
        outputs = applied(operation, [facts[it.name] for it in operation.inputs])
        facts.update(zip([it.name for it in operation.outputs], outputs, strict=True))
    return ["b" if size == batch else size for size in facts[result.name].dims]


def attention(x):
    heads = tf.transpose(tf.reshape(x, [tf.shape(x)[0], -1, 4, 3]), [0, 2, 1, 3])
    mixed = tf.matmul(tf.matmul(heads, heads, transpose_b=True), heads)
    return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, tf.shape(x)[1], 12])


def dilated(x):
    paddings, crops = tf.required_space_to_batch_paddings(tf.shape(x)[1:3], [2, 2])
    return tf.batch_to_space(tf.space_to_batch(x, [2, 2], paddings), [2, 2], crops)


def scaled(x):
    size = tf.cast(tf.math.ceil(tf.cast(tf.shape(x)[1:3], tf.float32) * 1.5), tf.int32)
    return tf.zeros(tf.concat([tf.shape(x)[:1], size], 0))


def windows(x):
    return tf.signal.frame(x, 8, 3, pad_end=True)


COMPUTATIONS = {
    "flatten": (lambda x: tf.reshape(x, [tf.shape(x)[0], -1]), (2, 3, 4)),
    "product": (lambda x: tf.reshape(x, [-1, tf.reduce_prod(tf.shape(x)[1:])]), (2, 3, 4)),
    "tensordot": (lambda x: tf.tensordot(x, tf.ones([4, 6]), [[2], [0]]), (2, 3, 4)),
    "mean's gradient": (lambda x: tf.gradients(tf.reduce_mean(x, [1, -1]), x)[0], (2, 3, 4, 5)),
    "concat's gradient": (lambda x: tf.gradients(tf.concat([x, x], -1), x)[0], (2, 3)),
    "lookup": (lambda x: tf.nn.embedding_lookup(tf.ones([9, 4]), tf.cast(x, tf.int32)), (2, 3)),
    "mask": (lambda x: tf.tile(tf.range(tf.shape(x)[1])[None], [tf.shape(x)[0], 1]), (2, 3)),
    "frames": (lambda x: tf.signal.frame(x, 8, 4), (2, 50)),
    "padded frames": (windows, (2, 50)),
    "attention": (attention, (2, 5, 12)),
    "dilation": (dilated, (2, 7, 9, 3)),
    "scaling": (scaled, (2, 7, 10)),
}


@pytest.mark.parametrize("name", COMPUTATIONS)
def test_every_size_is_that_of_a_run_and_the_batch_survives(name):
    compute, dims = COMPUTATIONS[name]
    real = tf.function(compute, autograph=False)(tf.ones(dims)).shape
    assert followed(compute, dims) == ["b", *real[1:]]


SIZE = Unknown()


@pytest.mark.parametrize(
    ("op", "operands", "result"),
    [
        ("Sub", (SIZE, 1), None),
        ("Sub", (SIZE, SIZE), 0),
        ("Mul", (SIZE, -1), None),
        ("Mul", (SIZE, 1 << 31), None),
        ("Mul", (1 << 16, 3 << 15), -(1 << 31)),
        ("FloorDiv", (SIZE * 6, 3), SIZE * 2),
        ("FloorDiv", (7, 0), None),
        ("Div", (-7, 2), -3),
        ("FloorMod", (SIZE * 6, 3), 0),
        ("Maximum", (SIZE, 0), SIZE),
        ("Minimum", (SIZE, -2), -2),
        ("GreaterEqual", (SIZE, 0), True),
        ("Greater", (SIZE, 0), None),
        ("Equal", (SIZE, -1), False),
        ("LogicalAnd", (None, False), False),
        ("Pow", (3, 1 << 30), 1),
    ],
)
def test_arithmetic_on_one_element(op, operands, result):
    assert computed(op, "bool" if "Logical" in op else "int32", *operands) == result


def test_floats_are_rounded_as_float32():
    product = computed("Mul", "float32", converted(0.29, "float32"), 100.0)
    assert converted(product, "int32") == int(tf.constant(0.29) * 100) != int(0.29 * 100)
