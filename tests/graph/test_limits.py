"""Input past a limit is refused, and large input is handled, under a cap on memory and CPU time."""

import pytest
from effort import capped_tfops

from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.proto.wire import encode_varint

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
INPUT = 'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }'


def field(number, payload, declared=None):
    return encode_varint(number << 3 | 2) + encode_varint(declared or len(payload)) + payload


def nested_binary(depth):
    value = b""
    for _ in range(depth):
        value = field(10, field(2, field(1, b"k") + field(2, value)))
    return field(1, field(1, b"n") + field(2, b"NoOp") + field(5, field(1, b"k") + field(2, value)))


def fan_out(levels):
    def function(level):
        callee = f'op: "f{level + 1}"' if level < levels else f'op: "Neg" {FLOAT}'
        return f"""function {{
          signature {{ name: "f{level}" input_arg {{ name: "x" type: DT_FLOAT }} output_arg {{ name: "y" type: DT_FLOAT }} }}
          node_def {{ name: "a" {callee} input: "x" }}
          node_def {{ name: "b" {callee} input: "a:y:0" }}
          ret {{ key: "y" value: "b:y:0" }} }}"""

    library = "".join(map(function, range(levels + 1)))
    return f'{INPUT} node {{ name: "y" op: "f0" input: "x" }} library {{ {library} }}'.encode()


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: nested_binary(3000), "nest more than 100 deep"),
        (
            lambda: b"node { attr { value { " + b"func { attr { value { " * 20_000,
            "nest more than 100 deep",
        ),
        (lambda: b'{"modelTopology": ' + b"[" * 200_000, "nests more than 100 deep"),
        (lambda: field(1, field(1, b"n") + field(2, b"NoOp")) * 600_000, "more than 500,000 parts"),
        (lambda: fan_out(60), "more than 200,000 nodes"),
    ],
)
def test_past_a_limit(tmp_path, make, expected):
    (tmp_path / "graph").write_bytes(make())
    result = capped_tfops("show", tmp_path / "graph", "--view", "model")
    assert result.returncode == 2
    assert expected in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_calls_that_explode_still_have_a_nodes_view(tmp_path):
    (tmp_path / "graph").write_bytes(fan_out(60))
    shown = " ".join(capped_tfops("show", tmp_path / "graph").stdout.split())
    assert "nodes 2, and 122 in 61 functions" in shown
    assert shown.count("Placeholder 1, f0 1") == 1


def test_huge_claims_cost_nothing(tmp_path):
    (tmp_path / "graph").write_text(
        f"""{INPUT}
        node {{ name: "c" op: "Const" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }} attr {{ key: "value" value {{
          tensor {{ dtype: DT_FLOAT tensor_shape {{ dim {{ size: 1000000000000 }} }} float_val: 2 }} }} }} }}
        node {{ name: "u" op: "Unpack" input: "c" {FLOAT} attr {{ key: "num" value {{ i: 1000000000000 }} }} }}"""
    )
    shown = capped_tfops("show", tmp_path / "graph").stdout
    assert "float32[1000000000000] all 2.0" in shown
    assert "999,999,999,984 more outputs" in shown


def test_a_gigabyte_of_weights_is_never_read(tmp_path):
    size = 1 << 30
    start = parse_text(f"dtype: DT_UINT8 tensor_shape {{ dim {{ size: {size} }} }}", "TensorProto")
    data = start.SerializeToString() + field(4, b"", size)
    for number, before in (
        (8, b""),
        (2, field(1, b"value")),
        (5, field(1, b"w") + field(2, b"Const")),
        (1, b""),
    ):
        data = before + field(number, data, len(data) + size)
    with (tmp_path / "graph").open("wb") as file:
        file.write(data)
        file.truncate(len(data) + size)
    assert "uint8[1073741824] [0, 0, 0, 0, …]" in capped_tfops("show", tmp_path / "graph").stdout


def test_a_long_chain_and_a_wide_node(tmp_path):
    graph_def = parse_text(INPUT, "GraphDef")
    previous = "x"
    for index in range(50_000):
        op = "Identity" if index < 25_000 else "Neg"
        graph_def.node.add(name=f"n{index}", op=op, input=[previous]).attr["T"].type = 1
        previous = f"n{index}"
    total = graph_def.node.add(
        name="sum", op="AddN", input=[f"n{49_999 - n}" for n in range(10_000)]
    )
    total.attr["T"].type, total.attr["N"].i = 1, 10_000
    (tmp_path / "graph").write_bytes(graph_def.SerializeToString())
    result = capped_tfops("show", tmp_path / "graph", "--view", "model", "-o", tmp_path / "page")
    assert (result.returncode, result.stderr) == (0, "")
    html = (tmp_path / "page/index.html").read_text("utf-8")
    assert "with 23,002 left" in html
    assert 'class="tf-diagram"' in html


def add_function(graph_def, name="f", outputs=1):
    function = graph_def.library.function.add()
    function.signature.name = name
    function.signature.input_arg.add(name="x", type=1)
    for index in range(outputs):
        function.signature.output_arg.add(name=f"y{index}", type=1)
        function.ret[f"y{index}"] = "x"
    return function


def long_scope(graph_def):
    function = add_function(graph_def, "f" * 400_000)
    for index in range(5000):
        function.node_def.add(name=f"n{index}", op="Neg", input=[function.ret["y0"]])
        function.ret["y0"] = f"n{index}:y:0"
    graph_def.node.add(name="c" * 400_000, op=function.signature.name, input=["x"])


def huge_axes(graph_def):
    for name, size in (("huge", 2**62), ("ones", 1)):
        tensor = graph_def.node.add(name=name, op="Const").attr["value"].tensor
        tensor.dtype = 1
        tensor.tensor_shape.dim.extend([tensor.tensor_shape.Dim(size=size)] * 1000)
    graph_def.node.add(name="y", op="AddN", input=["x", *["huge", "ones"] * 20_000])


def wide_loss(graph_def):
    names = [graph_def.node.add(name=f"n{n}", op="Neg", input=["x"]).name for n in range(25_000)]
    graph_def.node.add(name="y", op="SoftmaxCrossEntropyWithLogits", input=names)


def many_controls(graph_def):
    add_function(graph_def).control_ret.update({f"c{n}": "x" for n in range(10_000)})
    for index in range(10_000):
        graph_def.node.add(name=f"n{index}", op="f", input=[graph_def.node[-1].name])


def many_results(graph_def):
    add_function(graph_def, outputs=4000)
    for index in range(4000):
        graph_def.node.add(name=f"n{index}", op="f", input=["x"])


@pytest.mark.parametrize("grow", [long_scope, huge_axes, wide_loss, many_controls, many_results])
def test_two_large_numbers_do_not_multiply(tmp_path, grow):
    graph_def = parse_text(INPUT, "GraphDef")
    grow(graph_def)
    (tmp_path / "graph").write_bytes(graph_def.SerializeToString())
    result = capped_tfops("show", tmp_path / "graph")
    assert (result.returncode, result.stderr) == (0, "")
