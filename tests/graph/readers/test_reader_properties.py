"""Seeded property tests of the wire scanner, the text filter and the event reader."""

from contextlib import suppress

from event_files import record
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import SMALL_GRAPH

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.text import parse_text

sizes = st.sampled_from([0, 1, 31, 64, 65, 129, 600, 2049, 9000])
tricky = st.sampled_from(['s: "x"', "float_val: 1 " * 70, "#", "'", '"', "\\", "\n", "é"])


@st.composite
def graph_defs(draw):
    graph_def = new_message("GraphDef")
    for index in range(draw(st.integers(1, 3))):
        node = graph_def.node.add(
            name=f"n{index}" + "".join(draw(st.lists(tricky, max_size=3))), op="Const"
        )
        tensor, size = node.attr["value"].tensor, draw(sizes)
        tensor.tensor_shape.dim.add(size=size)
        pattern = draw(st.binary(min_size=1, max_size=5))
        match draw(st.integers(0, 3)):
            case 0:
                tensor.dtype, tensor.tensor_content = 4, (pattern * size)[:size]
            case 1:
                tensor.dtype = 9
                tensor.int64_val.extend((-pattern[0]) ** (n % 8) for n in range(size))
            case 2:
                tensor.dtype = 2
                tensor.double_val.extend(n / 4 for n in range(size))
            case 3:
                tensor.dtype = 7
                tensor.string_val.extend([pattern] * size)
        node.attr["payload"].s = pattern * draw(sizes)
    return graph_def


def contents(graph):
    return [(node.name, node.op, node.attrs) for node in graph.nodes]


@settings(max_examples=120)
@given(graph_defs(), st.sampled_from(["binary", "text", "events"]))
def test_skipping_weights_changes_nothing_that_is_shown(tmp_path_factory, graph_def, kind):
    data = {
        "binary": graph_def.SerializeToString(),
        "text": str(graph_def).encode(),
        "events": record(step=3) + record(graph_def=graph_def.SerializeToString()),
    }[kind]
    path = tmp_path_factory.getbasetemp() / "whole"
    path.write_bytes(data)
    whole = graph_from_parsed(Parsed(Format.GRAPH_DEF, graph_def))
    assert contents(read_graph(path)) == contents(whole)


@settings(max_examples=120)
@given(graph_defs(), st.booleans(), st.data())
def test_damage_gives_a_graph_or_an_input_error(tmp_path_factory, graph_def, as_events, data):
    damaged = bytearray(graph_def.SerializeToString())
    if as_events:
        damaged = bytearray(record(graph_def=bytes(damaged)))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, min(len(damaged), 80)))
        damaged[start : start + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(damaged)
    with suppress(InputError):
        assert len(read_graph(path).nodes) <= len(damaged) // 2


@settings(max_examples=120)
@given(st.data())
def test_the_line_parser_agrees_with_protobuf(data):
    lines = str(parse_text(SMALL_GRAPH, "GraphDef")).splitlines()
    extra = ['device: ""', 'op: "é"', r'input: "\303\251"', "i: 0", "value {", "}", "# }", "op: 1"]
    for _ in range(data.draw(st.integers(0, 2))):
        lines.insert(data.draw(st.integers(0, len(lines))), data.draw(st.sampled_from(extra)))

    def outcome(parse):
        try:
            return parse("\n".join(lines), "GraphDef")
        except InputError as error:
            return error.line

    assert outcome(parse_lines) == outcome(parse_text)


def test_a_log_that_is_still_being_written_gives_its_graph(tmp_path):
    graph_def = parse_text(SMALL_GRAPH, "GraphDef").SerializeToString()
    data = record(graph_def=graph_def) + record(step=1)[:-9]
    (tmp_path / "log").write_bytes(data)
    assert len(read_graph(tmp_path / "log").nodes) == 4
