"""What a newcomer types to find an op."""

import pytest
from playwright.sync_api import expect
from reading import chromium

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.lookup import ops_named

TYPED = {
    "tf.nn.conv2d(x, w, strides=(1, 1))": "Conv2D",
    "'Conv2D'": "Conv2D",
    "`tf.reduce_sum()`": "Sum",
    "FlexErfinv": "Erfinv",
    "reduce sum": "Sum",
}


@pytest.mark.parametrize(("query", "op"), TYPED.items())
def test_a_name_is_found_as_people_type_it(query, op):
    assert ops_named(query, [*bundled.names()])[0] == op


def test_the_browser_finds_the_same_and_searches_without_sphinxs_private_function(project):
    ops = "*Conv2D *Sum Erfinv"
    project.page("index", project.directive("tf-op-index", ops), project.directive("tf-ops", ops))
    out = project.build().out
    with chromium() as browser:
        page, errors = browser.new_page(), []
        page.goto((out / "index.html").as_uri())
        for query, op in TYPED.items():
            page.get_by_label("Filter ops").fill(query)
            expect(page.locator(".tf-op-index tbody tr:visible td").first).to_have_text(op)
        script = out / "_static" / "searchtools.js"
        script.write_bytes(script.read_bytes().replace(b"_performSearch", b"_renamed"))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(f"{(out / 'search.html').as_uri()}?q=Erfinv")
        expect(page.locator("ul.search li a").first).to_contain_text("Erfinv")
        # Sphinx fetches excerpts, which a browser refuses for files.
        assert {*errors} <= {"Failed to fetch"}
