"""The fast parser takes TensorFlow's own layout by itself, and leaves none of it to protobuf."""

import pytest
from projects import SMALL_GRAPH

from sphinxext.tfops.proto import lines
from sphinxext.tfops.proto.text import parse_text


@pytest.fixture
def parse_unaided(monkeypatch):
    def one_line_only(text, message_name):
        assert "\n" not in text, "it fell back on protobuf's parser"
        return parse_text(text, message_name)

    monkeypatch.setattr(lines, "parse_text", one_line_only)
    return lines.parse_lines


def test_a_graph(parse_unaided):
    graph_def = parse_text(SMALL_GRAPH, "GraphDef")
    assert parse_unaided(str(graph_def), "GraphDef") == graph_def


def test_tensorflows_list_of_ops(parse_unaided, shared):
    text = (shared / "registry" / "ops.pbtxt").read_text("utf-8")
    assert parse_unaided(text, "OpList") == parse_text(text, "OpList")
