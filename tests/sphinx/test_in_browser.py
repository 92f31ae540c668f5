"""Links, the filter and printing, in Chromium."""

import pytest
from playwright.sync_api import expect
from projects import Project, pdf_text
from reading import LOOKS, THEMES, in_themes, serious_violations, visitor
from towers import tower

FAR_NODE, FAR_ROW = "node-g/net/block33_narrow/add", "layer-g/net/block33_narrow"


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("browser"))
    project.write("g.pbtxt", tower(40))
    signature = """signature_def { key: "serving_default" value {
        inputs { key: "picture" value { name: "images:0" dtype: DT_FLOAT } }
        outputs { key: "verdict" value { name: "scores:0" dtype: DT_FLOAT } } } }"""
    project.write("m.meta.pbtxt", f"graph_def {{ {tower(40)} }} {signature}")
    links = ":tfnode:`node <g:net/block33_narrow/add>` :tfnode:`row <g:block33_narrow>`"
    notes = "block1_wide\n  On a row.\n\nnet/block1_wide/add\n  On a node."
    graph = project.directive("tf-graph", "m.meta.pbtxt", notes, name="g")
    project.page("index", links, graph, project.contents("nodes", "ops"))
    nodes = project.directive("tf-graph", "g.pbtxt", name="n", view="nodes", no_diagram=True)
    project.page("nodes", ":tfnode:`node <n:net/block33_narrow/add>`", nodes)
    project.page("ops", project.directive("tf-op-index", "Con* Max*"))
    with visitor(in_themes(project, suppress_warnings=["tfops.invalid"])) as open_page:
        yield open_page


def by_id(page, anchor):
    return page.locator(f'[id="{anchor}"]')


def expect_to_land(page, anchor):
    """Where smooth scrolling ends, not somewhere on its way."""
    target, before = by_id(page, anchor), None
    expect(target).to_be_in_viewport()
    while before != (before := target.bounding_box()):
        page.wait_for_timeout(150)
    assert 0 <= before["y"] < 780


def shown_nodes(page):
    return page.locator(".tf-node:visible .tf-node-name").all_text_contents()


@pytest.mark.parametrize("script", [True, False])
@pytest.mark.parametrize(
    ("path", "text", "anchor"),
    [
        ("index.html", "node", FAR_NODE),
        ("index.html", "row", FAR_ROW),
        ("nodes.html", "node", "node-n/net/block33_narrow/add"),
    ],
)
def test_a_link_or_an_address_lands_on_screen(visit, script, path, text, anchor):
    page = visit(path, java_script_enabled=script)
    expect(by_id(page, anchor)).not_to_be_in_viewport()
    page.get_by_role("link", name=text, exact=True).click()
    expect_to_land(page, anchor)
    expect_to_land(visit(f"{path}#{anchor}", java_script_enabled=script), anchor)


@pytest.mark.parametrize("script", [True, False])
def test_a_box_lands_on_screen(visit, script):
    page = visit(java_script_enabled=script)
    box = page.locator(".tf-diagram a").nth(-2)
    anchor = box.get_attribute("href")[1:]
    box.click()
    expect_to_land(page, anchor)


@pytest.mark.parametrize(
    ("query", "nodes"),
    [
        ("images:0", ["images"]),
        ("picture", ["images"]),
        ("verdict", ["scores"]),
        ("block33_wide/kernel", []),
        ("op:relu block33_", ["net/block33_wide/Relu", "net/block33_narrow/Relu"]),
        ("op:add", []),
    ],
)
def test_what_the_filter_finds(visit, query, nodes):
    page = visit()
    page.get_by_label("Filter nodes").fill(query)
    assert shown_nodes(page) == nodes
    assert page.locator(".tf-weight:visible").count() == ("kernel" in query)


def test_a_layer_found_by_its_kind_opens_on_all_its_nodes_and_clearing_restores_the_page(visit):
    page = visit()
    before = page.locator(".tf-list").inner_text()
    page.get_by_label("Filter nodes").fill("dense block33_narrow")
    expect(page.locator(".tf-list").get_by_role("status")).to_contain_text("1 of ")
    by_id(page, FAR_ROW).locator("summary").first.click()
    assert len(shown_nodes(page)) == 3
    page.get_by_label("Filter nodes").fill("")
    assert page.locator(".tf-list").inner_text() == before


def test_results_outlast_a_link_and_back(visit):
    page = visit()
    page.get_by_label("Filter nodes").fill("op:MatMul block33_narrow")
    results = ["net/block33_narrow/MatMul"]
    page.locator(".tf-node:visible .tf-input a").click()
    expect_to_land(page, "node-g/net/block33_wide/Relu")
    assert shown_nodes(page) == ["net/block33_wide/Relu", *results]
    page.go_back()
    assert results[0] in shown_nodes(page)
    page.locator(".toctree-wrapper a").last.click()
    page.wait_for_url("**/ops.html")
    page.go_back()
    expect(page.get_by_label("Filter nodes")).to_have_value("op:MatMul block33_narrow")
    assert shown_nodes(page) == results


def test_the_index_is_still_filtered_after_back(visit):
    page = visit("ops.html")
    page.get_by_label("Filter ops").fill("op:conv2d")
    page.goto(page.url.replace("ops.html", "nodes.html"))
    page.go_back()
    expect(page.locator(".tf-op-index tbody tr:visible td:first-child")).to_have_text(["Conv2D"])


@pytest.mark.parametrize("anchor", ["layer-g/net/block1_wide", "node-g/net/block1_wide/add"])
def test_rows_and_nodes_link_to_themselves(visit, anchor):
    page = visit()
    link = by_id(page, anchor).locator("> .tf-self")
    link.click()
    assert page.url.endswith(f"#{anchor}")
    expect(link).to_have_css("opacity", "1")


def test_a_later_node_has_its_ops_note_as_a_tooltip(visit):
    page = visit()
    note = by_id(page, "node-g/net/block1_wide/add").locator(".tf-note").text_content()
    expect(by_id(page, FAR_NODE).locator(".tf-node-op")).to_have_attribute("title", note)


def test_a_row_with_a_note_closes_and_keeps_its_note(visit):
    page = visit(java_script_enabled=False)
    name = by_id(page, "layer-g/net/block1_wide").locator("code").first
    name.click(force=True)
    expect(page.get_by_text("On a node.")).to_be_hidden()
    expect(page.get_by_text("On a row.")).to_be_visible()


@pytest.mark.parametrize("script", [True, False])
def test_print_has_what_closed_rows_hold_and_no_blank_page(visit, script):
    text = pdf_text(visit(java_script_enabled=script).pdf())
    assert "net/block33_narrow/add" in text
    assert all(sheet.strip() for sheet in text.split("\f")[:-1])


@pytest.mark.parametrize(("theme", "scheme"), LOOKS)
def test_axe_finds_nothing_serious(visit, theme, scheme):
    assert serious_violations(visit(f"index.html#{FAR_NODE}", theme, color_scheme=scheme)) == []


@pytest.mark.parametrize("theme", THEMES)
def test_the_table_fits_a_phone(visit, theme):
    page = visit(f"index.html#{FAR_NODE}", theme, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_an_argument_gives_its_meaning_on_request(visit):
    page = visit(f"index.html#{FAR_NODE}")
    line = by_id(page, FAR_NODE).locator(".tf-input").first
    label = line.locator("code").first
    meaning = label.get_attribute("title")
    assert len(meaning) > 10
    expect(line).not_to_contain_text(meaning)
    label.click()
    expect(line).to_contain_text(meaning)
    label.click()
    expect(line).not_to_contain_text(meaning)
