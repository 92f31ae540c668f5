"""The layer table, in each view and each format."""

import json
import re
from xml.etree import ElementTree

import pytest
from projects import node, node_names, rows, text_of
from towers import tower

from sphinxext.tfops.cli import main
from sphinxext.tfops.graph.views import build as view_builder

LONG = "a_layer_with_a_name_that_is_much_longer_than_any_column"


def cells(row):
    return [text_of(cell) for cell in row.select_one(".tf-cells").find_all(recursive=False)]


def row_of(page, label):
    return next(row for row in page.select(".tf-layers .tf-layer") if cells(row)[0] == label)


def show(project, blocks, body="", **options):
    project.write("g.pbtxt", tower(blocks))
    return project.graph("g.pbtxt", body, no_diagram=True, **options)


@pytest.mark.parametrize(
    ("view", "row_count", "node_count"),
    [("summary", 0, 0), ("layers", 3, 0), ("model", 3, 8), ("nodes", 3, 12)],
)
def test_each_view_adds_to_the_last(either_project, view, row_count, node_count):
    page = show(either_project, 1, view=view)
    assert page.select(".tf-header")
    assert (len(page.select(".tf-layer")), len(node_names(page))) == (row_count, node_count)


def test_a_row_opens_on_its_weights_and_nodes_and_rows_add_up(project):
    page = show(project, 1, view="model")
    wide = row_of(page, "block1_wide")
    assert cells(wide)[1:] == ["Dense, 8 units, relu", "[?,8]", "40", "32"]
    assert rows(wide, ".tf-weight") == [
        "weight net/block1_wide/kernel float32[4,8] 32 values",
        "weight net/block1_wide/bias float32[8]",
    ]
    assert node_names(wide) == [f"net/block1_wide/{name}" for name in ("MatMul", "add", "Relu")]
    assert rows(page, ".tf-total") == ["Total 76 64"]


@pytest.mark.parametrize(("depth", "is_open"), [(1, False), (2, True)])
def test_depth_opens_blocks(project, depth, is_open):
    page = show(project, 20, view="layers", depth=depth)
    assert row_of(page, "block7_wide").find_parent("details").has_attr("open") is is_open


def test_a_weight_of_unknown_size_is_not_counted_as_nothing(project):
    project.write("g.pbtxt", tower(1).replace("dim { size: 4 } dim { size: 8 }", "unknown_rank: 1"))
    page = project.graph("g.pbtxt", view="layers", no_diagram=True)
    assert [cells(row_of(page, f"block1_{part}"))[3] for part in ("wide", "narrow")] == ["?", "36"]


def test_only_default_values_are_called_so(project):
    product = node(show(project, 1, view="model"), "net/block1_wide/MatMul")
    assert "T" not in rows(product, ".tf-defaults .tf-attr > :first-child")
    assert rows(product, "summary")[0] == "also: T float32"
    assert rows(product, "summary")[1].startswith("at their defaults: transpose_a false")


def test_a_long_model_says_each_thing_once_and_keeps_every_node(project):
    page = show(project, 100, view="model")
    assert len(node_names(page)) == 602
    assert len(str(page.select_one(".tf-list")).encode()) < 602 * 900
    assert len(page.select(".tf-node .tf-note")) == len({*rows(page, ".tf-node-op")})
    assert all(text_of(one.select_one(".tf-meaning")) for one in page.select(".tf-attr"))
    later = node(page, "net/block9_wide/MatMul")
    assert rows(later) == [
        "a ← net/block8_narrow/Relu float32[?,4]",
        "b ← kernel",
        "product float32[?,8]",
    ]
    explained = page.find(id=later.select_one(".tf-digest a")["href"][1:])
    assert rows(explained, ".tf-defaults .tf-attr")[0].startswith("transpose_a = false")


def test_a_branch_names_the_rows_that_hold_its_nodes(project, tf):
    kernel = tf.ones([2, 2])

    @tf.function
    def choose(x):
        return tf.cond(x[0, 0] > 0, lambda: tf.matmul(x, kernel, name="product"), lambda: -x)

    graph = choose.get_concrete_function(tf.TensorSpec([None, 2])).graph
    project.write("g.pb", graph.as_graph_def().SerializeToString())
    page = project.graph("g.pb", view="model", no_diagram=True)
    then = page.select_one(".tf-function")
    linked = [page.find(id=link["href"][1:]) for link in then.select("a[href^='#layer-']")]
    assert "cond/then/product" in [name for part in (then, *linked) for name in node_names(part)]
    assert text_of(then.summary).endswith(" 1 node")


def test_past_the_limit_a_bare_graph_opens_as_a_model_and_every_row_leads_somewhere(project):
    project.write("g.pbtxt", tower(10))
    project.page("index", project.directive("tf-graph", "g.pbtxt", max_nodes=30))
    build = project.build()
    page = build.page()
    assert (build.warnings, build.broken_links()) == ([], [])
    assert len(page.select(".tf-layer .tf-node")) == 29
    assert text_of(row_of(page, "block10_narrow")).endswith("3 nodes, not listed")


def test_a_file_that_outgrows_the_limit_keeps_its_anchors_links_and_notes(project):
    project.write("g.pbtxt", 'node { name: "init" op: "NoOp" }' + tower(10))

    def built(body="", **options):
        graph = project.directive("tf-graph", "g.pbtxt", body, name="m", max_nodes=30, **options)
        project.page("index", ":tfnode:`m:init`", graph)
        build = project.build()
        assert (build.warnings, build.broken_links()) == ([], [])
        return build.page()

    nodes, model = built(view="nodes"), built()
    assert "init" in node_names(nodes) and "init" not in node_names(model)
    assert all(model.find(id=one["id"]) for one in nodes.select(".tf-node"))
    assert text_of(model.find(id="node-m/init").parent).startswith("Only the nodes that compute")
    noted = built("init\n  Run it first.")
    assert text_of(node(noted, "init").select_one(".tf-authored")) == "Run it first."
    assert project.build("latex").warnings == []


def test_the_model_is_followed_once_for_all_its_views(project, monkeypatch):
    calls, build_layers = [], view_builder.build_layers
    monkeypatch.setattr(
        view_builder, "build_layers", lambda *given: calls.append(1) or build_layers(*given)
    )
    project.write("g.pbtxt", tower(2))
    views = ("nodes", "model", "layers", "summary")
    project.page("index", *(project.directive("tf-graph", "g.pbtxt", view=it) for it in views))
    assert project.build("text").warnings == []
    assert len(calls) == 1


@pytest.fixture
def book(project):
    project.write("g.pbtxt", tower(40).replace("block40_narrow", LONG))
    notes = "block2_wide\n  Widens *it*.\n\nblock3_wide\n  - One.\n  - Two."
    graph = project.directive(
        "tf-graph", "g.pbtxt", notes, view="layers", name="g", no_diagram=True
    )
    project.page("index", ":tfnode:`g:block39_wide`", graph)
    return project


@pytest.mark.parametrize(("builder", "name"), [("text", "index.txt"), ("man", "test.1")])
def test_in_fixed_width_text_numbers_line_up_and_a_note_follows_its_row(book, builder, name):
    build = book.build(builder)
    assert build.warnings == []
    lines = [line for line in (build.out / name).read_text("utf-8").splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith(".")]
    place = next(index for index, line in enumerate(lines) if "block2_wide" in line)
    assert "Widens" in lines[place + 1]
    assert any(line.strip() == LONG for line in lines)
    assert len({len(line) for line in lines if "Dense" in line and "[?," in line}) == 1


def test_an_epub_is_well_formed(book):
    build = book.build("epub")
    assert (build.warnings, build.broken_links()) == ([], [])
    assert "Widens" in "".join(ElementTree.parse(build.out / "index.xhtml").getroot().itertext())


def test_in_a_pdf_names_fit_and_a_link_lands_on_its_row(book):
    build = book.build("latex")
    assert build.warnings == []
    source = (build.out / "test.tex").read_text("utf-8")
    places = [source.index(f"layer-g/net/block2_{part}") for part in ("wide", "narrow")]
    assert places[0] < source.index("Widens") < places[1]
    assert not re.search(r"undefined|multiply.defined|Overfull \\hbox", build.typeset())
    labels = (build.out / "test.aux").read_text("latin-1")
    pages = dict(re.findall(r"newlabel{index:layer-g/net/(\w+)}{{[^}]*}{(\d+)}", labels))
    assert int(pages["block1_wide"]) < int(pages["block39_wide"])


def test_the_terminal_keeps_a_long_name_whole_and_the_table_narrow(book, capsys):
    main(["show", str(book.source / "g.pbtxt"), "--view", "layers"])
    table = capsys.readouterr().out.partition("  Layer ")[2].splitlines()
    assert LONG in map(str.strip, table)
    assert table[-1].split() == ["Total", "3,040", "2,560"]
    assert max(map(len, table)) <= 110


@pytest.mark.parametrize(
    ("view", "node_count"), [("summary", 0), ("layers", 0), ("model", 122), ("nodes", 202)]
)
def test_json_is_the_same_in_each_view_but_for_its_nodes(project, capsys, view, node_count):
    main(["show", str(project.write("g", tower(20))), "--json", "--view", view, "--depth", "1"])
    found = json.loads(capsys.readouterr().out)
    assert found["inputs"] == [
        {"key": "images:0", "tensor": "images:0", "dtype": "float32", "shape": [None, 4]}
    ]
    assert (found["parameters"], found["multiply_adds"]) == (20 * 76, 20 * 64)
    keys = ("name", "kind", "shape", "parameters", "multiply_adds")
    assert [found["layers"][0][key] for key in keys] == [
        *("net/block1_wide", "Dense"),
        *([None, 8], 40, 32),
    ]
    assert (len(found["layers"]), len(found["nodes"])) == (41, node_count)
    last = {"name": "scores", "function": "", "op": "Softmax", "shapes": [[None, 4]]}
    assert found["nodes"][-1:] == ([last] if node_count else [])
