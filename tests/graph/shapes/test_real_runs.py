"""Inferred shapes and values against real runs, inside calls, branches and loops of each style."""

from collections import defaultdict
from functools import reduce
from random import Random

import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from analysed import analysis_of, in_style
from oracle.real_runs import as_written, is_true_of

from sphinxext.tfops.graph.shapes.facts import either

STYLES = ("functions", "lowered", "frames")
v1 = tf.compat.v1


class Watcher:
    """Called on a tensor, it hands it on, and records each value that it has in a run."""

    def __init__(self):
        self.values = defaultdict(list)
        self.tokens = {}
        # TensorFlow refers to a Python function only weakly.
        self.recorders = []

    def __call__(self, tensor, label=None):
        label = label or len(self.tokens)

        def record(value):
            self.values[label].append(np.array(value))
            return True

        self.recorders.append(record)
        seen = tf.numpy_function(record, [tensor], tf.bool)
        self.tokens[seen.op.get_attr("token")] = label
        with tf.control_dependencies([seen]):
            return tf.identity(tensor)


def checked(style, build, *shapes, edit=None):
    """What is inferred of each labelled tensor, once runs at two batch sizes have borne it out."""
    see = Watcher()
    graph_def = in_style(style, lambda *inputs: build(see, *inputs), *shapes)
    if edit:
        edit(graph_def)
    inferred, facts = analysis_of(graph_def).shapes, defaultdict(list)
    for call in inferred.reached(inferred.main, untaken=False):
        for wired in call.body.nodes:
            if wired.node.op == "PyFunc" and wired.node.name not in call.untaken:
                facts[see.tokens[wired.attr("token")]] += call.inputs(wired)
    seen = set()
    with tf.Graph().as_default() as graph, v1.Session(config=as_written()) as session:
        tf.graph_util.import_graph_def(graph_def, name="")
        session.run([op for op in graph.get_operations() if op.name.endswith("/Assign")])
        for batch, sign in ((2, 1), (3, -1)):
            see.values.clear()
            feeds = {
                f"x{index}:0": np.full([batch if it is None else it for it in shape], sign)
                for index, shape in enumerate(shapes)
            }
            session.run("y:0", feeds)
            assert see.values
            seen |= see.values.keys()
            for label, values in see.values.items():
                for value in values:
                    claims = facts[label]
                    assert any(is_true_of(it, value.shape, value, {}) for it in claims), (
                        label,
                        claims,
                        value,
                    )
    return {
        label: str(reduce(either, claims).shape or "[…]")
        for label, claims in facts.items()
        if isinstance(label, str) and label in seen
    }


def loop(trips, step, *start, invariants=None):
    """Gives the last values of `start`."""
    shapes = invariants and [tf.TensorShape([]), *map(tf.TensorShape, invariants)]
    return tf.while_loop(
        lambda i, *_: i < trips,
        lambda i, *rest: [i + 1, *tf.nest.flatten(step(i, *rest))],
        [tf.constant(0), *start],
        shape_invariants=shapes,
    )[1:]


def used(x):
    return tf.reduce_sum(tf.cast(x, tf.float32))


def is_positive(x):
    return tf.reduce_sum(x) > 0


def shared_function(see, x):
    @tf.function(input_signature=[tf.TensorSpec(None)], autograph=False)
    def doubled(x):
        return tf.concat([x, x], -1)

    return used(see(doubled(x), "a")) + used(see(doubled(tf.ones([5])), "b"))


def function_shared_by_unknown_sizes(see, x):
    @tf.function(input_signature=[tf.TensorSpec([None])], autograph=False)
    def distinct(x):
        return x, tf.unique(x)[0]

    results = [*distinct(x[:, 0]), *distinct(tf.range(tf.reduce_sum(x * x)))]
    return used(see(tf.zeros([tf.shape(one)[0] for one in results]), "a"))


def unlike_branches(see, x):
    wider = see(tf.cond(is_positive(x), lambda: see(x, "in"), lambda: tf.tile(x, [1, 2])), "a")
    flatter = see(tf.cond(is_positive(x), lambda: x, lambda: x[0]), "b")
    count = see(tf.cond(is_positive(x), lambda: 2, lambda: 3))
    return used(wider) + used(flatter) + used(see(tf.ones([count, 7]), "c"))


def cases(see, x):
    branches = [lambda: x[:, :1], lambda: x[:, :2], lambda: x[:, :3]]
    fed = see(tf.switch_case(tf.shape(x)[0] - 2, branches), "fed")
    return used(fed) + used(see(tf.switch_case(tf.shape(x)[1], branches), "past the end"))


def growth(see, x):
    def step(i, grown, same):
        return tf.concat([see(grown, "in"), same], 1), same * 2

    grown, same = loop(3, step, x, x, invariants=[[None, None], [None, 4]])
    return used(see(grown, "grown")) + used(see(same, "same"))


def rank_growth(see, x):
    return see(loop(3, lambda i, x: see(x)[None], x, invariants=[None])[0], "a")


def shift_register(see, x):
    def step(i, *cells):
        return [tf.concat([cells[0], x], 1), *map(see, cells[:-1])]

    return see(loop(12, step, *[x] * 10, invariants=[[None, None]] * 10)[-1])


def branch_on_a_growing_shape(see, x):
    def step(i, grown, last):
        picked = tf.cond(tf.shape(grown)[1] < 5, lambda: see(x), lambda: see(x[:, :1]))
        return tf.concat([grown, x], 1), see(picked, "picked")

    return see(loop(3, step, x, x, invariants=[[None, None]] * 2)[1], "last")


def nested_and_sequential(see, x):
    def grow(i, one, other):
        return tf.concat([one, x], 1), other

    def outer(i, x):
        one, other = loop(2, grow, x, x, invariants=[[None, None]] * 2)
        return see(
            tf.concat([one, see(tf.zeros([tf.shape(one)[1], tf.shape(other)[1]]))[:1, :1] * x], 1)
        )

    (first,) = loop(2, outer, x, invariants=[[None, None]])
    one, other = loop(2, grow, first, first, invariants=[[None, None]] * 2)
    see_both = see(tf.zeros([tf.shape(one)[1], tf.shape(other)[1]]))
    return used(see_both) + used(see(loop(2, lambda i, x: x + 1, x)[0], "steady"))


def counter_as_size(see, x):
    return loop(3, lambda i, total: total + used(see(tf.ones([i, tf.shape(x)[1]]), "a")), 0.0)[0]


def arrays(see, x):
    rows = tf.TensorArray(tf.float32, 4).unstack(tf.transpose(x))

    def step(i, written):
        return written.write(i, see(rows.read(i), "row")[:, None] * tf.ones(6))

    return see(loop(4, step, tf.TensorArray(tf.float32, 4))[0].stack(), "stacked")


def uneven_arrays(see, x):
    def array(**options):
        return tf.TensorArray(tf.float32, infer_shape=False, clear_after_read=False, **options)

    (grown,) = loop(
        3, lambda i, it: it.write(i, tf.ones([i + 1, 4])), array(size=0, dynamic_size=True)
    )
    two = array(size=2, element_shape=[None, 4]).write(0, x[:1]).write(1, x)
    pieces = array(size=2).split(tf.ones([5, 4]), [2, 3])
    both = tf.zeros([tf.shape(two.read(0))[0], tf.shape(two.read(1))[0]])
    parts = [see(grown.concat(), "joined"), see(grown.size()), see(both), see(pieces.read(1))]
    return sum(map(used, parts))


def last_round_and_after(see, x):
    def step(i, grown, written):
        return tf.concat([grown, x], 1), written.write(i, grown)

    grown, written = tf.while_loop(
        lambda i, *_: i < 1,
        lambda i, *rest: (i + 1, *step(i, *rest)),
        (0, x, tf.TensorArray(tf.float32, 1, infer_shape=False)),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, None]), tf.TensorShape(None)),
    )[1:]
    return see(tf.zeros([tf.shape(grown)[1], tf.shape(written.stack())[2]]))


def gradient_of_a_loop(see, x):
    @tf.custom_gradient
    def watched(x):
        return tf.identity(x), lambda upstream: see(upstream)

    weights = tf.ones([4, 4])
    states = tf.scan(lambda state, row: watched(state @ weights + row), tf.stack([x] * 3))
    return see(tf.gradients(states, x)[0] + x, "gradient")


def dataset_function(see, x):
    rows = tf.data.Dataset.from_tensor_slices(x).map(lambda row: see(row)[:2]).batch(2)
    return see(rows.reduce(tf.zeros([0, 2]), lambda _, batch: see(batch)))


PROGRAMS = {
    shared_function: {"a": "[?,8]", "b": "[10]"},
    function_shared_by_unknown_sizes: {"a": "[?,?,?,?]"},
    unlike_branches: {"in": "[?,4]", "a": "[?,?]", "b": "[…]", "c": "[?,7]"},
    cases: {"fed": "[?,?]"},
    growth: {"in": "[?,?]", "grown": "[?,?]", "same": "[?,4]"},
    rank_growth: {"a": "[…]"},
    shift_register: {},
    branch_on_a_growing_shape: {"picked": "[?,?]", "last": "[?,?]"},
    nested_and_sequential: {"steady": "[?,4]"},
    counter_as_size: {"a": "[?,4]"},
    arrays: {"row": "[?]", "stacked": "[4,?,6]"},
    uneven_arrays: {},
    last_round_and_after: {},
    gradient_of_a_loop: {"gradient": "[?,4]"},
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_run_bears_out_what_is_inferred(program, style):
    assert checked(style, program, [None, 4]).items() >= PROGRAMS[program].items()


def test_a_dataset_function_does_not_take_its_nodes_inputs():
    checked("functions", dataset_function, [None, 4])


def test_arrays_of_the_second_version():
    def downgrade(graph_def):
        graph_def.versions.producer = 20
        for node in [*graph_def.node]:
            if node.op == "TensorArrayV3":
                node.attr.pop("identical_element_shapes")
                flow = graph_def.node.add(name=f"{node.name}_flow", op="Const")
                flow.attr["dtype"].type = tf.float32.as_datatype_enum
                flow.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(0.0))
            node.op = node.op.replace("V3", "V2") if "TensorArray" in node.op else node.op
            node.attr.pop("_class", None)
            node.attr.pop("element_shape", None)
            if node.op == "Enter" and node.attr["T"].type == tf.resource.as_datatype_enum:
                node.attr["T"].type = tf.string.as_datatype_enum
        made = {
            f"{it.name}:1": f"{it.name}_flow" for it in graph_def.node if it.op == "TensorArrayV2"
        }
        for node in graph_def.node:
            node.input[:] = [made.get(one, one) for one in node.input]

    assert checked("frames", arrays, [None, 4], edit=downgrade) == PROGRAMS[arrays]


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_variable_that_is_assigned_another_shape(use_resource):
    def build(see, x):
        options = {"shape": [None, 4]} if use_resource else {}
        variable = v1.Variable(tf.ones([1, 4]), use_resource=use_resource, **options)
        steady = v1.Variable(tf.ones([5]), use_resource=use_resource)
        longer = tf.concat([variable, x], 0)
        assigned = variable.assign(longer) if use_resource else v1.assign(variable, longer, False)
        with tf.control_dependencies([assigned]):
            return used(see(variable.read_value(), "a")) + used(see(steady + 0, "b"))

    assert checked("frames", build, [None, 4]) == {"a": "[?,4]", "b": "[5]"}


def test_a_default_says_nothing_of_what_is_fed():
    def build(see, x):
        count = v1.placeholder_with_default(1.0, [], "x1")
        return see(tf.ones([tf.cast(count, tf.int32) + 2, 3]), "a")

    assert checked("frames", build, [None, 4]) == {"a": "[?,3]"}


def random_program(random, see, x, depth):
    """Keeps a rank of 2, and no size of 0."""

    def inner(x):
        return random_program(random, see, x, depth - 1)

    steps = [
        lambda x: tf.concat([x, x[:1]], 0),
        lambda x: tf.transpose(x),
        lambda x: x[:, :2],
        lambda x: x[:3] * 2,
        lambda x: tf.reshape(tf.stack([x, x]), [tf.shape(x)[0], -1])[:, :9],
        lambda x: tf.ones([tf.shape(x)[1], 3]),
        lambda x: tf.matmul(x, x, transpose_a=True) * 0 + 1,
    ]
    nested = [
        lambda x: tf.cond(is_positive(x), lambda: inner(x), lambda: inner(x)),
        lambda x: tf.cond(tf.shape(x)[1] < 4, lambda: inner(x), lambda: inner(x)),
        lambda x: loop(random.randrange(3), lambda i, x: inner(x), x, invariants=[[None, None]])[0],
        lambda x: loop(2, lambda i, a, b: (b, inner(a)), x, x, invariants=[[None, None]] * 2)[0],
    ]
    for _ in range(2):
        x = see(random.choice(nested if depth and random.random() < 0.6 else steps)(x))
        # Otherwise TensorFlow's own knowledge would decide branches as they are traced.
        x = tf.raw_ops.PlaceholderWithDefault(input=x, shape=[None, None])
    return x


def without_defaults(graph_def):
    for nodes in (graph_def.node, *(one.node_def for one in graph_def.library.function)):
        for node in nodes:
            if node.op == "PlaceholderWithDefault":
                node.op = "Identity"
                node.attr["T"].type = node.attr["dtype"].type
                del node.attr["dtype"], node.attr["shape"]


@pytest.mark.parametrize("style", ["functions", "frames"])
@pytest.mark.parametrize("seed", range(6))
def test_random_nests_of_branches_and_loops(seed, style):
    def build(see, x):
        return random_program(Random(seed), see, x, 2)

    checked(style, build, [None, 4], edit=without_defaults)
