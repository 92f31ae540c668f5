"""Models with the same nodes, in which a tensor goes to another place."""

import json

import pytest
from analysed import in_style, node, placeholder
from compared import diff_of, rows

from sphinxext.tfops.cli import main

tf = pytest.importorskip("tensorflow")


def ordered(first, second, swap):
    return (second, first) if swap else (first, second)


def halves(x, swap):
    return ordered(*tf.split(x, 2, 1), swap)


def looped(x, step):
    start = (0, x, tf.sin(x))
    return tf.while_loop(lambda at, *_: at < 3, lambda at, a, b: (at + 1, *step(a, b)), start)[1:]


def dense(name, x):
    with tf.name_scope(name):
        return x @ tf.constant([[0.5] * 16] * x.shape[1])


MODELS = {
    "ports": lambda x, swap: tf.subtract(*halves(x, swap)),
    "ports of two nodes": lambda x, swap: (lambda a, b: a + tf.exp(b))(*halves(x, swap)),
    "the output's port": lambda x, swap: halves(x, swap)[0],
    "a constant's side": lambda x, swap: tf.subtract(*ordered(x, 1.0, swap)),
    "branches": lambda x, swap: tf.cond(
        x[0, 0] > 0, *ordered(lambda: tf.sin(x), lambda: tf.cos(x), swap)
    ),
    "a condition": lambda x, swap: tf.cond(x[0, 0] > swap, lambda: tf.sin(x), lambda: tf.cos(x)),
    "a loop's arguments": lambda x, swap: looped(
        x, lambda a, b: (tf.subtract(*ordered(a, b, swap)), tf.cos(b))
    )[0],
    "a loop's next values": lambda x, swap: looped(
        x, lambda a, b: ordered(a - b, tf.cos(a * b), swap)
    )[0],
    "a loop's result": lambda x, swap: looped(x, lambda a, b: (a - b, tf.cos(a * b)))[swap],
}


def graph(model, swap, style="functions", has_layers=True):
    def build(x):
        x = dense("dense", x) if has_layers else x
        with tf.name_scope("head"):
            return model(x, swap)

    return in_style(style, build, [None, 4])


@pytest.mark.parametrize("has_layers", [False, True])
@pytest.mark.parametrize("style", ["functions", "frames"])
@pytest.mark.parametrize("name", MODELS)
def test_a_swap_is_a_change(name, style, has_layers):
    old, again, new = (graph(MODELS[name], swap, style, has_layers) for swap in (0, 0, 1))
    assert rows(diff_of(old, again)) == []
    assert rows(diff_of(old, new))


def layer_rows(old, new):
    return [row for row in rows(diff_of(old, new)) if row[1] == "layer"]


@pytest.mark.parametrize("name", MODELS)
def test_lowering_is_no_change(name):
    old, new = (graph(MODELS[name], 0, style) for style in ("functions", "lowered"))
    assert layer_rows(old, new) == layer_rows(new, old) == []


def test_lowering_hides_no_change_of_a_condition():
    assert layer_rows(graph(MODELS["a condition"], 0), graph(MODELS["a condition"], 1, "lowered"))


@pytest.mark.parametrize("has_layers", [False, True])
def test_the_terms_of_a_sum_may_swap(has_layers):
    def model(x, swap):
        return tf.add(*halves(x, swap))

    assert rows(diff_of(*(graph(model, swap, has_layers=has_layers) for swap in (0, 1)))) == []


def test_layers_that_take_each_others_halves():
    def model(x, swap):
        mean, spread = halves(x, swap)
        return dense("mean", mean) + tf.exp(dense("spread", spread))

    found = rows(diff_of(graph(model, 0), graph(model, 1)))
    assert [row[2:] for row in found] == [
        ("head/Exp", "moved from after head/mean to after head/spread")
    ]


def test_outputs_that_swap_ports_break_callers():
    def text(swap):
        unpack = node("rows", "Unpack", "x", T="type: DT_FLOAT", num="i: 2")
        ends = zip("ab", ordered("rows:0", "rows:1", swap), strict=True)
        outputs = (node(name, "Identity", it, T="type: DT_FLOAT") for name, it in ends)
        return placeholder("x", 2, 3) + unpack + "".join(outputs)

    diff = diff_of(text(False), text(True))
    assert diff.is_breaking
    assert [row[3] for row in rows(diff)] == ["now holds what b held", "now holds what a held"]


def test_json_gives_no_count_of_parameters_if_one_has_no_size(tmp_path, capsys):
    unsized = node("w", "VariableV2", dtype="type: DT_FLOAT", shape="shape { unknown_rank: true }")
    product = node("y", "MatMul", "x", "w", T="type: DT_FLOAT")
    (path := tmp_path / "g.pbtxt").write_text(placeholder("x", 2, 3) + unsized + product)
    assert main(["diff", str(path), str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["parameters"] == {"old": None, "new": None}
