import io
import os
import shutil

import pytest
from projects import CUSTOM_OPS, SMALL_GRAPH, node_names, text_of

from sphinxext.tfops.graph import readers
from sphinxext.tfops.sphinx import graph_content


def href(build, name="index"):
    return build.page(name).select_one("div.body p a")["href"]


@pytest.fixture
def site(project):
    project.write("g.pbtxt", SMALL_GRAPH)
    project.write("knead.cc", CUSTOM_OPS)
    others = [f"p{index}" for index in range(6)]
    project.page(
        "index", ":tfop:`Mul` :tfnode:`net:sum`", project.contents("graph", "ops", *others)
    )
    project.page("graph", project.directive("tf-graph", "g.pbtxt", name="net"))
    project.page(
        "ops", project.directive("tf-ops", source="knead.cc"), project.directive("tf-op", "Mul")
    )
    for name, op in zip(others, ["Abs", "Neg", "Relu", "Sum", "If", "_If"], strict=True):
        project.page(name, ":tfop:`Bakery>Knead`", project.directive("tf-op", op))
    return project


def files(build):
    found = (path for path in build.out.rglob("*") if path.is_file())
    return {path.relative_to(build.out): path.read_bytes() for path in found}


def test_parallel_and_repeated_builds_give_the_same_bytes_and_no_path(site):
    serial = site.build(out="serial")
    shutil.rmtree(site.root / "doctrees")
    parallel = site.build(parallel=2, out="parallel")
    assert serial.warnings == parallel.warnings == []
    assert files(serial) == files(parallel)
    assert not [name for name, data in files(serial).items() if bytes(site.root) in data]


def test_with_nothing_changed_nothing_is_read_or_written(site):
    page = site.build().out / "graph.html"
    before = page.stat().st_mtime_ns
    assert site.build().read == []
    assert page.stat().st_mtime_ns == before


def test_a_graph_replaced_by_an_older_file_rebuilds_its_page_and_links(site):
    site.build()
    os.utime(site.write("g.pbtxt", SMALL_GRAPH.replace('"sum"', '"add"')), (0, 0))
    build = site.build()
    assert build.read == ["graph"]
    assert node_names(build.page("graph"))[-1] == "add"
    (warning,) = build.warnings
    assert "no node 'sum'" in warning


def test_links_follow_an_op_to_another_page(site):
    assert href(site.build()) == "ops.html#op-Mul"
    site.page("ops", site.directive("tf-ops", source="knead.cc"))
    site.page("p0", site.directive("tf-op", "Mul"))
    build = site.build(parallel=2)
    assert href(build) == "p0.html#op-Mul"
    assert build.broken_links() == []


@pytest.mark.parametrize("in_conf", [False, True])
def test_an_edited_source_reaches_entries_and_tooltips(site, in_conf):
    site.configure(tfops_sources=["knead.cc"] if in_conf else [])
    site.build()
    site.write("knead.cc", CUSTOM_OPS.replace("Folds", "Rolls"))
    build = site.build()
    assert text_of(build.page("ops").select_one(".tf-summary")).startswith("Rolls")
    assert build.page("p1").select_one("div.body p a")["title"].startswith("Rolls")


def test_a_missing_graph_warns_until_it_appears(project):
    project.page("index", project.directive("tf-graph", "model"))
    assert len(project.build().warnings) == len(project.build().warnings) == 1
    project.write("model/1/saved_model.pbtxt", f"meta_graphs {{ graph_def {{ {SMALL_GRAPH} }} }}")
    assert project.build().warnings == []
    project.write(
        "model/2/saved_model.pbtxt", 'meta_graphs { graph_def { node { name: "n" op: "NoOp" } } }'
    )
    assert node_names(project.build().page()) == ["n"]


def test_another_builder_in_between_leaves_no_stale_page(site):
    site.build()
    site.write("g.pbtxt", SMALL_GRAPH.replace('"product"', '"times"'))
    site.build("text")
    assert "times" in node_names(site.build().page("graph"))


def test_an_interrupted_build_mends_itself(site, monkeypatch):
    site.build()
    site.write("g.pbtxt", SMALL_GRAPH.replace('"product"', '"times"'))

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(graph_content, "render_graph", interrupt)
        site.build()
    assert "times" in node_names(site.build().page("graph"))


def test_a_damaged_cache_mends_itself(site, user_cache):
    before = files(site.build())
    entries = [*(site.root / "doctrees/tfops").rglob("*.*"), *user_cache.iterdir()]
    assert len(entries) >= 3
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-9] + b"damaged")
    build = site.build()
    assert build.warnings == []
    assert files(build) == before


def test_other_code_trusts_nothing_that_was_stored(site, monkeypatch, user_cache):
    first = site.build()

    def stored():
        return {*(site.root / "doctrees/tfops").rglob("*.pickle"), *user_cache.iterdir()}

    entries = stored()
    for module in ("cache", "sphinx"):
        monkeypatch.setattr(f"sphinxext.tfops.{module}.package_stamp", lambda: 1)
    assert site.build().read == first.read
    assert len(stored() - entries) == len(entries) > 0


def test_fifty_directives_read_the_file_once(project, monkeypatch):
    reads = []
    parse_path = readers.parse_path
    monkeypatch.setattr(
        readers, "parse_path", lambda *given: reads.append(given) or parse_path(*given)
    )
    project.write("g.pbtxt", SMALL_GRAPH)
    graphs = (
        project.directive("tf-graph", "g.pbtxt", max_nodes=n, no_diagram=True) for n in range(50)
    )
    project.page("index", *graphs)
    build = project.build()
    assert len(reads) == 1
    assert len(build.page().select(".tf-graph")) == 50
    assert build.broken_links() == []


def test_one_application_can_build_twice(site):
    def twice(app):
        app.build()
        site.write("g.pbtxt", SMALL_GRAPH.replace('"product"', '"times"'))
        site.write("knead.cc", CUSTOM_OPS.replace("Folds", "Rolls"))
        app.build()

    build = site.build(run=twice)
    assert "times" in node_names(build.page("graph"))
    assert text_of(build.page("ops").select_one(".tf-summary")).startswith("Rolls")


def test_a_build_of_one_file_leaves_the_others_due(site):
    site.build()
    site.write("knead.cc", CUSTOM_OPS.replace("Folds", "Rolls"))
    site.build(run=lambda app: app.build(filenames=[site.source / "p0.rst"]))
    assert site.build().page("p1").select_one("div.body p a")["title"].startswith("Rolls")


def test_a_link_that_is_pointed_elsewhere_rebuilds_its_page(project):
    link = project.source / "latest"
    link.symlink_to(project.write("old", SMALL_GRAPH))
    new = project.write("new", 'node { name: "n" op: "NoOp" }')
    project.page("index", project.directive("tf-graph", "latest", no_diagram=True))
    project.build()
    link.unlink()
    link.symlink_to(new)
    assert node_names(project.build().page()) == ["n"]
    link.unlink()
    link.symlink_to(link)
    (warning,) = project.build().warnings
    assert "[tfops.unreadable]" in warning


def test_an_edited_source_reaches_a_page_that_only_uses_any(project):
    project.configure(tfops_sources=["knead.cc"])
    project.write("knead.cc", CUSTOM_OPS)
    project.page("index", ":any:`Bakery>Knead`")
    project.build()
    project.write("knead.cc", CUSTOM_OPS.replace("Folds", "Rolls"))
    assert project.build().page().select_one("abbr")["title"].startswith("Rolls")


def test_a_cache_that_cannot_be_written_is_done_without(site):
    (site.root / "doctrees").mkdir()
    (site.root / "doctrees/tfops").write_text("in the way")
    build = site.build()
    assert build.warnings == []
    assert build.page("graph").select(".tf-diagram")


def test_a_link_follows_an_edited_caption_and_a_label_that_comes_and_goes(project):
    project.write("g.pbtxt", SMALL_GRAPH)
    project.page("index", project.contents("a", "b"), ":ref:`g`")
    project.page("b")

    def graph(caption):
        return project.directive("tf-graph", "g.pbtxt", name="g", caption=caption, no_diagram=True)

    for name, text, expected in [
        ("a", graph("First"), "First"),
        ("a", graph("Second"), "Second"),
        ("b", ".. _g:\n\nMine\n----", "Mine"),
        ("b", "", "Second"),
    ]:
        project.page(name, text)
        build = project.build()
        assert build.warnings == []
        assert build.page().select_one(".std-ref").get_text() == expected


def test_a_missing_diagram_is_tried_again(project):
    project.configure(tfops_diagram_timeout=0.001)
    project.page("index", project.directive("tf-graph", body=SMALL_GRAPH))
    assert [len(project.build().warnings) for _ in range(2)] == [1, 1]


def test_an_unchanged_rebuild_reports_no_changed_setting(project):
    project.page("index", project.directive("tf-op", "Abs"))
    project.build()
    status = io.StringIO()
    assert (project.build(status=status).out / "_static/tfops.css").exists()
    assert "configuration has changed" not in status.getvalue()
