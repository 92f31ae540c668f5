"""What pages and commands say of runtimes. The verdicts themselves are tested in graph/compat."""

import json

import pytest
from analysed import node, placeholder
from projects import text_of

from sphinxext.tfops.cli import main

FLOAT = "type: DT_FLOAT"
PLAIN = placeholder("x", -1, 4) + node("soft/Softplus", "Softplus", "x", T=FLOAT)
WORDY = (
    node("text", "Placeholder", dtype="type: DT_STRING", shape="shape { dim { size: 1 } }")
    + node("words/lower", "StringLower", "text")
    + node("words/number", "StringToNumber", "words/lower", out_type=FLOAT)
    + node("head/Relu", "Relu", "words/number", T=FLOAT)
)


@pytest.fixture
def check(tmp_path, capsys):
    def run(graph, *options):
        path = tmp_path / "g.pbtxt"
        path.write_text(graph)
        return main(["check", str(path), *options]), *capsys.readouterr()

    return run


def test_a_page_says_nothing_of_runtimes_unasked(project):
    assert not project.graph(body=WORDY).select(".tf-runtime")


def test_each_runtime_has_a_line_in_the_authors_order(either_project):
    page = either_project.graph(body=PLAIN, runtimes="XLA, tflite onnx tfjs xla")
    lines = [text_of(line).partition(" (")[0] for line in page.select(".tf-runtime")]
    titles = ("XLA", "TensorFlow Lite", "ONNX", "TensorFlow.js")
    assert lines == [f"{title}: no known obstacle" for title in titles]


@pytest.mark.parametrize("view", ["summary", "layers", "model", "nodes"])
def test_an_obstacle_names_its_layer(project, view):
    project.page("index", project.directive("tf-graph", "", WORDY, runtimes="tflite", view=view))
    build = project.build()
    assert (build.warnings, build.broken_links()) == ([], [])
    (fold,) = build.page().select(".tf-runtime")
    assert text_of(fold.summary) == (
        "TensorFlow Lite: needs Select TF ops for StringLower, StringToNumber"
    )
    assert "StringLower, in words" in text_of(fold)


@pytest.mark.parametrize("builder", ["text", "latex", "man"])
def test_other_builders_give_the_verdict(project, builder):
    project.page("index", project.directive("tf-graph", "", WORDY, runtimes="xla", no_diagram=True))
    build = project.build(builder)
    files = [path for path in build.out.iterdir() if path.suffix in (".txt", ".tex", ".1")]
    assert build.warnings == []
    assert any("stopped by Placeholder, StringLower" in path.read_text() for path in files)


def test_a_misspelt_runtime_gets_one_warning(project):
    project.page("index", project.directive("tf-graph", "", PLAIN, runtimes="tensorrt"))
    log = "\n".join(project.build().warnings)
    assert (log.count("ERROR"), log.count("WARNING")) == (1, 0)
    assert "the runtimes are tflite, tfjs, onnx and xla" in log


def test_check_exits_with_1_only_for_a_runtime_that_was_asked_about(check):
    assert check(WORDY)[0] == 0
    assert check(PLAIN, "--runtimes", "tflite,tfjs", "--runtimes", "onnx xla")[0] == 0
    status, out, _ = check(WORDY, "--runtimes", "tflite", "--json")
    assert status == 1
    assert json.loads(out)["runtimes"]["tflite"]["blockers"] == ["StringLower", "StringToNumber"]


def test_only_what_the_outputs_need_is_weighed(check):
    assert check(WORDY + PLAIN, "--runtimes", "xla")[0] == 1
    assert check(WORDY + PLAIN, "--runtimes", "xla", "--outputs", "soft/Softplus")[0] == 0


def test_a_choice_of_outputs_needs_a_runtime(check):
    status, _, err = check(PLAIN, "--outputs", "soft/Softplus")
    assert (status, "only bears on --runtimes" in err) == (2, True)


def test_a_tensorflow_js_model_is_weighed_only_for_tensorflow_js(project, tmp_path, capsys):
    x = {"name": "x", "op": "Placeholder", "attr": {"dtype": {"type": "DT_FLOAT"}}}
    y = {"name": "y", "op": "Relu", "input": ["x"], "attr": {"T": {"type": "DT_FLOAT"}}}
    path = tmp_path / "model.json"
    topology = {"node": [x, y], "versions": {}}
    path.write_text(json.dumps({"format": "graph-model", "modelTopology": topology}))
    advice = "for TensorFlow Lite, give the model it was made from"
    assert main(["check", str(path), "--runtimes", "tfjs"]) == 0
    assert main(["check", str(path), "--runtimes", "tflite"]) == 2
    assert advice in capsys.readouterr().err
    project.page("index", project.directive("tf-graph", f"/{path}", runtimes="tflite"))
    (warning,) = project.build().warnings
    assert advice in warning


def test_an_entry_says_where_its_op_runs(project):
    project.page("index", project.directive("tf-ops", "Softplus StringLower"))
    page = project.build().page()
    soft, lower = (text_of(one.select_one("p.tf-facts")) for one in page.select(".tf-op"))
    assert "TensorFlow Lite: yes" in soft
    assert "TensorFlow Lite: with Select TF ops" in lower
    assert "XLA: no" in lower
