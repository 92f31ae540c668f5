"""Every builder, and text from a file staying text in each."""

import re
from xml.etree import ElementTree

import pytest
from projects import CUSTOM_OPS, SMALL_GRAPH, node_names, text_of

NASTY = r"</code><script>alert(1)</script> \input{x} $a_b% &amp; \N ]]> 模型"
ESCAPED = NASTY.replace("\\", "\\\\")
NASTY_GRAPH = f"""
node {{ name: "{ESCAPED}" op: "{ESCAPED}" device: "{ESCAPED}" attr {{ key: "{ESCAPED}" value {{ s: "{ESCAPED}\\033[2J" }} }} }}
node {{ name: "\\033]0;x\\007\\n" op: "Identity" input: "{ESCAPED}" }}
"""


@pytest.fixture
def book(either_project):
    p = either_project
    p.configure(suppress_warnings=["tfops.invalid"], html_theme="furo")
    p.write(
        "knead.cc",
        CUSTOM_OPS.replace("More words follow.", f"{NASTY} \\\\(x^2\\\\) <img src=x onerror=y>"),
    )
    p.write("nasty.pbtxt", NASTY_GRAPH)
    p.write("g.pbtxt", SMALL_GRAPH)
    mentions = [
        p.role("tfop", "Mul.x"),
        p.role("tfop", "Bakery>Knead"),
        p.role("tfnode", "net:sum"),
    ]
    p.page("index", *mentions, p.directive("tf-graph", "g.pbtxt"), p.contents("part/graphs", "ops"))
    p.page(
        "part/graphs",
        p.directive("tf-graph", "../g.pbtxt", name="net", caption="A net"),
        p.directive("tf-graph", "/g.pbtxt", view="model"),
        p.directive("tf-graph", "/nasty.pbtxt"),
    )
    ops = [p.directive("tf-ops", "Mul Conv2D If _If"), p.directive("tf-ops", source="knead.cc")]
    p.page("ops", p.directive("tf-op-index", "Mul Neg"), *ops)
    return p


@pytest.mark.parametrize("builder", ["html", "dirhtml", "singlehtml", "epub"])
def test_html_builders_link_up_and_keep_text_as_text(book, builder):
    build = book.build(builder)
    assert build.warnings == []
    assert build.broken_links() == []
    pages = {path: path.read_text("utf-8") for path in build.out.rglob("*.*html")}
    everything = "".join(pages.values())
    assert everything.count('class="tf-diagram"') == 4
    assert "<script>alert" not in everything
    assert "<img src=x" not in everything
    assert "\033" not in everything
    if builder == "epub":
        assert all(ElementTree.fromstring(html) is not None for html in pages.values())


def test_a_name_reads_as_it_is_in_the_list_and_the_diagram(project):
    project.configure(suppress_warnings=["tfops.invalid"])
    page = project.graph(
        body=NASTY_GRAPH + r'node { name: "<b>\\N&\"" op: "Neg" input: "\033]0;x\007\n" }'
    )
    assert node_names(page)[0] == NASTY
    assert r'<b>\N&"' in [text_of(text) for text in page.select(".tf-diagram text")]


@pytest.mark.parametrize(
    ("builder", "pattern"),
    [("text", "*.txt"), ("man", "*.1"), ("texinfo", "*.texi"), ("xml", "*.xml")],
)
def test_text_builders_have_the_list_and_no_diagram(book, builder, pattern):
    build = book.build(builder)
    assert build.warnings == []
    text = "".join(path.read_text("utf-8") for path in build.out.rglob(pattern))
    assert "Element type of the inputs" in text
    assert "How often to fold." in text
    assert "<svg" not in text
    assert "\033" not in text


def test_latex_has_pdf_diagrams_and_compiles(book):
    build = book.build("latex")
    assert build.warnings == []
    source = (build.out / "test.tex").read_text("utf-8")
    assert source.count(r"\sphinxincludegraphics[scale=0.8]{tf-graph-") == 4
    assert r"\input{x}" not in source
    assert {path.read_bytes()[:4] for path in build.out.glob("tf-graph-*")} == {b"%PDF"}
    assert "undefined" not in build.typeset().lower()


def test_a_formula_is_mathml_and_loads_no_mathjax(project):
    project.write("knead.cc", CUSTOM_OPS.replace("the dough", r"\\(x^2\\)"))
    project.page("index", project.contents("entry", "table", "plain"))
    project.page("entry", project.directive("tf-ops", source="knead.cc"))
    project.page("table", project.directive("tf-op-index", source="knead.cc"))
    project.page("plain", project.directive("tf-op", "Relu"))
    build = project.build()
    pages = [build.page(name) for name in ("entry", "table", "plain")]
    pages.append(project.build("singlehtml").page())
    assert [len(page.select("math msup")) for page in pages] == [1, 1, 0, 2]
    assert not any(page.select("script[src*=mathjax]") for page in pages)


def test_translators_get_the_authors_words_and_no_op_name(either_project):
    p = either_project
    p.write("g.pbtxt", SMALL_GRAPH)
    graph = p.directive("tf-graph", "g.pbtxt", "a\n  My note.", caption="My caption")
    p.page("index", graph, p.directive("tf-op", "Relu", "My body."))
    catalog = (p.build("gettext").out / "index.pot").read_text("utf-8")
    messages = set(re.findall(r'^msgid "(.+)"', catalog, re.M))
    assert messages == {"index", "My caption", "My note.", "My body."}


def test_a_label_before_an_index_reaches_latex(project):
    project.page("index", ".. _ops:", project.directive("tf-op-index", "Neg"))
    source = (project.build("latex").out / "test.tex").read_text("utf-8")
    assert source.count(r"\label{\detokenize{index:ops}}") == 1


def test_a_long_name_with_underscores_stays_within_the_page(project):
    name = "_".join(["tensorarrayunstack_tensorlistfromtensor"] * 3)
    project.write("g.pbtxt", f'node {{ name: "{name}" op: "NoOp" }}')
    project.page("index", project.directive("tf-graph", "g.pbtxt", view="nodes"))
    assert not re.search(r"Overfull \\hbox \(\d\d", project.build("latex").typeset())
