"""The project's own site, built in four themes and read in Chromium."""

import re
import shutil
import subprocess
import sys
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from projects import ROOT, Build
from reading import LOOKS, THEMES, serious_violations, visitor

from sphinxext.tfops.registry import bundled

PAGES = [
    "index.html",
    "gallery/lstm.html",
    "howto/custom-ops.html",
    "ops/rnn.html",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory, tf):
    """Builds a theme on first use, and gives its folder."""
    root = tmp_path_factory.mktemp("site")
    shutil.copytree(
        ROOT / "docs", root / "docs", ignore=shutil.ignore_patterns("_build", "_models", "ops")
    )
    shutil.copy(ROOT / "CHANGELOG.md", root)

    @cache
    def build(theme):
        options = ["-qWn", "-d", "doctrees", "-D", f"html_theme={theme}"]
        command = [sys.executable, "-m", "sphinx", *options, "docs", theme]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return root / theme

    return build


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def visit(site):
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(QuietHandler, directory=site("furo").parent)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    with visitor(lambda theme: f"{origin}/{site(theme).name}") as open_page:
        yield open_page
    server.shutdown()
    server.server_close()


def test_the_site_has_an_anchor_for_every_op_and_its_links_land(site):
    html = "".join(path.read_text("utf-8") for path in site("furo").glob("ops/*.html"))
    assert (
        set(re.findall(r'<section class="tf-op" id="op-([^"]+)"', html)) >= bundled.names().keys()
    )
    assert Build(site("furo"), [], []).broken_links() == []


@pytest.mark.parametrize("theme", THEMES)
def test_nothing_of_ours_scrolls_a_phones_page_sideways(visit, theme):
    for path in [*PAGES, "ops/index.html", "ops/nn.html", "gallery/resnet.html"]:
        page = visit(path, theme, width=375)
        page.evaluate(
            "document.querySelectorAll('.tf-graph details').forEach(fold => fold.open = true)"
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path


@pytest.mark.parametrize(("theme", "scheme"), LOOKS)
def test_axe_finds_nothing_serious(visit, theme, scheme):
    for path in PAGES:
        assert serious_violations(visit(path, theme, color_scheme=scheme)) == [], path


def test_the_diagram_follows_the_theme(visit):
    def ink(scheme):
        text = visit("index.html", color_scheme=scheme).locator(".tf-box text").first
        return sum(map(int, re.findall(r"\d+", text.evaluate("e => getComputedStyle(e).fill"))[:3]))

    assert ink("light") < 200 < 500 < ink("dark")


def test_a_large_model_is_drawn_whole_and_a_box_leads_to_its_row(visit):
    page = visit("gallery/resnet.html")
    overflow = "e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
    assert page.locator(".tf-diagram").evaluate(overflow) == [0, 0]
    assert page.locator(".tf-box").count() <= 30
    link = page.locator(".tf-box a").nth(6)
    target = page.locator(f'.tf-layer[id="{link.get_attribute("href")[1:]}"]')
    expect(target).not_to_be_in_viewport()
    link.click()
    expect(target).to_be_in_viewport()
    cells = target.locator(".tf-cells").first
    assert cells.evaluate("e => getComputedStyle(e).backgroundColor") != "rgba(0, 0, 0, 0)"


def test_by_keyboard_alone(visit):
    page = visit("gallery/lstm.html")

    def tab_to(selector):
        for _ in range(150):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reached {selector}")

    tab_to(".tf-about > summary")
    page.keyboard.press("Enter")
    expect(page.locator(".tf-about .tf-row").first).to_be_visible()
    tab_to(".tf-list input")
    page.keyboard.type("tanh")
    assert set(page.locator(".tf-node:visible .tf-node-op").all_text_contents()) == {"Tanh"}
    tab_to(".tf-layer > details[open] > summary")
    page.keyboard.press("Enter")
    expect(page.locator(".tf-node:visible")).to_have_count(0)


def test_the_index_filters_and_an_ops_anchor_lands_on_its_row(visit):
    page = visit("ops/index.html#op-Conv2D")
    expect(page.locator("#op-Conv2D")).to_be_in_viewport()
    page.get_by_label("Filter ops").fill("nonmaxsuppressionv5")
    expect(page.locator(".tf-op-index tbody tr:visible").first).to_contain_text(
        "NonMaxSuppressionV5"
    )
    expect(page.locator("#op-Conv2D")).to_be_hidden()


def test_it_reads_without_javascript(visit):
    page = visit("index.html", java_script_enabled=False)
    page.locator(".tf-layers summary").first.click()
    expect(page.locator(".tf-layers .tf-node").first).to_be_visible()
    expect(page.locator(".tf-diagram svg")).to_be_visible()
    expect(page.locator(".tf-tools")).to_have_count(0)


def test_searching_for_an_op_finds_its_section_first(visit):
    page = visit("search.html?q=Conv2D")
    first = page.locator("#search-results li a").first
    expect(first).to_have_attribute("href", re.compile(r"ops/nn\.html.*#op-Conv2D$"))
