"""What is said of layers and nodes."""

import pytest
from analysed import node
from compared import diff_of, printed, rows
from layer_graphs import FLOAT, Net

INT = "{ type: DT_INT32 }"


def chain(*steps):
    """Each step is a Dense layer's name, or a name and an op."""
    x = (net := Net(-1, 4)).x
    for step in steps:
        name, _, op = step.partition(" ")
        x = net.op(f"{name}/{op}", op, x) if op else net.dense(name, x)
    net.op("y", "Identity", x)
    return net


def scalar(net, name, number):
    value = f"{{ tensor {{ dtype: DT_FLOAT float_val: {number} }} }}"
    return net.node(name, "Const", dtype=FLOAT, value=value)


def test_a_layer_that_moves_is_one_change():
    found = rows(diff_of(chain("a", "r Relu", "b", "c", "d"), chain("a", "b", "c", "r Relu", "d")))
    assert found == [("changed", "layer", "r", "moved from after a to after c")]


def test_two_layers_that_change_places_are_one_change():
    found = rows(diff_of(chain("a", "r Relu", "b", "c"), chain("a", "b", "r Relu", "c")))
    assert [row[3].split()[0] for row in found] == ["moved"]


def test_renamed_layers_are_no_change():
    assert rows(diff_of(chain("a", "r Relu", "b"), chain("b", "act Relu", "a"))) == []


def test_names_say_which_of_several_alike_layers_is_new():
    found = rows(diff_of(chain("a", "b", "c"), chain("a", "extra", "b", "c")))
    assert found == [("added", "layer", "extra", "Dense, 4 units")]


def test_unrelated_layers_of_one_kind_are_not_paired():
    old = chain("a", "gone Relu", "b", "c", "d")
    new = chain("a", "b", "c", "fresh Relu", "d")
    assert [row[:3] for row in rows(diff_of(old, new))] == [
        ("removed", "layer", "gone"),
        ("added", "layer", "fresh"),
    ]


def test_a_whole_scope_is_one_change():
    found = rows(diff_of(chain("a", "b", "c"), chain("a", "b", "neck/up", "neck/down", "c")))
    assert [row[:3] for row in found] == [("added", "layer", "neck")]


def test_a_long_run_is_one_line_of_the_page():
    diff = diff_of(chain("a", "z"), chain("a", *(f"new{it}" for it in range(12)), "z"))
    assert len(diff.changes) == 12
    assert "added        12 layers, new0 to new11: 12 Dense\n" in printed(diff)


def test_the_values_of_weights_are_not_compared():
    def model(bias):
        net = Net(-1, 4)
        product = net.dense("head", net.x, net.weight("head/kernel", 4, 1))
        net.op("head/BiasAdd", "BiasAdd", product, net.weight("head/bias", 1))
        return "\n".join(net.nodes).replace("float_val: 1", f"float_val: {bias}")

    assert rows(diff_of(model(1), model(2))) == []


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"scale": 4}, "constant 2.0 → 4.0"),
        ({"scale": 3, "shift": 2}, "its nodes are arranged differently"),
        ({"is_swapped": True}, "its nodes are arranged differently"),
    ],
)
def test_a_change_inside_a_layer_of_no_known_kind(edit, words):
    def model(scale=2, shift=3, is_swapped=False):
        net = Net(-1, 4)
        x = net.op("own/mul", "Mul", net.dense("a", net.x), scalar(net, "own/scale", scale))
        both = [net.op("own/sin", "Sin", x), net.op("own/cos", "Cos", x)]
        x = net.op("own/sub", "Sub", *(both[::-1] if is_swapped else both))
        net.dense("b", net.op("own/pow", "Pow", x, scalar(net, "own/shift", shift)))
        return net

    assert rows(diff_of(model(), model(**edit))) == [("changed", "layer", "own", words)]


def test_a_node_brings_its_constant_along():
    def graph(is_scaled):
        x = (net := Net(-1, 4)).op("sin", "Sin", "x")
        net.op("y", "Cos", net.op("mul", "Mul", x, scalar(net, "two", 2)) if is_scaled else x)
        return net

    assert rows(diff_of(graph(False), graph(True))) == [("added", "node", "mul", "Mul")]


@pytest.mark.parametrize(("op", "found"), [("AddV2", []), ("Sub", ["takes x, z → z, x"])])
def test_the_order_of_inputs_counts_where_it_matters(op, found):
    def graph(*inputs):
        (net := Net(4)).node("z", "Placeholder", dtype=FLOAT)
        net.op("y", op, *inputs)
        return net

    assert [row[3] for row in rows(diff_of(graph("x", "z"), graph("z", "x")))] == found


def text(value):
    return f'tensor {{ dtype: DT_STRING string_val: "{value}" }}'


def secret_graph(secret, key, has_layers):
    strings, number = "type: DT_STRING", "type: DT_FLOAT"
    graph = (
        node("x", "Placeholder", dtype=strings)
        + node("a/salt", "Const", dtype=strings, value=text(secret))
        + node("a/join", "Add", "x", "a/salt", T=strings)
        + node("b/own", "Own", "a/join", where=f's: "/home/{secret}"', N=f'list {{ {text(secret)} }}')
        + node(
            "c/hash", "StringToHashBucketStrong", "b/own", key=f"list {{ i: [{key}, 1] }}",
            num_buckets="i: 9",
        )
        + node("c/cast", "Cast", "c/hash", SrcT="type: DT_INT64", DstT=number)
    )  # fmt: skip
    net = Net()
    net.nodes = []
    if has_layers:
        net.dense("head", "c/cast")
    return graph + "\n".join(net.nodes)


@pytest.mark.parametrize("has_layers", [False, True])
def test_strings_paths_and_keys_show_only_on_request(has_layers):
    diff = diff_of(secret_graph("alpha", 7771, has_layers), secret_graph("omega", 7772, has_layers))
    assert len(diff.changes) == 3
    hidden, shown = (printed(diff, it) + repr(rows(diff, it)) for it in (False, True))
    for secret in ('"alpha"', '"omega"', "/home/alpha", "/home/omega", "7771", "7772"):
        assert secret in shown
        assert secret.strip('"') not in hidden


def whole_numbers(net, name, *numbers):
    shape = f"tensor_shape {{ dim {{ size: {len(numbers)} }} }}"
    value = f"{{ tensor {{ dtype: DT_INT32 {shape} int_val: {[*numbers]} }} }}"
    return net.node(name, "Const", dtype=INT, value=value)


def test_sizes_go_by_the_names_of_their_arguments():
    def model(begin, size):
        x = (net := Net(4, 4)).dense("a", net.x)
        bounds = whole_numbers(net, "cut/b", *begin), whole_numbers(net, "cut/s", *size)
        net.op("cut/Slice", "Slice", x, *bounds, Index=INT)
        return net

    found = rows(diff_of(model((0, 0), (2, 2)), model((0, 1), (2, 2))))
    assert [row[3] for row in found] == ["begin [0, 0] → [0, 1]"]


def test_another_axis_is_not_put_down_to_an_earlier_change():
    def model(units, axis):
        x = (net := Net(4, 4)).dense("a", net.x, net.weight("a/kernel", 4, units))
        net.op("total/Cumsum", "Cumsum", x, whole_numbers(net, "total/axis", axis))
        return net

    assert [row[3] for row in rows(diff_of(model(4, 0), model(8, 1)))] == [
        "float32[4,4] → float32[4,8]",
        "4 → 8 units",
        "axis 0 → 1",
    ]
    assert rows(diff_of(model(4, 1), model(4, -1))) == []


def test_two_kinds_of_layer_for_one_activation_are_no_change():
    assert rows(diff_of(chain("a", "re_lu Relu", "b"), chain("a", "activation Relu", "b"))) == []
    assert rows(diff_of(chain("a", "re_lu Relu", "b"), chain("a", "activation Tanh", "b")))


def test_a_layer_of_no_known_kind_is_told_by_the_ops_that_differ():
    old = chain("a", "own Sin", "own Cos", "b")
    new = chain("a", "own Sin", "own Cos", "own Atan", "b")
    assert rows(diff_of(old, new)) == [("changed", "layer", "own", "gains Atan")]


def test_a_scope_that_is_one_layer_in_only_one_model_is_not_removed_and_added():
    old = chain("a", "own Sin", "own Cos", "b")
    new = chain("a", "own Sin", "own/up", "own/down", "own Cos", "b")
    assert [row[:3] for row in rows(diff_of(old, new))] == [("changed", "layer", "own")]


def test_a_wider_model_is_not_aligned_by_its_widths():
    def model(widths, first):
        x, before = (net := Net(-1, 4)).x, 4
        for number, units in enumerate(widths, first):
            name = f"dense_{number}"
            x, before = net.dense(name, x, net.weight(f"{name}/kernel", before, units)), units
            x = net.op(f"re_lu_{number}/Relu", "Relu", x)
        net.dense("head", x, net.weight("head/kernel", before, 2))
        return net

    found = rows(diff_of(model((8, 16, 32, 64), 1), model((16, 32, 64, 128), 2)))
    assert [row[3] for row in found] == [f"{it} → {2 * it} units" for it in (8, 16, 32, 64)]


def test_shifted_names_are_set_aside_among_many_changed_layers():
    def model(units, first):
        x = (net := Net(-1, units)).x
        for block in range(8):
            inner = x
            for part in "abcd":
                name = f"{part}{block}"
                inner = net.dense(name, inner, net.weight(f"{name}/kernel", units, units))
            x = net.op(f"sum{first + block}/add", "AddV2", x, inner)
        net.op("y", "Identity", x)
        return net

    found = rows(diff_of(model(4, 0), model(8, 1)))
    assert {row[3] for row in found if row[1] == "layer"} == {"4 → 8 units"}
