"""What a newcomer types to find an op, and the wording that they then meet."""

import pytest
from playwright.sync_api import expect
from projects import text_of
from reading import chromium

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.lookup import ops_named
from sphinxext.tfops.registry.model import Arg, Attr, Op, Prose
from sphinxext.tfops.render.content import plain_text
from sphinxext.tfops.render.markdown import markdown_blocks
from sphinxext.tfops.render.op.sections import with_sections_in_rows

TYPED = {
    "tf.nn.conv2d(x, w, strides=(1, 1))": "Conv2D",
    "'Conv2D'": "Conv2D",
    "`tf.reduce_sum()`": "Sum",
    "FlexErfinv": "Erfinv",
    "reduce sum": "Sum",
}
SIFT = Op("Sift", (Arg("flour"),), (Arg("fine"),), {"mesh": Attr("mesh", "int")})
SIFT_SOURCE = """REGISTER_OP("Sift").Input("flour: float").Output("fine: float").Doc(R"(
Sifts flour.

Arguments
    flour:  Rye or
            spelt.

Output
    fine:   What falls through.

Tap the sieve.
)");"""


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


def test_calls_have_gradients_and_a_default_kernel_is_called_a_fallback(project):
    project.page("index", project.directive("tf-ops", "*PartitionedCall Identity"))
    page = project.build().page()
    for op in ("PartitionedCall", "StatefulPartitionedCall"):
        text = text_of(page.find(id=f"op-{op}"))
        assert "Has a gradient if the function that it calls has one" in text
        assert "minimum length 0" not in text
    assert "No gradient is registered" in text_of(page.find(id="op-TPUPartitionedCall"))
    kernels = "Kernels: CPU, GPU, TPU_SYSTEM, a fallback for any device, XLA on CPU"
    assert kernels in text_of(page.find(id="op-Identity"))


def test_members_described_under_a_heading_get_their_text(project):
    project.write("sift.cc", SIFT_SOURCE)
    project.page("index", project.directive("tf-ops", source="sift.cc"))
    section = project.build().page().find(id="op-Sift")
    meanings = [*map(text_of, section.select(".tf-meaning"))]
    assert meanings == ["Rye or spelt.", "What falls through."]
    assert "Sifts flour. Tap the sieve. Inputs" in text_of(section)


@pytest.mark.parametrize(
    "description",
    [
        "Args:\n  flour: Rye.\n  water: Warm.",
        "Args:\n  All are dry.\n  flour: Rye.",
        "Args:\n  flour: Rye.\n  flour: Spelt.",
        "Attributes\n  mesh: Holes to the inch.",
        "Returns\n  The flour.",
        "Example:\n  flour: [1, 2]",
    ],
)
def test_any_other_section_stays_whole(description):
    prose = Prose("sift.cc", description=description, attrs={"mesh": "How fine."})
    assert with_sections_in_rows(SIFT, prose) == prose


def test_a_sentence_goes_on_after_code_without_its_comma():
    *_, last = markdown_blocks("Given\n```\n[1, 2]\n```\n, it gives three.", {}.get)
    assert plain_text(last.content) == "it gives three."
