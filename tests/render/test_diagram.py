import pytest
from projects import SMALL_GRAPH, node, node_names, text_of

from sphinxext.tfops import child
from sphinxext.tfops.proto.text import parse_text


def boxes(page):
    return [
        [text_of(text) for text in box.select("text")] for box in page.select(".tf-diagram .tf-box")
    ]


def test_boxes_link_to_entries_and_edges_show_shapes(project):
    shaped = 'attr { key: "shape" value { shape { dim { size: -1 } dim { size: 7 } } } }'
    body = SMALL_GRAPH.replace('name: "a"', f'name: "a" {shaped}')
    page = project.graph(body=body + 'node { name: "done" op: "NoOp" input: "^sum" }')
    assert sorted(boxes(page)) == [
        ["AddV2", "sum"],
        ["Mul", "product"],
        ["NoOp", "done"],
        ["a", "input"],
        ["b", "input"],
        ["sum:0", "output"],
    ]
    assert page.select_one(".tf-diagram .tf-math a")["href"] == "#" + node(page, "product")["id"]
    assert "?×7" in text_of(page.select_one(".tf-diagram"))
    assert len(page.select(".tf-edge [stroke-dasharray]")) == 1
    assert "Mul; AddV2" in page.select_one(".tf-diagram svg")["aria-label"]
    assert not project.graph(body=body, no_diagram=True).select("svg")


def flat_graph(project, wire):
    """A graph with no name scopes. `wire` gets a function that adds a node."""
    graph_def = parse_text(SMALL_GRAPH.splitlines()[1], "GraphDef")

    def add(op, *inputs):
        added = graph_def.node.add(name=f"n{len(graph_def.node)}", op=op, input=inputs)
        added.attr["T"].type = 1
        if op == "AddN":
            added.attr["N"].i = len(inputs)
        return added.name

    wire(add)
    project.write("g.pb", graph_def.SerializeToString())
    return project.graph("g.pb", max_nodes=100)


def test_repeated_blocks_collapse_without_name_scopes(project):
    def wire(add):
        x = "a"
        for _ in range(200):
            x = add("AddV2", x, add("MatMul", add("Relu", add("MatMul", x, x)), x))

    titles = [box[0] for box in boxes(flat_graph(project, wire))]
    assert titles == [
        "a",
        "MatMul, Relu",
        "MatMul",
        "AddV2",
        "199 more like the block above",
        "n800:0",
    ]


@pytest.mark.parametrize("shape", ["wide", "tangled"])
def test_any_graph_fits(project, shape):
    def wide(add):
        add("AddN", *(add("Neg", add("Relu" if n % 2 else "Elu", "a")) for n in range(1500)))

    def tangled(add):
        names = ["a"]
        for n in range(1, 3000):
            names.append(add("AddV2", names[-1], names[n * 7919 % 104729 % n]))

    page = flat_graph(project, wide if shape == "wide" else tangled)
    assert 3 <= len(boxes(page)) <= 150
    assert float(page.select_one("svg")["width"].removesuffix("pt")) <= 4000


def test_past_the_time_limit_the_page_keeps_its_list_and_says_why(project):
    project.configure(tfops_diagram_timeout=0.001)
    project.page("index", project.directive("tf-graph", body=SMALL_GRAPH))
    build = project.build()
    (warning,) = build.warnings
    assert "[tfops.diagram]" in warning
    assert "did not finish in 0.001 s" in text_of(build.page().select_one(".tf-notice"))
    assert len(node_names(build.page())) == 4


def test_a_layout_is_cached(project, monkeypatch):
    project.graph(body=SMALL_GRAPH)
    monkeypatch.delattr(child, "run_job")
    assert project.graph(body=SMALL_GRAPH, caption="Changed").select(".tf-diagram svg")


def test_a_small_graph_keeps_its_boxes_apart_and_says_which_outputs_it_marks(project):
    page = flat_graph(project, lambda add: [add("Neg", "a") for _ in range(10)])
    assert [box[0] for box in boxes(page)].count("Neg") == 10
    assert "Only the first 8 of 10 outputs" in text_of(page.select_one(".tf-figure"))
