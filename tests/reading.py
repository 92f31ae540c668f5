"""Reading built pages in Chromium."""

import shutil
from contextlib import contextmanager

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
