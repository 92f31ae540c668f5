"""The op index's filter, the site's search, and entries on a phone, in Chromium."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from projects import CUSTOM_OPS, Project
from reading import THEMES, in_themes, serious_violations, visitor

from sphinxext.tfops.registry.lookup import ops_named
from sphinxext.tfops.registry.registry import Registry

GLOBS = (
    "*Sum *Conv2D Conv3D Concat* Where Select* Gather* ResourceApplyAdam *ProximalGradientDescent"
)
FIRST = {
    "Sum": "Sum",
    "sUM": "Sum",
    "tf.reduce_sum": "Sum",
    "math.reduce_sum": "Sum",
    "convolution": "Conv2D",
    "tf.nn.conv2d": "Conv2D",
    "conv": "Conv2D",
    "tf.concat": "ConcatV2",
    "Concat": "Concat",
    "gather": "GatherV2",
    "tf.raw_ops.Gather": "Gather",
    "where": "Where",
    "_fusedconv2d": "_FusedConv2D",
    "Op type not registered 'Select' in binary running on host-1. Make sure the Op": "Select",
    "Op type not registered 'Bakery>Knead' in binary running on host": "Bakery>Knead",
}
ROWS = ".tf-op-index tbody tr:visible td:first-child"


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finding"))
    project.write("knead.cc", CUSTOM_OPS)
    contents = project.directive("toctree", body="ops", **{"class": "tf-categories"})
    index = project.directive("tf-op-index", f"{GLOBS} Bakery*")
    project.page("index", "A sum of words.", contents, index)
    project.page("ops", project.directive("tf-ops", f"{GLOBS} Bakery*"))
    with visitor(in_themes(project, tfops_sources=["knead.cc"]), 360, 640) as open_page:
        yield open_page


def test_the_filter_puts_the_named_op_first_as_the_command_does(visit):
    page = visit("index.html")
    field, everything = page.get_by_label("Filter ops"), page.locator(ROWS).all_inner_texts()
    for query, op in FIRST.items():
        field.fill(query)
        shown = page.locator(ROWS).all_inner_texts()
        named = ops_named(query, [name for name in everything if name in Registry()])
        assert shown[0] == op, query
        assert shown[: len(named)] == named, query
    field.fill("2d convolution")
    expect(page.locator(ROWS).first).to_have_text("Conv2D")
    field.fill("conv2d")
    assert page.locator(ROWS).last.inner_text().startswith("_")
    field.fill("")
    assert page.locator(ROWS).all_inner_texts() == everything


def test_the_filter_comes_first_on_a_phone_and_survives_back(visit):
    page = visit("index.html")
    field, words = page.get_by_label("Filter ops"), page.get_by_text("A sum of words.")
    assert field.bounding_box()["y"] < words.bounding_box()["y"]
    field.fill("tf.reduce_sum")
    expect(words).to_be_hidden()
    expect(page.locator(ROWS).first).to_be_in_viewport()
    page.locator(ROWS).first.locator("a").click()
    page.wait_for_url("**/ops.html#op-Sum")
    page.go_back()
    expect(field).to_have_value("tf.reduce_sum")
    expect(page.locator(ROWS).first).to_have_text("Sum")


@pytest.mark.parametrize("theme", THEMES)
def test_the_sites_search_puts_the_named_op_first(visit, theme):
    page = visit("search.html", theme)
    address = page.url
    for query, op in [*FIRST.items()][: None if theme == "furo" else 3]:
        page.goto(f"{address}?q={quote(query)}")
        expect(page.locator("ul.search li a").first).to_have_text(op)


def test_the_search_keeps_other_pages_and_lists_an_op_once(visit):
    page = visit("search.html?q=sum")
    expect(page.locator(".search-summary")).to_contain_text("found")
    links = [link.get_attribute("href") for link in page.locator("ul.search li > a").all()]
    assert links.count("ops.html#op-Sum") == 1
    assert "index.html" in links


@pytest.mark.parametrize("path", ["index.html", "ops.html", "genindex.html"])
def test_nothing_scrolls_sideways_on_a_phone(visit, path):
    assert visit(path).evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_entries_are_accessible(visit, scheme):
    assert serious_violations(visit("ops.html", color_scheme=scheme)) == []


#: The places at which a line starts within a word of a name, or with a comma.
BAD_BREAKS = """() => {
    const found = [], range = document.createRange();
    for (const block of document.querySelectorAll(":is(.tf-op, .tf-op-index) :is(h2, p, td)")) {
        if (!block.checkVisibility() || block.querySelector("math")) continue;
        const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
        let before = "", bottom = Infinity;
        while (walker.nextNode()) {
            walker.currentNode.data.split("").forEach((letter, place) => {
                range.setStart(walker.currentNode, place);
                range.setEnd(walker.currentNode, place + 1);
                const box = range.getBoundingClientRect();
                const isBad = letter === "," || /[A-Za-z][a-z]$/.test(before + letter);
                if (box.top > bottom - 4 && isBad) found.push(`${before.slice(-40)}|${letter}`);
                before += letter;
                if (box.height) bottom = box.bottom;
            });
        }
    }
    return found;
}"""


@pytest.mark.parametrize("path", ["index.html", "ops.html"])
def test_no_line_starts_within_a_word_or_with_a_comma(visit, path):
    page = visit(path)
    assert page.evaluate(BAD_BREAKS) == []
    page.add_style_tag(content=".tf-op, .tf-op-index { width: 4em }")
    assert page.evaluate(BAD_BREAKS)
