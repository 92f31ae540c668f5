"""Graphs and op sections in `only` and `ifconfig` blocks, and in table cells."""

import textwrap

import pytest
from projects import CUSTOM_OPS, SMALL_GRAPH, inventory

GRAPH = SMALL_GRAPH.replace("product", "unreleased")


def block(head, *parts):
    return f".. {head}\n\n" + textwrap.indent("\n\n".join(parts), "   ") + "\n\n"


def indexes(build):
    others = [(build.out / name).read_text("utf-8") for name in ("searchindex.js", "genindex.html")]
    return "".join([inventory(build.out), *others]).lower()


@pytest.mark.parametrize("head", ["only:: dirhtml", "ifconfig:: builder == 'dirhtml'"])
def test_each_builder_indexes_and_links_only_what_it_shows(project, head):
    project.configure(
        ["sphinx.ext.ifconfig", "sphinx.ext.autosectionlabel"], tfops_sources=["ops.cc"]
    )
    project.write("ops.cc", CUSTOM_OPS)
    project.write("g.pbtxt", GRAPH)
    links = ":tfnode:`draft:sum` :ref:`draft` :ref:`before` :tfop:`Bakery>Knead`"
    graph = project.directive("tf-graph", "g.pbtxt", name="draft", no_diagram=True)
    op = project.directive("tf-op", "Bakery>Knead")
    project.page("index", project.contents("other"), block(head, links, ".. _before:", graph, op))
    project.page("other", links)
    for builder in ("html", "dirhtml", "html"):
        build = project.build(builder, run=lambda app: app.build(force_all=True))
        assert build.broken_links() == []
        if builder == "dirhtml":
            assert build.read == build.warnings == []
            for name in ("draft:unreleased tf:node", "before std:label", "Knead tf:op"):
                assert name in inventory(build.out)
            assert "Knead" in (build.out / "genindex/index.html").read_text("utf-8")
            continue
        assert [warning.split(":")[0] for warning in build.warnings] == ["other.rst"] * 4
        assert sum("this build leaves out" in warning for warning in build.warnings) == 2
        assert not any(word in indexes(build) for word in ("unreleas", "dough", "op-bakery"))
        assert "graph-draft" not in indexes(build)


def test_graphs_for_different_builders_may_share_a_name(project):
    graphs = [
        block(f"only:: {tag}", project.directive("tf-graph", body=body, name="g", no_diagram=True))
        for tag, body in (("text", GRAPH), ("html", SMALL_GRAPH))
    ]
    project.page("index", *graphs, ":tfnode:`g:product` :ref:`g`")
    build = project.build()
    assert build.warnings == build.broken_links() == []
    assert "unreleas" not in indexes(build)


@pytest.mark.parametrize("builder", ["text", "man", "texinfo", "latex", "html"])
def test_directives_in_a_table_cell(project, builder):
    project.write("g.pbtxt", SMALL_GRAPH)
    cells = ("tf-op-index:: Abs Pack", "tf-op:: Conv2D", "tf-ops:: Relu*", "tf-graph:: g.pbtxt")
    tables = (block("list-table::", f"* - left\n  - .. {cell}") for cell in cells)
    project.page("index", *tables, ":tfop:`Conv2D`")
    build = project.build(builder)
    assert build.warnings == []
    name = {"text": "index.txt", "man": "test.1", "texinfo": "test.texi", "latex": "test.tex"}
    written = (build.out / name.get(builder, "index.html")).read_text("utf-8")
    assert all(word in written for word in ("Pack", "strides", "Relu6", "product"))
    if builder == "man":
        marks = [line for line in written.splitlines() if line in (".TS", ".TE")]
        assert marks == [".TS", ".TE"] * len(cells)
    if builder == "latex":
        build.typeset()
