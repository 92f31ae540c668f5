"""Which graph a trace, a log or a folder stands for."""

import os

import pytest
from event_files import record
from projects import node_names, text_of

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.readers import locate, read_graph
from sphinxext.tfops.proto.text import parse_text


def graph_text(name):
    return f'node {{ name: "{name}" op: "NoOp" }}'


def model(name):
    return f'meta_graphs {{ meta_info_def {{ tags: "serve" }} graph_def {{ {graph_text(name)} }} }}'


def log(*names, time=1.0):
    graphs = (parse_text(graph_text(name), "GraphDef").SerializeToString() for name in names)
    return record(time, file_version="2") + b"".join(record(time, graph_def=it) for it in graphs)


def shown(project, files):
    for name, content in files.items():
        project.write(f"in/{name}", content)
    graph = read_graph(project.source / "in")
    return graph.nodes[0].name, graph.chosen


FOLDERS = {
    "time in the name": (
        {"tfevents.9.a": log("old"), "tfevents.10.a": log("new")},
        "tfevents.10.*",
    ),
    "same second": (
        {"tfevents.9.b": log("old", time=9.1), "tfevents.9.a": log("new", time=9.2)},
        "tfevents.9.*",
    ),
    "same time": (
        {"tfevents.9.a.1.9": log("old"), "tfevents.9.a.1.10": log("new")},
        "tfevents.9.*.1.10",
    ),
    "renamed": ({"b.tfevents": log("old"), "a.tfevents": log("new", time=2)}, "a.tfevents"),
    "newer without a graph": (
        {"tfevents.1": log("new"), "tfevents.2": log(), "tfevents.3": b""},
        "tfevents.1",
    ),
    "last in the file": ({"tfevents.1": log("old", "new")}, "tfevents.1"),
    "growing": ({"tfevents.1": log("new") + record(2, step=5)[:15]}, "tfevents.1"),
    "subfolders": (
        {"tfevents.3": log(), "a/train/tfevents.1": log("new"), "a/validation/tfevents.2": log()},
        "a/train/tfevents.1",
    ),
    "equal runs": ({"a/tfevents.2": log("new"), "b/tfevents.1": log("new")}, "a/tfevents.2"),
    "a run's own parts": (
        {"tfevents.1": log("new"), "eval/tfevents.2": log("x"), "1/saved_model.pbtxt": model("x")},
        "tfevents.1",
    ),
    "versions": (
        {"9/saved_model.pbtxt": model("old"), "10/saved_model.pbtxt": model("new"), "2/x": ""},
        "version 10",
    ),
    "versions below": ({"export/3/saved_model.pbtxt": model("new")}, "version 3 in export"),
    "own folder": ({"saved_model.pbtxt": model("new")}, ""),
}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_stands_for_its_newest_graph(project, name):
    files, chosen = FOLDERS[name]
    assert shown(project, files) == ("new", chosen)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("events.out.tfevents.9.zebra", "events.out.tfevents.9.*"),
        ("tfevents.9.zebra-1.corp.org.77.0.v2", "tfevents.9.*.77.0.v2"),
        ("tfevents.9.zebra.77.2.b", "tfevents.9.*.77.2.b"),
        ("tfevents.9.zebra.local.v2", "tfevents.9.*.v2"),
        ("tfevents.9.10.1.2.3", "tfevents.9.*"),
        ("tfevents.9.10.1.2.3.77.0", "tfevents.9.*.77.0"),
        ("May01_10-00-00_zebra/tfevents.9.zebra.77.0", "May01_10-00-00_*/tfevents.9.*.77.0"),
    ],
)
def test_the_machine_that_wrote_a_log_is_not_named(project, name, published):
    assert shown(project, {name: log("new")}) == ("new", published)


def test_modification_times_play_no_part(project):
    os.utime(project.write("in/tfevents.2", log("new")), (1, 1))
    assert shown(project, {"tfevents.1": log("old")})[0] == "new"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"1/saved_model.pb": model("a"), "2/variables/v": ""}, "version 2 has no saved_model.pb"),
        ({"1/saved_model.pb": model("a"), "2/saved_model.pb": ""}, "2/saved_model.pb: .* empty"),
        ({"a/tfevents.1": log("a"), "b/c/tfevents.2": log("b")}, "give one of them: a, b/c$"),
        ({"a/tfevents.1": log("a"), "m/saved_model.pb": model("a")}, "give one of them: a, m$"),
        ({"tfevents.1": log("a"), "tfevents.2": log("b")[:-9]}, "tfevents.2: .* being written"),
        ({"tfevents.1": log("a"), "tfevents.2": "version https://git-lfs"}, "tfevents.2: .* LFS"),
        ({"train/tfevents.1": log()}, "no event file in this folder holds a graph"),
    ],
)
def test_no_other_graph_stands_in(project, files, message):
    with pytest.raises(InputError, match=message):
        shown(project, files)


def test_the_search_of_subfolders_ends(project, monkeypatch):
    project.write("in/a/tfevents.1", log("new"))
    (project.source / "in/loop").symlink_to(project.source / "in")
    assert shown(project, {})[0] == "new"
    monkeypatch.setattr(locate, "MAX_SUBFOLDERS", 1)
    with pytest.raises(InputError, match="more than 1 subfolders"):
        shown(project, {})


def rebuilt(project):
    build = project.build()
    assert build.warnings == []
    header = text_of(build.page().select_one(".tf-header"))
    assert str(project.root) not in header
    return node_names(build.page()), header


def test_a_page_follows_new_versions(project):
    project.write("m/1/saved_model.pb", model("one"))
    project.page("index", project.directive("tf-graph", "m", view="nodes", no_diagram=True))
    assert "version 1" in rebuilt(project)[1]
    assert project.build().read == []
    (project.source / "m/2").mkdir()
    (warning,) = project.build().warnings
    assert "version 2 has no saved_model.pb" in warning
    project.write("m/2/saved_model.pb", model("two"))
    names, header = rebuilt(project)
    assert names == ["two"]
    assert "version 2" in header


def test_a_page_follows_a_link_to_a_version(project):
    link = project.source / "latest"
    project.page("index", project.directive("tf-graph", "latest", view="nodes", no_diagram=True))
    for version in "12":
        link.unlink(missing_ok=True)
        link.symlink_to(project.write(f"m/{version}/saved_model.pb", model("a")).parent)
        assert f"version {version}" in rebuilt(project)[1]


def test_a_page_follows_new_runs(project):
    project.write("logs/train/tfevents.1", log("one"))
    project.write("logs/train/tfevents.2", log())
    project.page("index", project.directive("tf-graph", "logs", view="nodes", no_diagram=True))
    assert rebuilt(project)[0] == ["one"]
    for number, name in ((2, "two"), (3, "three")):
        project.write(f"logs/train/tfevents.{number}", log(name))
        names, header = rebuilt(project)
        assert names == [name]
        assert f"train/tfevents.{number}" in header


@pytest.fixture
def traced(tf, tmp_path):
    """Traces a call, and gives the ops of the graph that is read from the log."""
    from tensorflow.python.ops import summary_ops_v2 as summary

    def trace(call):
        writer = summary.create_file_writer_v2(str(tmp_path))
        summary.trace_on(graph=True)
        call(tf.ones([2, 2]))
        with writer.as_default():
            summary.trace_export("step", step=0)
        writer.close()
        graph = read_graph(tmp_path)
        ops = {node.op for node in graph.nodes} - {"_Arg", "_Retval", "Identity", "NoOp"}
        return ops, graph.chosen.partition(", ")[2]

    return trace


def function(tf, body):
    return tf.function(body, autograph=False)


def test_eager_ops_around_a_function_are_passed_over(tf, traced):
    def call(x):
        tf.concat([x] * 11, 0)
        function(tf, tf.sin)(x)
        tf.nn.top_k(x)

    assert traced(call) == ({"Sin"}, "")


def test_a_trace_of_eager_ops_has_no_graph(tf, traced):
    with pytest.raises(InputError, match=r"trace a call of a tf\.function"):
        traced(tf.math.lgamma)


def test_a_caller_wins_over_the_function_that_it_calls(tf, traced):
    inner = function(tf, lambda x: tf.exp(tf.abs(tf.sin(x))))
    outer = function(tf, lambda x: inner(x))
    ops, chosen = traced(lambda x: (outer(x), inner(x), function(tf, tf.cos)(x)))
    assert (ops, chosen) == ({"PartitionedCall"}, "the largest of 3 traced functions")


def test_the_initializer_of_a_functions_variables_is_passed_over(tf, traced):
    made = []

    def scale(x):
        made[:] = made or [tf.Variable(tf.random.normal([2]) * 2 + 1)]
        return x * made[0]

    assert traced(function(tf, scale)) == ({"ReadVariableOp", "Mul"}, "")


def test_a_tapes_backward_pass_is_passed_over(tf, traced):
    def call(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(tf, lambda x: tf.sin(x @ x))(x)
        tape.gradient(y, x)

    assert traced(call) == ({"MatMul", "Sin"}, "")


def test_a_function_of_one_op_and_no_result_is_no_eager_op(tf, traced):
    total = tf.Variable(tf.zeros([2, 2]))

    def add(x):
        total.assign_add(x, read_value=False)

    assert traced(function(tf, add)) == ({"AssignAddVariableOp"}, "")
