"""Reading built pages in Chromium."""

import shutil
from contextlib import contextmanager
from functools import cache

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

THEMES = ["furo", "sphinx_rtd_theme", "pydata_sphinx_theme", "alabaster"]
# Only these have a dark mode.
LOOKS = [*((theme, "light") for theme in THEMES), ("furo", "dark"), ("pydata_sphinx_theme", "dark")]


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@contextmanager
def visitor(address_of, width=1280, height=800):
    """Gives a function that opens a page of the site at ``address_of(theme)``, and nothing else."""
    with chromium() as browser:

        def visit(path="index.html", theme="furo", width=width, **options):
            site = address_of(theme)
            for context in browser.contexts:
                context.close()
            page = browser.new_page(viewport={"width": width, "height": height}, **options)
            page.route(lambda url: not url.startswith(site), lambda route: route.abort())
            page.goto(f"{site}/{path}")
            return page

        yield visit


def in_themes(project, **settings):
    """For `visitor`: builds the project in a theme on first use."""

    @cache
    def address_of(theme):
        project.configure(html_theme=theme, **settings)
        build = project.build(out=theme)
        assert build.warnings == []
        return build.out.as_uri()

    return address_of


def serious_violations(page):
    # Code blocks and headings are the theme's own markup.
    scope = {
        "include": [".tf-graph, .tf-op, .tf-op-index"],
        "exclude": [".highlight, .headerlink"],
    }
    return [
        (one["id"], one["nodes"][0]["html"], one["nodes"][0]["any"])
        for one in Axe().run(page, context=scope).response["violations"]
        if one["impact"] in ("serious", "critical")
    ]
