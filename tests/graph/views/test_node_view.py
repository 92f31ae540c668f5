import re

import pytest
from projects import SMALL_GRAPH, node, node_names, rows, text_of


@pytest.fixture
def save(project, tf):
    """Builds a TensorFlow 1 graph with a function, and saves it in the project."""

    def run(build, **options):
        with tf.Graph().as_default() as graph:
            build(tf.compat.v1)
        project.write("graph.pb", graph.as_graph_def(**options).SerializeToString())
        return "graph.pb"

    return run


def test_nodes_are_in_dependency_order_with_file_order_for_ties(either_project):
    page = either_project.graph(body=SMALL_GRAPH)
    assert node_names(page) == ["a", "b", "product", "sum"]
    product = node(page, "product")
    assert rows(product) == [
        "x ← a float32[…]",
        "y ← b float32[…]",
        "z → sum float32[…]",
        "T = float32 Element type of the inputs x and y, and of the output z.",
    ]
    assert product.select_one(".tf-input a")["href"] == "#" + node(page, "a")["id"]


def test_the_eight_nodes_of_a_reference_variable(project, save):
    def build(v1):
        2 * v1.placeholder("float32")
        v1.constant(3.0)
        v1.get_variable("w", [2, 3], initializer=v1.zeros_initializer(), use_resource=False)

    page = project.graph(save(build))
    assert node_names(page) == [
        *("Placeholder", "mul/x", "mul", "Const"),
        *("w/Initializer/zeros", "w", "w/Assign", "w/read"),
    ]
    assert "ref → w/Assign, w/read float32_ref[2,3]" in rows(node(page, "w"))
    assert "colocated with w" in rows(node(page, "w/read"))
    assert rows(page, ".tf-header .tf-terminal") == [
        "input Placeholder:0 float32[…] (unknown rank)",
        "output mul:0 float32[…] (unknown rank)",
    ]


def test_what_only_training_takes_from_an_iterator_is_an_input_too(project, save, tf):
    def build(v1):
        data = tf.data.Dataset.from_tensors(([[1.0, 2.0]], [[3.0]]))
        x, labels = v1.data.make_one_shot_iterator(data).get_next("next")
        y = v1.matmul(x, [[1.0], [2.0]], name="y")
        v1.reduce_mean(v1.square(y - labels), name="loss")

    path = save(build)
    page = project.graph(path, view="nodes", outputs="y")
    assert rows(page, ".tf-header .tf-terminal") == [
        "inputs next:0 float32[1,2] (if not fed, the input pipeline supplies it)",
        "next:1 float32[1,1] (the outputs don't depend on it)",
        "output y:0 float32[1,1]",
    ]
    assert page.find(id="input-graph/next.3a.1")
    assert re.findall(r"next:\d", text_of(page.select_one("pre"))) == ["next:0"]
    assert "next:1" not in text_of(project.graph(path, outputs="y", view="model"))


def test_lists_ports_controls_and_devices(project, save):
    def build(v1):
        left, right = v1.split(v1.placeholder("float32", [4, 2], name="x"), 2, name="halves")
        axis = v1.constant(1, name="axis")
        with v1.control_dependencies([v1.no_op("first")]), v1.device("/GPU:0"):
            v1.raw_ops.Concat(concat_dim=axis, values=[right, left], name="joined")

    page = project.graph(save(build, add_shapes=True))
    found = rows(node(page, "joined"))
    assert found[:4] == [
        "concat_dim ← axis int32[] = 1 Axis 1, counted from 0.",
        "values ← halves:1 float32[2,2]",
        "← halves float32[2,2]",
        "output → the output joined:0 float32[2,4]",
    ]
    assert found[-2:] == ["after first (control)", "device /device:GPU:0"]
    assert "output[1] → joined float32[2,2]" in rows(node(page, "halves"))


def test_stripped_defaults_are_restored_and_marked(project):
    body = (
        SMALL_GRAPH
        + """
    node { name: "m" op: "MatMul" input: "a" input: "b" attr { key: "T" value { type: DT_FLOAT } }
           attr { key: "transpose_b" value { b: false } } }"""
    )
    found = rows(node(project.graph(body=body), "m"), ".tf-defaults .tf-attr")
    assert found[0].startswith("transpose_a = false (default, not in the file) ")
    assert found[1].startswith("transpose_b = false (default) ")


def test_a_loop_lists_every_node_once(project, save, tf):
    def build(v1):
        v1.disable_control_flow_v2()
        try:
            v1.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
        finally:
            v1.enable_control_flow_v2()

    names = node_names(project.graph(save(build)))
    graph_def = tf.compat.v1.GraphDef.FromString((project.source / "graph.pb").read_bytes())
    assert sorted(names) == sorted(one.name for one in graph_def.node)
    assert names.index("while/Merge") < names.index("while/NextIteration")


def test_functions_are_listed_and_calls_link_to_them(project, save, tf):
    @tf.function
    def distinct(values):
        return tf.unique(values, name="u").idx + 1

    page = project.graph(save(lambda v1: distinct(v1.placeholder("int32"))))
    function = page.select_one(".tf-function")
    assert node(page, "PartitionedCall").select_one(".tf-attr a")["href"] == "#" + function["id"]
    assert function["id"] == "function-graph/__inference_distinct"
    assert "x ← u:1 int32[?]" in rows(node(function, "add"))
    assert "idx → add int32[?]" in rows(node(function, "u"))


def test_an_unknown_op_shows_what_the_file_says(project):
    body = (
        SMALL_GRAPH
        + """
    node { name: "odd" op: "Odd" input: "sum" attr { key: "knob" value { i: 7 } } }
    node { name: "next" op: "Odd" input: "odd:2" }"""
    )
    page = project.graph(body=body)
    assert rows(node(page, "odd")) == ["input 0 ← sum float32[…]", "output 2 → next", "knob = 7"]
    assert "a library that registers Odd" in text_of(page.select_one(".tf-header"))


def test_tensors_show_a_few_numbers_and_strings_only_on_request(project, save, tf):
    def build(v1):
        v1.identity(v1.constant("/home/someone/key.pem", name="secret"))
        v1.constant([float(n) for n in range(5000)], name="big")

    path = save(build)
    page = project.graph(path)
    assert "float32[5000] [0.0, 1.0, 2.0, 3.0, …] (5,000 values)" in text_of(node(page, "big"))
    output = project.root / "html"
    assert not [f for f in output.rglob("*") if f.is_file() and b"someone" in f.read_bytes()]
    assert '"/home/someone/key.pem"' in text_of(node(project.graph(path, strings=True), "secret"))


def test_filters_and_the_limit_say_what_they_leave_out(either_project):
    options = {"include": "a p* s*", "exclude": "a", "max_nodes": 1, "view": "nodes"}
    page = either_project.graph(body=SMALL_GRAPH, **options)
    assert node_names(page) == ["product"]
    assert not node(page, "product").select(".tf-row a")
    assert "with 1 left" in text_of(page.select_one(".tf-notice"))
    assert "This page leaves out 2 nodes." in rows(page, ".tf-footer > *")
    assert rows(page, ".tf-footer .tf-row")[-1] == "ops in the file Placeholder 2, AddV2 1, Mul 1"


def test_a_broken_graph_renders_with_one_warning_and_findings_on_its_nodes(either_project):
    p = either_project
    broken = SMALL_GRAPH.replace('input: "b"', 'input: "gone"').replace('"AddV2"', '"Neg"')
    p.page("index", p.directive("tf-graph", body=broken))
    build = p.build()
    (warning,) = build.warnings
    assert "2 faults" in warning
    assert "[tfops.invalid]" in warning
    assert "'gone'" in text_of(node(build.page(), "product").select_one(".tf-finding"))
    assert "y ← gone not in the file" in rows(node(build.page(), "product"))


def test_the_target_version_warns_of_what_decides(project):
    body = (
        SMALL_GRAPH
        + """
    node { name: "e" op: "Erfinv" input: "a" attr { key: "T" value { type: DT_FLOAT } } }"""
    )
    project.configure(tfops_target_version="2.0")
    project.page("index", project.directive("tf-graph", body=body))
    build = project.build()
    (warning,) = build.warnings
    assert "doesn't load in TensorFlow 2.0" in warning
    assert "Erfinv" in warning
    assert "TensorFlow 2.1 or later" in text_of(build.page().select_one(".tf-needs"))
    project.configure(tfops_target_version="2.1")
    assert project.build().warnings == []
    project.configure(tfops_target_version=2.10)
    assert "write it as a string" in project.build().warnings[0]


def test_authors_notes_stand_in_place(either_project):
    p = either_project
    p.write("g.pbtxt", SMALL_GRAPH)
    marker = ": " if p.syntax == "md" else "  "
    notes = {
        "product": f"Uses {p.role('tfop', 'Mul')}.",
        "a:0": "The *first* one.",
        "produkt": "Old.",
    }
    body = "\n\n".join(f"{term}\n{marker}{note}" for term, note in notes.items())
    p.page("index", p.directive("tf-graph", "g.pbtxt", body))
    build = p.build()
    (warning,) = build.warnings
    assert "'produkt'; did you mean 'product'" in warning
    assert node(build.page(), "product").select_one(".tf-authored a")["href"].endswith("/Mul")
    assert build.page().select_one(".tf-header .tf-authored em").get_text() == "first"
    assert "Old." not in text_of(build.page())
