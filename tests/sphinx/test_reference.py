import re

import pytest
from projects import CUSTOM_OPS, Project, text_of

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.categories import TITLES
from sphinxext.tfops.registry.registry import Registry


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reference"))
    project.configure(tfops_reference="ops")
    project.page("index", project.contents("ops/index"))
    return project.build()


def test_with_no_sources_every_op_has_a_summary_and_every_attribute_a_meaning(reference):
    assert reference.warnings == []
    documented = {}
    for path in (reference.out / "ops").glob("*.html"):
        for section in reference.page(f"ops/{path.stem}").select("section.tf-op"):
            assert text_of(section.select_one(".tf-summary"))
            meanings = [text_of(one) for one in section.select(".tf-attr .tf-meaning")]
            assert all(meanings)
            assert "Not documented." not in meanings
            documented[section["id"].removeprefix("op-")] = len(meanings)
    assert documented.keys() == set(Registry().names)
    assert all(documented[name] == len(bundled.op(name).attrs) for name in bundled.names())


def test_the_index_has_an_anchor_for_every_op_and_all_links_land(reference):
    html = (reference.out / "ops/index.html").read_text("utf-8")
    assert re.findall(r'<tr id="op-([^"]+)"', html) == Registry().names
    assert reference.broken_links() == []


def test_it_builds_from_real_sources(project, shared, api_defs):
    sources = [str(shared / "registry/ops.pbtxt"), str(api_defs)]
    project.configure(tfops_reference="ops", tfops_sources=sources, tfops_installed_prose=True)
    project.page("index", project.contents("ops/index"))
    build = project.build()
    assert build.warnings == []
    page = build.page("ops/arrays")
    assert "api_def files" in text_of(page.select_one("#op-GatherV2 .tf-origin"))
    assert not page.select("img")
    html = (build.out / "ops/math.html").read_text("utf-8").lower()
    assert "<math" in html
    assert "mathjax" not in html


def generate(project, **settings):
    """Generates the pages without the cost of reading them."""
    project.configure(**{"tfops_reference": "ops", "exclude_patterns": ["ops", "new"], **settings})
    project.page("index")
    return project.build("dummy")


def test_pages_are_written_only_when_they_change(project):
    generate(project)
    page = project.source / "ops/math.rst"
    before = page.stat().st_mtime_ns
    assert generate(project).read == ["index"]
    assert page.stat().st_mtime_ns == before


def test_a_file_of_the_users_is_neither_overwritten_nor_deleted(project):
    own = [project.write(f"ops/{name}.rst", "Mine\n====\n") for name in ("math", "custom", "notes")]
    (warning,) = generate(project).warnings
    assert "ops/math.rst is not a generated page" in warning
    generate(project, tfops_reference="new")
    assert sorted((project.source / "ops").iterdir()) == sorted(own)
    assert {path.read_text() for path in own} == {"Mine\n====\n"}


def test_custom_ops_have_a_page_while_there_are_any(project):
    project.write("knead.cc", CUSTOM_OPS)
    generate(project, tfops_sources=["knead.cc"])
    assert (project.source / "ops/custom.rst").exists()
    generate(project)
    assert not (project.source / "ops/custom.rst").exists()


@pytest.mark.parametrize("folder", ["../outside", "."])
def test_the_folder_must_be_within_the_sources(project, folder):
    (warning,) = generate(project, tfops_reference=folder).warnings
    assert "[tfops.config]" in warning
    assert not [*project.root.rglob("math.rst")]


def test_a_markdown_only_project_in_which_the_author_documents_an_op_too(tmp_path):
    p = Project(tmp_path, "md")
    p.configure(tfops_reference="ops", source_suffix={".md": "markdown"})
    p.page("index", p.role("tfop", "Relu"), p.contents("ops/index"), p.directive("tf-op", "Relu"))
    build = p.build()
    assert build.warnings == []
    assert build.page().select_one("div.body p a")["href"] == "#op-Relu"
    assert build.page("ops/nn").find(id="op-Conv2D")


def test_an_authors_page_in_the_folder_wins_however_the_folder_is_written(project):
    others = [f"ops/{name}.rst" for name in ("index", *TITLES) if name != "rnn"]
    project.configure(tfops_reference=str(project.source / "ops"), exclude_patterns=others)
    project.page("index", ":tfop:`CTCLoss`", project.contents("ops/rnn", "ops/tips"))
    project.page("ops/tips", project.directive("tf-op", "CTCLoss"))
    build = project.build()
    assert build.warnings == []
    assert build.page().select_one("div.body p a")["href"] == "ops/tips.html#op-CTCLoss"


def test_deleting_the_mark_keeps_an_edit_with_no_warning(either_project):
    p = either_project
    suffixes = {".md": "markdown"} if p.syntax == "md" else {".rst": "restructuredtext"}
    p.configure(tfops_reference="ops", source_suffix=suffixes)
    p.page("index", p.contents("ops/index"))

    def generate():
        return p.build(run=lambda app: None).warnings

    assert generate() == []
    index, math, logic = (p.source / f"ops/{n}.{p.syntax}" for n in ("index", "math", "logic"))
    mark, _, origin, rest = math.read_text().split("\n", 3)
    generated = math.read_text()
    math.write_text(mark + "\n" + rest)  # As release 0.1.0 wrote it.
    assert generate() == []
    assert math.read_text() == generated
    edits = {
        index: index.read_text().split("\n", 3)[3] + "\nMy edit.\n",
        math: rest + "\nMy edit.\n",
        logic: f"{origin}\n\nAll my own words.\n",
    }
    for path, text in edits.items():
        path.write_text(text)
    assert generate() == []
    assert {path: path.read_text() for path in edits} == edits
