"""Members that a custom op's text describes under a heading."""

import pytest
from projects import text_of

from sphinxext.tfops.registry.model import Arg, Attr, Op, Prose
from sphinxext.tfops.render.op.sections import with_sections_in_rows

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
