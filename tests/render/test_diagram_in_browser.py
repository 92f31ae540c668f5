"""The diagram in Furo, in Chromium."""

import pytest
from playwright.sync_api import expect
from projects import Project, pdf_text
from reading import visitor
from sketches import towers

PAGES = {
    "index": (towers(6, 3), {}),
    "chain": (towers(1, 27), {}),
    "deep": (towers(14, 20), {"depth": 2}),
    "tall": (towers(3, 75), {"depth": 3}),
}
FONT_PIXELS = "text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"
OVERFLOW = "e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
SCROLL = "e => [e.scrollLeft, e.scrollTop]"


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("diagrams"))
    project.configure(html_theme="furo")
    for name, (graph, options) in PAGES.items():
        graph.save(project, f"{name}.pb")
        project.page(name, project.directive("tf-graph", f"{name}.pb", view="layers", **options))
    out = project.build().out
    with visitor(lambda theme: out.as_uri()) as open_page:
        yield lambda name, **options: open_page(f"{name}.html", **options)


@pytest.mark.parametrize("name", ["index", "chain"])
@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark"}, {"java_script_enabled": False}])
def test_the_default_is_whole_and_legible_without_buttons(visit, name, options):
    page = visit(name, **options)
    assert page.locator(".tf-diagram").evaluate(OVERFLOW) == [0, 0]
    assert page.locator(".tf-box text").first.evaluate(FONT_PIXELS) >= 9
    expect(page.locator(".tf-figure button:visible")).to_have_count(0)
    spilling = """boxes => boxes.filter(box => [...box.querySelectorAll("text")].some(text => {
        const [a, b] = [box.querySelector("rect").getBBox(), text.getBBox()];
        return b.x < a.x || b.x + b.width > a.x + a.width;
    })).length"""
    assert page.locator(".tf-box").evaluate_all(spilling) == 0


def test_on_a_phone_it_is_whole_and_can_be_enlarged(visit):
    page = visit("index", width=375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(".tf-diagram").evaluate(OVERFLOW) == [0, 0]
    page.get_by_role("button", name="Enlarge").click()
    assert page.locator(".tf-box text").first.evaluate(FONT_PIXELS) >= 11


def test_dragging_moves_a_deep_one_and_follows_no_link(visit):
    page = visit("deep")
    diagram = page.locator(".tf-diagram")
    assert page.locator(".tf-box text").first.evaluate(FONT_PIXELS) >= 9
    page.locator(".tf-box").first.hover()
    left, top = diagram.evaluate(SCROLL)
    box = page.locator(".tf-box").first.bounding_box()
    x, y = round(box["x"] + 10), round(box["y"] + 8)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 80, y - 5, steps=4)
    page.mouse.up()
    assert diagram.evaluate(SCROLL) == pytest.approx([left + 80, top + 5], abs=1)
    assert "#" not in page.url


def test_the_keyboard_enlarges_moves_and_closes_it(visit):
    page = visit("deep", color_scheme="dark")
    diagram = page.locator(".tf-diagram")
    page.get_by_role("button", name="Enlarge").press("Enter")
    assert diagram.bounding_box()["width"] > 1200
    assert diagram.bounding_box()["height"] > 700
    background = "e => getComputedStyle(e).backgroundColor"
    assert page.locator("dialog").evaluate(background) == page.locator("body").evaluate(background)
    page.keyboard.press("ArrowDown")
    page.wait_for_function("document.querySelector('.tf-diagram').scrollTop > 0")
    page.get_by_role("button", name="Fit the whole diagram").press("Enter")
    assert diagram.evaluate(OVERFLOW) == [0, 0]
    page.keyboard.press("Escape")
    assert diagram.bounding_box()["width"] < 800
    expect(page.get_by_role("button", name="Enlarge")).to_be_focused()


def test_a_link_in_the_enlarged_diagram_leads_to_its_row(visit):
    page = visit("deep")
    page.get_by_role("button", name="Enlarge").click()
    page.locator(".tf-box a").nth(30).click()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".tf-layer:target")).to_be_in_viewport()


@pytest.mark.parametrize("name", PAGES)
def test_it_prints_whole_with_no_blank_page(visit, name):
    page = visit(name)
    page.add_style_tag(content=".tf-layers { display: none }")
    floors = page.locator(".tf-box text", has_text="Dense").count()
    text = pdf_text(page.pdf(), "-raw")
    assert all(sheet.strip() for sheet in text.split("\f")[:-1])
    assert text.count("Dense") >= floors > 0
    assert "Enlarge" not in text
