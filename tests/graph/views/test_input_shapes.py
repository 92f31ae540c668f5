"""The shapes that an author fixes, and those of the tensors that a signature feeds."""

from pathlib import Path

import pytest
from analysed import node, placeholder, shapes_by_name, sizes, view_of, weights

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.readers import Origin, read_graph
from sphinxext.tfops.values import Shape

FLOAT = "type: DT_FLOAT"
GRAPH = (
    node("in/x", "Placeholder", dtype=FLOAT, shape=f"shape {{ {sizes(-1, -1)} }}")
    + weights("w", 4, 3)
    + node("y", "MatMul", "in/x", "w", T=FLOAT)
)


def saved(tmp_path, graph, fed):
    ports = f'inputs {{ key: "rows" value {{ name: "{fed}" }} }} outputs {{ key: "y" value {{ name: "y:0" }} }}'
    (tmp_path / "saved_model.pbtxt").write_text(
        f'saved_model_schema_version: 1 meta_graphs {{ meta_info_def {{ tags: "serve" }} graph_def {{ {graph} }}'
        f' signature_def {{ key: "serving_default" value {{ {ports} }} }} }}'
    )
    return tmp_path


@pytest.mark.parametrize("name", ["rows", "in/x", "in/x:0"])
@pytest.mark.parametrize(
    "written",
    ["=2x4", "=2,4", "=[2,4]", " = [2, 4]", "=(2, 4),", "=2×4", "=2X4;", "=2 x 4", "=2, 4"],
)
def test_each_name_and_spelling(tmp_path, name, written):
    view = view_of(saved(tmp_path, GRAPH, "in/x:0"), name + written)
    assert [str(one.shape) for one in (*view.inputs, *view.outputs)] == ["[2,4]", "[2,3]"]


@pytest.mark.parametrize(
    "written",
    ["a=?x4 b=scalar", "a=-1,4,b=[]", "a=(None, 4)\nb=()", "a=[?,4];b=[]", "'a=?x4' \"b=[]\""],
)
def test_several_inputs(written):
    text = "".join(node(name, "Placeholder", dtype=FLOAT) for name in "ab")
    shapes = shapes_by_name(view_of(text + node("y", "Mul", "a", "b"), written))
    assert shapes == {"a": "[?,4]", "b": "[]", "y": "[?,4]"}


@pytest.mark.parametrize(
    "written", ["x", "2x4", "x=", "x= y=2", "x=2xfour", "x=-2", "x=[2,4", "x=2x", "x=2 4"]
)
def test_what_is_no_shape_is_refused(written):
    with pytest.raises(ValueError, match="NAME=SIZES"):
        view_of(GRAPH, written)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("in/z=2x4", "no input 'in/z'"),
        ("in/x=2x4x1", "the file gives it [?,?]"),
        ("in/x=2x5", "At 'y'"),
        ("in/x=2x4 in/x:0=3x4", "twice"),
    ],
)
def test_a_contradiction_gets_one_warning(project, written, words):
    project.page("index", project.directive("tf-graph", "", GRAPH, input_shapes=written))
    (warning,) = project.build().warnings
    assert warning.startswith("index.rst:4")
    assert words in warning


def test_only_the_way_to_the_outputs_must_fit():
    text = GRAPH + weights("labels", 32, 3) + node("loss", "Sub", "y", "labels")
    assert shapes_by_name(view_of(text, "in/x=2x4", outputs=["y"]))["y"] == "[2,3]"
    with pytest.raises(InputError, match="At 'loss'"):
        view_of(text, "in/x=2x4", outputs=["loss"])


def test_the_value_of_a_constant_that_is_fed_is_unknown(tmp_path):
    value = f"tensor {{ dtype: DT_INT32 tensor_shape {{ {sizes(2)} }} int_val: [2, 6] }}"
    text = placeholder("x", 12) + node("to", "Const", dtype="type: DT_INT32", value=value)
    text += node("y", "Reshape", "x", "to")
    assert shapes_by_name(view_of(text))["y"] == "[2,6]"
    assert shapes_by_name(view_of(saved(tmp_path, text, "to:0")))["y"] == "[?,?]"


def test_tensorflow_is_told_the_shapes(tf):
    graph = read_graph(Origin(Path(), GRAPH, infer_shapes=True))
    told = graph.reading.ask_tensorflow({"in/x": Shape((2, 4))})
    assert told[graph.nodes[-1]] == (Shape((2, 3)),)
