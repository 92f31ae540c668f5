"""Multiply-adds for one example, against formulas and TensorFlow's profiler."""

import pytest

pytest.importorskip("tensorflow")
import keras
import tensorflow as tf
from analysed import function, in_style, node, placeholder, view_of, weights
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from sphinxext.tfops.values import rounded_count

STYLES = ("functions", "lowered", "frames")
every_style = pytest.mark.parametrize("style", STYLES)


def cost_of(style, build, *specs, **given):
    return view_of(in_style(style, build, *specs), outputs=["y"], **given).cost


def dense(x, units=None):
    return x @ tf.ones([x.shape[-1], units or x.shape[-1]])


def frozen(model, batch=None, **options):
    spec = tf.TensorSpec([batch, *model.input_shape[1:]])
    concrete = tf.function(model, autograph=False).get_concrete_function(spec)
    return convert_variables_to_constants_v2(concrete, **options).graph


def repeated(step, x, start=0, holds=lambda i: i < 5, following=lambda i: i + 1, **options):
    return tf.while_loop(
        lambda i, x: holds(i), lambda i, x: (following(i), step(x)), (start, x), **options
    )[1]


@pytest.mark.parametrize(("name", "expected"), [("MobileNet", "569 M"), ("ResNet50", "3.86 G")])
def test_the_figures_of_the_papers(name, expected, tmp_path):
    model = getattr(keras.applications, name)(weights=None)
    model.export(tmp_path, verbose=False)
    totals = {view_of(one).cost.total for one in (tmp_path, frozen(model).as_graph_def())}
    assert [*map(rounded_count, totals)] == [expected]


def test_half_of_what_the_profiler_counts_in_products():
    layers = keras.layers
    stack = [
        layers.Conv2D(4, 3, 2),
        layers.SeparableConv2D(6, 3),
        layers.Flatten(),
        layers.Dense(5),
    ]
    graph = frozen(keras.Sequential([keras.Input((17, 17, 3)), *stack]), batch=4)
    profiler = tf.compat.v1.profiler
    options = {**profiler.ProfileOptionBuilder.float_operation(), "output": "none"}
    options["account_type_regexes"] = ["Conv2D", "DepthwiseConv2dNative", "MatMul"]
    operations = profiler.profile(graph, options=options).total_float_ops
    assert view_of(graph.as_graph_def()).cost.total == operations / 2 / 4 > 0


@pytest.mark.parametrize("lowered", [False, True])
@pytest.mark.parametrize(("kind", "gates"), [("LSTM", 4), ("GRU", 3)])
def test_a_recurrent_layer_counts_each_step(kind, gates, lowered):
    model = keras.Sequential([keras.Input((7, 3)), getattr(keras.layers, kind)(5)])
    graph_def = frozen(model, lower_control_flow=lowered).as_graph_def()
    assert lowered == any(one.op == "Enter" for one in graph_def.node)
    assert view_of(graph_def, outputs=["Identity"]).cost.total == 7 * gates * (3 + 5) * 5


def test_words_that_are_padded_to_a_length():
    def build(texts):
        lengths = tf.strings.length(tf.strings.split(texts)).to_tensor(shape=[None, 6])
        return dense(tf.cast(lengths, tf.float32), 2)

    assert cost_of("functions", build, ([None], tf.string)).total == 12


def test_attention():
    x = keras.Input((10, 16))
    model = keras.Model(x, keras.layers.MultiHeadAttention(2, 4)(x, x))
    projections, mixing = 4 * 10 * 16 * 8, 2 * 10 * 10 * 8
    assert view_of(frozen(model).as_graph_def()).cost.total == projections + mixing


@every_style
@pytest.mark.parametrize(
    ("options", "trips"),
    [
        ({}, 5),
        ({"start": 9}, 0),
        ({"maximum_iterations": 3}, 3),
        ({"holds": lambda i: i <= 6, "following": lambda i: 2 + i}, 4),
        ({"holds": lambda i: tf.less(0, i), "start": 7, "following": lambda i: i - 3}, 3),
        ({"start": 1, "following": lambda i: i * 2}, None),
        ({"holds": lambda i: (i < 5) & (tf.random.uniform([]) < 0.5)}, None),
    ],
)
def test_a_loop_counts_by_its_trips(style, options, trips):
    cost = cost_of(style, lambda x: repeated(dense, dense(x), **options), [None, 4])
    assert cost.total == (None if trips is None else 16 + 16 * trips)


@every_style
def test_loops_within_and_after_loops(style):
    def build(x):
        return repeated(dense, repeated(lambda x: repeated(dense, dense(x), start=2), x))

    assert cost_of(style, build, [None, 4]).total == 16 * (5 * (1 + 3) + 5)


@every_style
def test_a_product_of_what_a_loop_leaves_alone_still_runs_each_time(style):
    def build(x):
        kernel = tf.ones([4, 4])
        return repeated(lambda total: total + x @ kernel, x)

    assert cost_of(style, build, [None, 4]).total == 5 * 16


@every_style
def test_a_call_in_a_loop(style):
    shared = tf.function(dense, autograph=False)
    assert cost_of(style, lambda x: repeated(shared, shared(x)), [None, 4]).total == 6 * 16


@every_style
def test_a_length_that_is_open_gives_no_total_and_is_named(style):
    def build(steps, unrelated):
        rows = tf.transpose(steps, [1, 0, 2])
        return tf.scan(lambda state, row: dense(state) + row, rows, rows[0])[-1] + dense(unrelated)

    specs = [None, None, 4], [None, 4]
    cost = cost_of(style, build, *specs)
    assert (cost.total, cost.unsized_inputs) == (None, (("x0", 0),))
    assert cost_of(style, build, *specs, input_shapes="x0=?x9x4").total == 10 * 16


@every_style
def test_the_costlier_branch_counts(style):
    def branching(condition):
        def build(x):
            return tf.cond(condition(x), lambda: dense(dense(x)), lambda: dense(x))

        cost = cost_of(style, build, [None, 4])
        return cost.total, cost.is_most

    assert branching(lambda x: x[0, 0] > 0) == (32, True)
    assert branching(lambda x: tf.raw_ops.Shape(input=x)[1] > 9) == (16, False)


@every_style
def test_a_case_and_a_branch_that_costs_nothing(style):
    def build(x):
        index = tf.cast(x[0, 0], tf.int32)
        x = tf.switch_case(index, [lambda: dense(x), lambda: dense(dense(x)), lambda: dense(x)])
        return tf.cond(index > 0, lambda: dense(x), lambda: x)

    cost = cost_of(style, build, [None, 4])
    assert (cost.total, cost.is_most) == (48, True)


def convolved(images):
    return tf.nn.conv2d(images, tf.ones([1, 1, 3, 3]), 1, "SAME")


@pytest.mark.parametrize(
    ("build", "specs", "expected"),
    [
        pytest.param(dense, [[8, 4]], 16, id="fixed"),
        pytest.param(lambda x: dense(tf.reshape(x, [-1, 4])), [[8, 5, 4]], 80, id="steps as rows"),
        pytest.param(lambda x: tf.reduce_sum(convolved(x)), [[8, 2, 2, 3]], 36, id="a loss"),
        pytest.param(lambda x: convolved(x[None])[0], [[6, 6, 3]], 324, id="no batch axis"),
        pytest.param(lambda x: convolved(x[None])[0], [[None, 6, 3]], None, id="open height"),
        pytest.param(lambda x: dense(x[None, :, None], 2), [[None]], None, id="a waveform"),
        pytest.param(lambda x: x @ dense(tf.ones([4, 4])), [[8, 4]], 80, id="two weights"),
        pytest.param(lambda x: dense(x) + dense(tf.zeros([8, 4])), [[None, 4]], 32, id="built in"),
        pytest.param(lambda x: tf.map_fn(lambda it: dense(it[None]), x), [[8, 4]], 16, id="mapped"),
        pytest.param(lambda a, b: dense(a) + dense(b, 4), [[None, 4], [None, 2]], 24, id="two"),
        pytest.param(lambda a, b: dense(b) * a[0, 0], [[3, 3], [8, 4]], 16, id="second"),
        pytest.param(
            lambda ids: dense(tf.gather(tf.ones([9, 4]), ids)), [([8], tf.int32)], 16, id="ids"
        ),
    ],
)
def test_one_example_of_a_batch(build, specs, expected):
    assert cost_of("functions", build, *specs).total == expected


@pytest.mark.parametrize(
    ("op", "expected"),
    [("XlaCallModule", None), ("FastConv2D", None), ("Lost", None), ("Knead", 16)],
)
def test_an_op_that_hides_its_work(op, expected):
    text = placeholder("x", -1, 4) + weights("w", 4, 4) + node("product", "MatMul", "x", "w")
    if op == "Lost":
        text += node("y", "PartitionedCall", "product", f='func { name: "absent" }')
    else:
        text += node("y", op, "product")
    cost = view_of(text).cost
    assert (cost.total, cost.unsized_inputs) == (expected, ())


def test_no_size_is_asked_for_where_none_would_help():
    assert (
        view_of(placeholder("x", -1, -1) + node("y", "FastConv2D", "x")).cost.unsized_inputs == ()
    )


def test_recursion_has_no_total():
    body = weights("w", 4, 4, kind="node_def") + node(
        "p", "MatMul", "x", "w:output:0", kind="node_def"
    )
    body += node("again", "f", "p:product:0", kind="node_def")
    text = placeholder("x", 1, 4) + node("y", "f", "x")
    assert view_of(text + f"library {{ {function('f', 'again:y:0', body)} }}").cost.total is None
