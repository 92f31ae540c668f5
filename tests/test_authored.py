"""What authors write in and around ``tf-graph``."""

import pytest
from projects import SMALL_GRAPH, Project, node, node_names, rows


@pytest.mark.parametrize("value", ["[a, sum]", """["a", 'sum']""", "\n  - a\n  - sum", "a sum"])
def test_a_list_in_yaml(tmp_path, value):
    p = Project(tmp_path, "md")
    p.page("index", f"```{{tf-graph}}\n---\ninclude: {value}\nno-diagram:\n---\n{SMALL_GRAPH}```")
    build = p.build()
    assert build.warnings == []
    assert node_names(build.page()) == ["a", "sum"]


@pytest.mark.parametrize(
    "body", ["b\n\na\n  Mine.", "a\n  Mine.\n\nb", "a\n  Mine.\n\nb\n\nsum\n  Also."]
)
def test_a_name_without_a_note_warns_and_joins_no_other_note(either_project, body):
    p = either_project
    p.write("g", SMALL_GRAPH)
    p.page("index", p.directive("tf-graph", "g", body, no_diagram=True))
    build = p.build()
    (warning,) = build.warnings
    assert "There is no note below 'b'" in warning
    assert rows(node(build.page(), "a"), ".tf-authored") == ["Mine."]


def test_a_one_line_body_without_its_blank_line_is_not_taken_for_a_path(project):
    project.page("index", '.. tf-graph::\n   node { name: "x" op: "NoOp" }')
    (warning,) = project.build().warnings
    assert "put a blank line" in warning


@pytest.mark.parametrize("written", ["my g", r"my\ g", '"my g"', "/my g"])
def test_a_path_with_a_space(project, written):
    project.write("my g", SMALL_GRAPH)
    assert len(node_names(project.graph(written, no_diagram=True))) == 4


def test_a_note_holds_any_markup(project):
    project.write("g", SMALL_GRAPH)
    project.write("i.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    body = """
        a
           Fed [#]_ to :tfop:`Mul` as :math:`x^2`.

           .. [#] Always.

           .. image:: i.svg

           .. only:: latex

              In print.

           .. tf-op-index:: Neg
    """
    note = node(project.graph("g", body, no_diagram=True), "a").select_one(".tf-authored")
    parts = (".footnote-reference", "a .tf-op-ref", ".math", "img[src='_images/i.svg']", "#op-Neg")
    assert [part for part in parts if not note.select(part)] == []
    assert "In print" not in note.get_text()
