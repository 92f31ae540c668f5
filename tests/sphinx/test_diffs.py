import os
import subprocess
import sys

import pytest
from analysed import node
from layer_graphs import Net
from projects import rows


def model(units, name="head"):
    net = Net(-1, 4)
    hidden = net.dense(name, net.x, net.weight(f"{name}/kernel", 4, units))
    net.dense("out", hidden, net.weight("out/kernel", units, 2))
    return "\n".join(net.nodes)


def page(project, argument="old.pbtxt new.pbtxt", *more, **options):
    project.write("old.pbtxt", model(4))
    project.write("new.pbtxt", model(8))
    project.page("index", project.directive("tf-graph-diff", argument, **options), *more)


def changes(build):
    assert build.warnings == []
    return rows(build.page(), ".tf-change")


def test_a_diff_has_a_caption_and_takes_a_label(either_project):
    project = either_project
    page(project)
    label = "(news)=" if project.syntax == "md" else ".. _news:"
    diff = project.directive("tf-graph-diff", "old.pbtxt new.pbtxt", caption="In 2.0")
    project.page("index", label, diff, project.role("ref", "news"))
    build = project.build()
    assert changes(build) == ["changed head: 4 → 8 units"]
    assert rows(build.page(), ".tf-diff .tf-caption") == ["In 2.0"]
    link = build.page().select_one('a.reference[href="#news"]')
    assert link.get_text() == "In 2.0"
    assert build.page().select("#news")
    assert build.page().select('link[href*="tfops"]')


@pytest.mark.parametrize(
    ("builder", "pattern"),
    [
        ("singlehtml", "index.html"),
        ("epub", "index.xhtml"),
        ("latex", "*.tex"),
        ("text", "index.txt"),
        ("man", "*.1"),
    ],
)
def test_every_builder(project, builder, pattern):
    page(project)
    project.write("new.pbtxt", model(8, "<b>&%{x"))
    build = project.build(builder)
    assert build.warnings == []
    written = next(build.out.glob(pattern)).read_text("utf-8")
    assert "8 units" in written
    assert "not compared" in written
    assert builder in ("text", "man") or "<b>&%{x" not in written


@pytest.mark.parametrize(("name", "words"), [("old", "6 → 8 units"), ("new", "4 → 6 units")])
def test_the_page_is_built_again_when_either_file_changes(project, name, words):
    page(project)
    project.build()
    assert project.build().read == []
    os.utime(project.write(f"{name}.pbtxt", model(6)), (1, 1))
    assert changes(project.build()) == [f"changed head: {words}"]


@pytest.mark.parametrize(
    ("argument", "options", "words"),
    [
        ("gone.pb new.pbtxt", {}, "gone.pb"),
        ("old.pbtxt conf.py", {}, "conf.py"),
        ("old.pbtxt", {}, "the old graph's path and the new one's"),
        ("old.pbtxt new.pbtxt", {"signature": "nowhere"}, "signature"),
        ("old.pbtxt new.pbtxt", {"tags": "serve"}, "neither file has tags"),
        ("old.pbtxt new.pbtxt", {"input_shapes": "x=1x9"}, "can't have the shape"),
    ],
)
def test_bad_input_is_one_warning_at_the_directive(either_project, argument, options, words):
    page(either_project, argument, "The page goes on.", **options)
    build = either_project.build()
    [warning] = build.warnings
    assert warning.startswith("index.md:3: " if either_project.syntax == "md" else "index.rst:4: ")
    assert words in warning
    assert "The page goes on." in build.page().get_text()


def test_a_missing_file_is_found_by_the_next_build(either_project):
    page(either_project, 'old.pbtxt "next one.pbtxt"')
    assert len(either_project.build().warnings) == 1
    either_project.write("next one.pbtxt", model(8))
    assert changes(either_project.build()) == ["changed head: 4 → 8 units"]


@pytest.mark.parametrize("strings", [False, True])
def test_no_string_is_in_the_output_unless_asked_for(project, strings):
    page(project, **({"strings": True} if strings else {}))
    for name in ("old", "new"):
        value = f'tensor {{ dtype: DT_STRING string_val: "hush-{name}" }}'
        constant = node("p", "Const", dtype="type: DT_STRING", value=value)
        project.write(f"{name}.pbtxt", constant + node("y", "ReadFile", "p"))
    assert len(changes(project.build())) == 1
    files = [it for it in project.root.rglob("*") if it.is_file() and it.parent != project.source]
    assert any(b"hush-" in it.read_bytes() for it in files) == strings


def test_a_project_of_one_diff_builds_in_a_process_of_its_own(project):
    """There the diff is the first to import the analysis of graphs."""
    page(project)
    command = [sys.executable, "-m", "sphinx", "-qW", project.source, project.root / "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_build_compares_two_graphs_once(project, monkeypatch):
    from sphinxext.tfops.sphinx import diffs

    calls, compare = [], diffs.compare_files
    monkeypatch.setattr(diffs, "compare_files", lambda *it: calls.append(it) or compare(*it))
    page(project)
    assert changes(project.build()) == ["changed head: 4 → 8 units"]
    assert len(calls) == 1
