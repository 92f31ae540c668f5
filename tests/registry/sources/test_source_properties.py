from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import ROOT

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Prose, Source
from sphinxext.tfops.registry.sources.api_def import read_api_def
from sphinxext.tfops.registry.sources.go import gofmt
from sphinxext.tfops.registry.sources.mending import mend_source
from sphinxext.tfops.registry.sources.read import read_source

FIXTURES = ROOT / "tests/fixtures" / "sources"
SAMPLES = [path.read_bytes() for path in sorted(FIXTURES.rglob("*")) if path.is_file()]
OPS = (FIXTURES / "ops.pbtxt").read_text("utf-8")
SAMPLES.append(parse_text(OPS, "OpList").SerializeToString())


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "source"


@st.composite
def damaged(draw, sample):
    """The sample with some of its spans replaced by others of its own."""
    result = sample
    for _ in range(draw(st.integers(1, 4))):
        start, source = draw(st.integers(0, len(result))), draw(st.integers(0, len(sample)))
        removed, added = draw(st.integers(0, 40)), draw(st.integers(0, 40))
        result = result[:start] + sample[source : source + added] + result[start + removed :]
    return result


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=30).map("".join)


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES).flatmap(damaged))
def test_damage_raises_only_input_error(scratch, content):
    scratch.write_bytes(content)
    with suppress(InputError):
        source = read_source(scratch, bundled.op)
        assert all(op.name == name for name, op in source.ops.items())


@settings(max_examples=200)
@given(st.permutations(OPS.split("\n")[1:10]) | damaged(OPS.split("\n")[1:-2]))
def test_the_line_parser_gives_what_protobuf_gives(lines):
    def outcome(parse):
        try:
            return parse("\n".join(["op {", *lines, "}"]), "OpList")
        except InputError as error:
            return error.about("")

    assert outcome(parse_lines) == outcome(parse_text)


@settings(max_examples=200)
@given(joined("a", " ", "\n", "\\", "\\n", '"', "'", "#", "<<X", "é", "\t", "}", " END"))
def test_a_heredoc_keeps_its_text(scratch, text):
    scratch.write_text(f'op {{\ngraph_op_name: "A"\nsummary: <<END\nx{text}\nEND\n}}', "utf-8")
    assert read_api_def(scratch, {}).prose["A"].summary == f"x{text}"


@settings(max_examples=200)
@given(joined("word", "x = [1,", "]", " ", ".", ":", "- ", "\n", "\n\n", "\n\t", "```", ">>>"))
def test_undoing_gofmt_changes_only_white_space(text):
    assert "\n".join(gofmt.restore(text.split("\n"))).split() == text.split()


@settings(max_examples=200)
@given(*[joined("cuts", "The", "of", "`x`", " ", ".", "\n", "\n\n", "    ")] * 2)
def test_mending_loses_no_word(summary, description):
    prose = mend_source(Source(prose={"A": Prose("", summary, description)})).prose
    mended = prose["A"].summary + prose["A"].description if prose else ""
    assert "".join(mended.split()) == "".join((summary + description).split())
