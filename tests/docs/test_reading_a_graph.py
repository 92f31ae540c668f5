"""Runs the code of the manual's concept page, and checks what its text claims."""

import re

import pytest
from projects import ROOT

PAGE = (ROOT / "docs/reading-a-graph.md").read_text("utf-8")


@pytest.fixture
def example(tf):
    def run(name):
        names = {}
        exec(re.search(rf":name: {name}\n(.*?)```", PAGE, re.S)[1], names)
        return names

    return run


def test_operations_are_the_node_defs_until_shapes_are_added(example):
    graph = example("product")["graph"]
    node_defs = [operation.node_def for operation in graph.get_operations()]
    assert node_defs == list(graph.as_graph_def().node)
    assert [node.name for node in node_defs] == ["a", "b", "mul"]
    for plain, shaped in zip(node_defs, graph.as_graph_def(add_shapes=True).node, strict=True):
        assert shaped.attr.keys() - plain.attr.keys() == {"_output_shapes"}


def test_tensors_are_edges_and_a_session_runs_them(example):
    names = example("product")
    c = names["c"]
    assert (c.name, c.dtype.name, c.shape.as_list()) == ("mul:0", "float32", [None])
    assert list(c.op.node_def.input) == ["a", "b"]
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], names)


def test_a_variable_is_four_of_eight_nodes_and_must_be_assigned(example, tf):
    graph = example("variable")["graph"]
    names = [operation.name for operation in graph.get_operations()]
    assert len(names) == 8
    assert [name for name in names if name[0] == "w"] == [
        "w/Initializer/zeros",
        "w",
        "w/Assign",
        "w/read",
    ]
    with tf.compat.v1.Session(graph=graph) as session:
        with pytest.raises(tf.errors.FailedPreconditionError):
            session.run("w/read:0")
        session.run("w/Assign")
        assert not session.run("w/read:0").any()


def test_how_an_added_op_becomes_a_node_def(example):
    node = example("concat")["graph"].as_graph_def().node[-1]
    assert node.name == node.op == "Concat"
    assert list(node.input) == ["axis", "left", "right", "^ready"]
    assert (node.attr["N"].i, list(node.attr["_class"].list.s)) == (2, [b"loc:@left"])
    assert node.device == "/device:CPU:0"
