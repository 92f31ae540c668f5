"""What authors write in and around ``tf-graph``."""

import difflib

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


def test_suggestions_for_gone_targets_compare_few_names(project, monkeypatch):
    compared, close_matches = [], difflib.get_close_matches

    def counting(word, names, **options):
        compared.append(len(names))
        return close_matches(word, names, **options)

    monkeypatch.setattr(difflib, "get_close_matches", counting)
    project.write(
        "g.pbtxt", "".join(f'node {{ name: "block_{n}/gate" op: "NoOp" }}\n' for n in range(1000))
    )
    graph = project.directive("tf-graph", "g.pbtxt", "blok_567/gate\n   A note.", name="g")
    project.page("index", graph, ":tfnode:`g:block_765/gat`")
    note, link = project.build("text").warnings
    assert "did you mean 'block_567/gate'" in note
    assert "did you mean 'block_765/gate'" in link
    assert max(compared) < 30
