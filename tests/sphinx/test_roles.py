import pytest
from projects import CUSTOM_OPS, SMALL_GRAPH, Project

from sphinxext.tfops.registry.registry import Registry


def links(page):
    return {a.get_text(): a for a in page.select("div.body p a")}


def test_with_no_configuration_an_op_links_to_tensorflow_org(either_project):
    p = either_project
    p.page("index", p.role("tfop", "Conv2D"), p.role("tf:op", "sums <Sum>"), p.role("any", "Relu"))
    build = p.build()
    found = links(build.page())
    assert build.warnings == []
    assert found["Conv2D"]["href"] == "https://www.tensorflow.org/api_docs/python/tf/raw_ops/Conv2D"
    assert found["Conv2D"]["title"] == Registry().note("Conv2D").replace("`", "")
    assert found["sums"]["href"].endswith("/raw_ops/Sum")
    assert found["Relu"]["href"].endswith("/raw_ops/Relu")
    assert not build.page().select("link[href*=tfops], script[src*=tfops]")


def test_an_op_without_a_page_is_code_with_a_tooltip(project):
    project.page("index", ":tfop:`_FusedMatMul` :tfop:`TRTEngineOp`")
    build = project.build()
    assert build.warnings == []
    assert [bool(one["title"]) for one in build.page().select("abbr:has(code)")] == [True, True]


def test_a_documented_op_wins_and_keeps_its_case(either_project):
    p = either_project
    targets = ["If", "_If", "Conv2D.strides", "~Conv2D.filter", "Bakery>Knead", "it <Bakery>Knead>"]
    p.write("knead.cc", CUSTOM_OPS)
    p.page(
        "index", *(p.role("tfop", t) for t in targets), p.role("any", "Conv2D"), p.contents("a/ops")
    )
    p.page(
        "a/ops", p.directive("tf-ops", "If _If Conv2D"), p.directive("tf-ops", source="/knead.cc")
    )
    build = p.build()
    assert build.warnings == []
    assert {
        text: a["href"].removeprefix("a/ops.html#") for text, a in links(build.page()).items()
    } == {
        "If": "op-If",
        "_If": "op-_If",
        "Conv2D.strides": "op-Conv2D.strides",
        "filter": "op-Conv2D.filter",
        "Bakery>Knead": "op-Bakery>Knead",
        "it": "op-Bakery>Knead",
        "Conv2D": "op-Conv2D",
    }
    assert build.broken_links() == []


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("Conv2d", "unknown op 'Conv2d'; did you mean 'Conv2D'"),
        ("Conv2D.stride", "did you mean 'strides'"),
        ("tf.raw_ops.Mul", "unknown op 'tf.raw_ops.Mul'; did you mean 'Mul'"),
        ("Zzzzzz", "tfops_sources"),
    ],
)
def test_a_typo_warns_once_and_suggests(either_project, target, message):
    either_project.page("index", either_project.role("tfop", target))
    (warning,) = either_project.build().warnings
    assert warning.startswith(f"index.{either_project.syntax}:")
    assert message in warning
    assert "[tfops.unknown-op]" in warning


def test_a_warning_can_be_suppressed(project):
    project.configure(suppress_warnings=["tfops.unknown-op"])
    project.page("index", ":tfop:`Nope`")
    assert project.build().warnings == []


@pytest.mark.parametrize("builder", ["html", "epub"])
def test_a_typo_that_sphinx_copies_warns_once(project, builder):
    project.page("index", ".. contents::", ":tfop:`Nope`\n" + "-" * 12)
    (warning,) = project.build(builder).warnings
    assert warning.startswith("index.rst:6: ")


def test_markdown_links_reach_an_op(tmp_path):
    p = Project(tmp_path, "md")
    p.page("index", "[one](#op-Conv2D) [](#op-Conv2D) [web](#op-Relu)", p.contents("ops"))
    p.page("ops", p.directive("tf-op", "Conv2D"))
    build = p.build()
    assert build.warnings == []
    found = {text: a["href"] for text, a in links(build.page()).items()}
    assert found.pop("web").endswith("/raw_ops/Relu")
    assert found == dict.fromkeys(["one", "Conv2D"], "ops.html#op-Conv2D")


def test_a_markdown_link_may_name_the_page(tmp_path):
    pytest.importorskip("myst_parser", minversion="5.2")
    p = Project(tmp_path, "md")
    p.page("index", "[it](ops.md#op-Conv2D)", p.contents("ops"))
    p.page("ops", p.directive("tf-op", "Conv2D"))
    build = p.build()
    assert build.warnings == []
    assert links(build.page())["it"]["href"] == "ops.html#op-Conv2D"


def test_ref_reaches_a_graph_by_a_label_before_it(either_project):
    p = either_project
    label = "({})=" if p.syntax == "md" else ".. _{}:"
    p.page(
        "index",
        " ".join(p.role("ref", name) for name in ("first", "net")),
        label.format("first"),
        p.directive("tf-graph", body=SMALL_GRAPH, caption="A sum", no_diagram=True),
        label.format("net"),
        p.directive("tf-graph", body=SMALL_GRAPH, name="net", no_diagram=True),
    )
    build = p.build()
    assert build.warnings == []
    found = {a.get_text(): a["href"] for a in build.page().select("a:has(.std-ref)")}
    assert found == {"A sum": "#first", "net": "#net"}
    assert build.page().find(id="first")
    assert (p.build("latex").out / "test.tex").read_text().count(
        "label{\\detokenize{index:net}"
    ) == 1


def test_one_name_on_two_pages_warns_once(project):
    graph = project.directive("tf-graph", body=SMALL_GRAPH, name="net", no_diagram=True)
    project.page("index", project.contents("other"), graph)
    project.page("other", graph)
    (warning,) = project.build().warnings
    assert "[tfops.duplicate]" in warning


def test_links_to_a_graph_that_cannot_be_read_add_no_warning(project):
    project.page("index", project.directive("tf-graph", "gone", name="net"), ":tfnode:`net:a`")
    (warning,) = project.build().warnings
    assert "[tfops.unreadable]" in warning


def test_tfnode_links_to_a_node_and_warns_when_it_is_gone(either_project):
    p = either_project
    mentions = [p.role("tfnode", f"net:{name}") for name in ("product", "b", "produce")]
    p.page(
        "index", *mentions, p.role("tfnode", "nett:a"), p.role("ref", "net"), p.contents("graph")
    )
    p.page(
        "graph", p.directive("tf-graph", body=SMALL_GRAPH, name="net", exclude="b", caption="A net")
    )
    build = p.build()
    found = {text: a["href"] for text, a in links(build.page()).items()}
    assert found == {
        "product": "graph.html#node-net/product",
        "b": "graph.html#input-net/b.3a.0",
        "A net": "graph.html#graph-net",
    }
    gone, no_graph = build.warnings
    assert "no node 'produce'; did you mean 'product'" in gone
    assert "did you mean 'net'" in no_graph


def test_links_through_intersphinx(tmp_path, either_project):
    other = Project(tmp_path / "other")
    other.write("knead.cc", CUSTOM_OPS)
    other.page(
        "index",
        other.directive("tf-graph", body=SMALL_GRAPH, name="net", no_diagram=True),
        other.directive("tf-ops", source="knead.cc"),
        other.directive("tf-op", "Mul"),
    )
    inventory = str(other.build().out / "objects.inv")
    p = either_project
    mapping = {"other": ("https://example.org/docs/", inventory)}
    p.configure(["sphinx.ext.intersphinx"], intersphinx_mapping=mapping)
    p.page(
        "index",
        p.role("tfop", "Mul"),
        p.role("tfop", "Bakery>Knead.turns"),
        p.role("external:tfop", "x <Mul.x>"),
        p.role("external+other:tfnode", "n <net:a>"),
        p.role("tfnode", "net:product"),
        p.directive("tf-graph", body=SMALL_GRAPH, no_diagram=True),
    )
    build = p.build()
    assert build.warnings == []
    found = {
        text: a["href"].partition("example.org/docs/index.html#")[2]
        for text, a in links(build.page()).items()
    }
    assert found["Mul"] == "op-Mul"
    assert found["Bakery>Knead.turns"] == "op-Bakery>Knead.turns"
    assert (found["x"], found["n"]) == ("op-Mul.x", "node-net/a")
    assert build.page().select("a:has(.tf-node-ref)")[1]["href"].endswith("#node-net/product")
    assert len(build.page().select(".tf-node, .tf-op")) == 4
    assert (
        "example.org" in build.page().select_one("a:has(.tf-node-op:-soup-contains(Mul))")["href"]
    )
