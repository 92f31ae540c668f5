"""Each verdict on XLA is checked against XLA itself."""

import pytest

pytest.importorskip("tensorflow")

import tensorflow as tf
from analysed import in_style, view_of

from sphinxext.tfops.graph.compat.runtimes import Obstacle, verdict_on
from sphinxext.tfops.registry.runtimes import Standing


def verdict(build, dtype=tf.float32, style="functions"):
    graph_def = in_style(style, build, ((None, 3), dtype))
    found = verdict_on(view_of(graph_def, outputs=("y",)), "xla")
    # A failure would print each node with all that it is wired to.
    return found._replace(obstacles=[Obstacle(*one[:3], ()) for one in found.obstacles])


def compiled(build, dtype=tf.float32):
    value = tf.fill((4, 3), "a") if dtype == tf.string else tf.ones((4, 3), dtype)
    traced = tf.function(build, [tf.TensorSpec((None, 3), dtype)], autograph=False)
    return tf.function(lambda x: traced(x), jit_compile=True, autograph=False)(value)


def loop(step, start, shape=None, **options):
    invariants = shape and (tf.TensorShape(()), tf.TensorShape(shape))
    body = lambda i, value: (i + 1, step(i, value))  # noqa: E731
    return tf.while_loop(lambda i, _: i < 3, body, (0, start), invariants, **options)[1]


def first(x):
    return tf.cast(x[0, 0], tf.int32)


def digits(x):
    return tf.cast(tf.strings.length(tf.as_string(x)), tf.float32)


def asserted(x, data):
    with tf.control_dependencies([tf.Assert(x[0, 0] > 0, data)]):
        return x + 1


def gradient_of_loop(x, **options):
    return tf.gradients(loop(lambda _, value: value * value, x, **options), x)[0]


TAKEN = {
    "an assertion": lambda x: asserted(x, ["not positive", x]),
    "strings made from a shape": lambda x: x + digits(tf.shape(x)[0]),
    "a size from an input": lambda x: tf.range(first(x)),
    "a size from a product's shape": lambda x: tf.range(tf.shape(x @ tf.ones((3, 2)))[0]),
    "a row for each turn": lambda x: loop(lambda i, total: total + x[i], x),
    "a sliding window": lambda x: loop(lambda _, rows: tf.concat([rows[1:], x[:1]], 0), x),
    "a mapped function": lambda x: tf.map_fn(tf.sin, x),
    "the gradient of a bounded loop": lambda x: gradient_of_loop(x, maximum_iterations=3),
    "branches of different sizes": lambda x: tf.cond(x[0, 0] > 0, lambda: x, lambda: x[:2]),
}
REFUSED = {
    "no kernel": (digits, "AsString", ""),
    "what an assertion prints": (lambda x: asserted(x, [tf.as_string(x)]), "AsString", ""),
    "a branch that never runs": (
        lambda x: tf.cond(tf.constant(True), lambda: x, lambda: digits(x)),
        "AsString",
        "",
    ),
    "a string for an output": (lambda x: tf.constant("a"), "Const", "output of type `string`"),
    "a size from a product": (lambda x: tf.range(first(x @ tf.ones((3, 2)))), "Range", "`limit`"),
    "a random size": (lambda x: tf.ones([tf.random.uniform((), 1, 4, tf.int32)]), "Fill", "`dims`"),
    "a size for each turn": (
        lambda x: loop(lambda i, total: total + tf.reduce_sum(tf.ones([i])), x),
        "Fill",
        "`dims`",
    ),
    "a growing tensor": (
        lambda x: loop(lambda _, rows: tf.concat([rows, x], 0), x, (None, 3)),
        "StatelessWhile",
        "grows",
    ),
    "the gradient of an unbounded loop": (gradient_of_loop, "EmptyTensorList", "no fixed limit"),
    "branches of different ranks": (
        lambda x: tf.cond(x[0, 0] > 0, lambda: x, lambda: x[0]),
        "StatelessIf",
        "ranks",
    ),
    "a branch that gives a string": (
        lambda x: asserted(x, [tf.cond(x[0, 0] > 0, lambda: "a", lambda: "b")]),
        "StatelessIf",
        "`Tout=string`",
    ),
}


@pytest.mark.parametrize("case", TAKEN)
def test_what_xla_compiles_has_no_obstacle(case):
    compiled(TAKEN[case])
    assert verdict(TAKEN[case]).obstacles == []


@pytest.mark.parametrize("case", REFUSED)
def test_what_xla_refuses_is_named(case):
    build, op, reason = REFUSED[case]
    with pytest.raises(tf.errors.OpError):
        compiled(build)
    found = {one.op: one for one in verdict(build).obstacles}
    assert found[op].standing is Standing.REFUSED
    assert reason in found[op].reason


def test_a_string_input_is_refused_though_only_its_shape_is_read():
    with pytest.raises(tf.errors.OpError):
        compiled(tf.shape, tf.string)
    [obstacle] = verdict(tf.shape, tf.string).obstacles
    assert (obstacle.op, obstacle.reason) == ("Placeholder", "as an input of type `string`")


def test_a_list_that_may_grow_is_in_doubt():
    def build(x):
        rows = tf.TensorArray(tf.float32, 1, dynamic_size=True)
        return loop(lambda i, rows: rows.write(i, x), rows).stack()

    assert len(compiled(build)) == 1, "three items were written"
    assert verdict(build).blockers == []
    assert verdict(build).ops(Standing.UNKNOWN) == ["TensorListSetItem"]


@pytest.mark.parametrize("style", ["lowered", "frames"])
def test_the_loops_of_tensorflow_1_are_refused(style):
    def build(x):
        return loop(lambda _, value: value * 2, x)

    graph_def = in_style(style, build, [4, 3])
    whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    with pytest.raises(tf.errors.OpError, match="Enter"):
        compiled(whole.prune("x0:0", "y:0"))
    assert "Enter" in verdict(build, style=style).blockers
