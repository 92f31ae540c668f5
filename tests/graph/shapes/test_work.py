"""Inference and the count of cost do work in proportion to the graph, and survive any damage."""

import json
from itertools import pairwise
from random import Random

import pytest
from analysed import (
    analysis_of,
    function,
    in_style,
    node,
    placeholder,
    shapes_by_name,
    view_of,
    weights,
)
from damaging import damaged
from effort import Meter, capped_tfops

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.shapes import inference


def inner(*arguments, **attrs):
    return node(*arguments, kind="node_def", **attrs)


def integer(name, value, *controls):
    tensor = f"tensor {{ dtype: DT_INT32 tensor_shape {{}} int_val: {value} }}"
    return node(name, "Const", *controls, dtype="type: DT_INT32", value=tensor)


START = placeholder("x", -1, 4) + weights("w", 4, 4) + integer("zero", 0) + integer("one", 1)
JOIN = {"N": "i: 2"}


def ending(text, last, *functions):
    return START + text + node("y", "Identity", last) + f"library {{ {''.join(functions)} }}"


def chain(count):
    names = ["x", *(f"n{index}" for index in range(count))]
    steps = (node(name, "MatMul", before, "w") for before, name in pairwise(names))
    return ending("".join(steps), names[-1])


def many_functions(count):
    body = weights("w", 4, 4, kind="node_def") + inner("p", "MatMul", "x", "w:output:0")
    calls = (node(f"n{at}", f"f{at}", f"n{at - 1}" if at else "x") for at in range(count))
    functions = (function(f"f{at}", "p:product:0", body) for at in range(count))
    return ending("".join(calls), f"n{count - 1}", *functions)


def frame(name, start, body, result):
    """A TensorFlow 1 loop that goes round once. `body` starts from NAME/in."""
    text = integer(f"{name}/start", 0, f"^{start}")
    for part, first, following in (("i", f"{name}/start", f"{name}/i/plus"), ("x", start, result)):
        at = f"{name}/{part}"
        text += node(f"{at}/enter", "Enter", first, frame_name=f's: "{name}"')
        text += node(at, "Merge", f"{at}/enter", f"{at}/next", **JOIN)
        text += node(f"{at}/switch", "Switch", at, f"{name}/go") + node(
            f"{at}/next", "NextIteration", following
        )
    text += integer(f"{name}/one", 1, f"^{name}/i") + node(
        f"{name}/less", "Less", f"{name}/i", f"{name}/one"
    )
    text += node(f"{name}/go", "LoopCond", f"{name}/less")
    text += node(f"{name}/i/plus", "AddV2", f"{name}/i/switch:1", f"{name}/one")
    return (
        text
        + node(f"{name}/in", "Identity", f"{name}/x/switch:1")
        + body
        + node(name, "Exit", f"{name}/x/switch")
    )


def growing(name):
    text = node(f"{name}/p", "MatMul", f"{name}/in", "w")
    return text + node(f"{name}/more", "ConcatV2", f"{name}/p", f"{name}/p", "zero", **JOIN)


def loops_in_a_row(count):
    loops = (
        frame(f"l{at}", f"l{at - 1}" if at else "x", growing(f"l{at}"), f"l{at}/more")
        for at in range(count)
    )
    return ending("".join(loops), f"l{count - 1}")


def loops_within_loops(count):
    text, result = growing(f"l{count - 1}"), f"l{count - 1}/more"
    for at in reversed(range(count)):
        text, result = frame(f"l{at}", f"l{at - 1}/in" if at else "x", text, result), f"l{at}"
    return ending(text, result)


def whiles_within_whiles(count):
    def loop(at, kind):
        parts = {"cond": 'func { name: "holds" }', "body": f'func {{ name: "f{at}" }}'}
        return node("loop", "While", "x", kind=kind, T="list { type: DT_FLOAT }", **parts)

    axis = integer("axis", 0).replace("node", "node_def")
    grown = axis + inner("more", "ConcatV2", "x", "x", "axis:output:0", **JOIN)
    bodies = [function(f"f{at}", "loop:output:0", loop(at + 1, "node_def")) for at in range(count)]
    last = function(f"f{count}", "more:output:0", grown)
    return ending(loop(0, "node"), "loop", function("holds", "x"), last, *bodies)


def test_whiles_within_whiles_take_few_rounds_each():
    shapes = analysis_of(whiles_within_whiles(50)).shapes
    assert str(shapes.main.outputs["y"][0].shape) == "[?,4]"
    work(whiles_within_whiles(1), "nodes")  # Imports what the view needs.
    assert work(whiles_within_whiles(50), "nodes") <= 11 * work(whiles_within_whiles(5), "nodes")


def work(text, view="model"):
    analysis = analysis_of(text)
    with Meter() as meter:
        found = view_of(analysis, outputs=["y"], view=view)
    assert str(found.outputs[0].shape) == "[?,4]"
    return meter.lines


@pytest.mark.parametrize(
    ("graph", "count"),
    [(chain, 100), (many_functions, 100), (loops_in_a_row, 10), (loops_within_loops, 5)],
)
def test_ten_times_the_nodes_take_at_most_eleven_times_the_work(graph, count):
    work(graph(1))  # Imports the rules.
    assert work(graph(10 * count)) <= 11 * work(graph(count))


def doubling(depth, between):
    """Each function calls the next twice."""
    functions = [
        function(
            f"f{at}", "b:y:0", inner("a", later, "x"), between, inner("b", later, "c:output:0")
        )
        for at in range(depth)
        for later in [f"f{at + 1}"]
    ]
    return ending(node("call", "f0", "x"), "call", *functions, function(f"f{depth}", "x"))


def test_calls_that_double_forty_times_are_inferred_once():
    shapes = analysis_of(doubling(40, inner("c", "Identity", "a:y:0"))).shapes
    assert str(shapes.main.outputs["y"][0].shape) == "[?,4]"
    assert len([*shapes.reached(shapes.main, untaken=True)]) == 42


def doubling_with_ever_new_shapes():
    between = integer("axis", 1).replace("node", "node_def") + weights("w", 1, 1, kind="node_def")
    between += inner("c", "ConcatV2", "a:y:0", "w:output:0", "axis:output:0", **JOIN)
    return doubling(40, between)


def test_calls_that_double_with_ever_new_shapes_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr(inference, "MAX_EXTRA_STEPS", 1000)
    shapes = analysis_of(doubling_with_ever_new_shapes()).shapes
    assert shapes.main.outputs["y"][0].shape is None
    assert 100 < len([*shapes.reached(shapes.main, untaken=True)]) < 1000


def nested_calls(depth):
    functions = [
        function(f"f{at}", "a:y:0", inner("a", f"f{at + 1}", "x")) for at in range(1, depth)
    ]
    return ending(node("call", "f1", "x"), "call", *functions, function(f"f{depth}", "x"))


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        pytest.param(lambda: nested_calls(60), [None, 4], id="60 deep"),
        pytest.param(lambda: nested_calls(61), None, id="61 deep"),
        pytest.param(lambda: nested_calls(3000), None, id="3,000 deep"),
        pytest.param(doubling_with_ever_new_shapes, None, id="too many steps"),
    ],
)
def test_past_the_stated_limits_a_shape_is_unknown_in_little_memory_and_time(tmp_path, make, shape):
    (tmp_path / "g").write_text(make())
    done = capped_tfops("show", tmp_path / "g", "--json", "--view", "nodes", "--include", "y")
    assert (done.returncode, done.stderr) == (0, "")
    assert [one["shapes"] for one in json.loads(done.stdout)["nodes"]] == [[shape]]


def test_recursion_and_cycles_leave_only_their_own_shapes_unknown():
    text = (
        node("call", "f", "x")
        + node("a", "Relu", "b")
        + node("b", "AddV2", "a", "call")
        + node("c", "Relu", "x")
    )
    view = view_of(
        ending(text, "b", function("f", "again:y:0", inner("again", "f", "x"))), view="nodes"
    )
    shapes = shapes_by_name(view)
    assert [shapes[name] for name in ("call", "a", "b", "c")] == ["[…]", "[…]", "[…]", "[?,4]"]


@pytest.mark.parametrize("style", ["functions", "lowered", "frames"])
def test_damage_never_raises_more_than_an_input_error(tf, style):
    def build(x):
        def step(state, row):
            return tf.cond(row[0, 0] > 0, lambda: state @ tf.ones([4, 4]), lambda: row)

        states = tf.scan(step, tf.transpose(x, [1, 0, 2]), x[:, 0])
        return tf.switch_case(tf.shape(x)[0], [lambda: states[0], lambda: states[1]])

    sound, totals = in_style(style, build, [None, 3, 4]), set()
    for seed in range(60):
        analysis = analysis_of(damaged(sound, Random(seed)))
        try:
            view_of(analysis, view="nodes")
            totals.add(view_of(analysis, "x0=2x3x4", outputs=["y"]).cost.total)
        except InputError:
            continue
    assert totals >= {48, None}
