import re
import subprocess
import sys

import pytest
from projects import CUSTOM_OPS, ROOT, text_of

from sphinxext.tfops.registry import bundled, errata
from sphinxext.tfops.registry.errata import corrected, corrected_text, key_of, matches
from sphinxext.tfops.registry.model import Prose
from sphinxext.tfops.registry.sources.installed import installed_prose
from sphinxext.tfops.registry.sources.read import read_source

FILE = (bundled.DATA / "errata.toml").read_text("utf-8")
REMARK = "corrected here"


def fixes(*pairs):
    return {key_of(old.split()): new for old, new in pairs}


@pytest.fixture
def write_errata(tmp_path, monkeypatch):
    def write(places, old, new):
        (tmp_path / "errata.toml").write_text(f'["{places}"]\n"{key_of(old.split())}" = "{new}"')
        errata.errata.cache_clear()

    monkeypatch.setattr(errata, "DATA", tmp_path)
    yield write
    errata.errata.cache_clear()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bake it cold. Serve.", "Bake it hot. Serve."),
        ("Bake it\n  cold.\n\n    serve()", "Bake it hot.\n\n    serve()"),
        ("Bake `it` “cold”.", "Bake it hot."),
        ("it cold. Eat it cold.", "it hot. Eat it hot."),
        ("    it cold.", "    it hot."),
    ],
)
def test_words_are_replaced_however_they_are_wrapped_or_quoted(text, expected):
    assert corrected_text(text, fixes(("it cold.", "it hot."))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add sand.", ""),
        ("Add sand. Stir.", "Stir."),
        ("Sift. Add sand.", "Sift."),
        ("Sift. Add sand. Add sand. Stir.", "Sift. Stir."),
        ("Sift.\n\nAdd sand. Stir.", "Sift.\n\nStir."),
        ("Sift.\nAdd sand.\n\nStir.", "Sift.\n\nStir."),
        ("Sift.\n\nAdd sand.\n\n    stir()", "Sift.\n\n    stir()"),
        ("Add sand.\n\n    stir()", "    stir()"),
        ("  sift()\n  Add sand.\n  stir()", "  sift()\n  stir()"),
    ],
)
def test_words_left_out_leave_no_hole(text, expected):
    assert corrected_text(text, fixes(("Add sand.", ""))) == expected


@pytest.mark.parametrize("text", ["Add salt.", "add sand.", "Add no sand.", "Add sand", "Add", ""])
def test_an_erratum_lapses_when_a_word_changes(text):
    assert corrected_text(text, fixes(("Add sand.", ""))) == text


def test_the_first_and_longest_run_wins_and_a_replacement_is_final():
    overlapping = fixes(("a b", "short"), ("a b c", "c d"), ("c d", "late"))
    assert corrected_text("a b c d", overlapping) == "c d d"


def test_a_table_corrects_only_its_places(write_errata):
    write_errata("Neg Abs.y", "cold", "hot")
    prose = Prose("", "cold", "cold", {"x": "cold"}, {"y": "cold"}, {"T": "cold"})
    assert corrected("Neg", prose) == Prose(
        "", "hot", "hot", {"x": "hot"}, {"y": "hot"}, {"T": "hot"}
    )
    assert corrected("Abs", prose) == Prose(
        "", "cold", "cold", {"x": "cold"}, {"y": "hot"}, {"T": "cold"}
    )
    assert corrected("Exp", prose) is prose


@pytest.mark.parametrize(("written", "shown"), [("cold", "hot"), ("warm", "warm")])
def test_an_entry_says_whether_it_was_corrected(project, write_errata, written, shown):
    write_errata("Neg", "it cold.", "it hot.")
    project.write("neg.pbtxt", f'op {{ graph_op_name: "Neg" description: "Bake it {written}." }}')
    project.configure(tfops_sources=["neg.pbtxt"])
    project.page("index", project.directive("tf-op", "Neg"))
    build = project.build()
    assert build.warnings == []
    assert f"Bake it {shown}." in text_of(build.page())
    assert (REMARK in text_of(build.page())) == (written != shown)


def test_a_custom_op_is_never_corrected(project, write_errata):
    write_errata("Bakery>Knead", "More words follow.", "")
    project.write("ops.cc", CUSTOM_OPS)
    project.configure(tfops_sources=["ops.cc"])
    project.page("index", project.directive("tf-op", "Bakery>Knead"))
    text = text_of(project.build().page())
    assert "More words follow." in text
    assert REMARK not in text


def test_the_script_prints_a_key():
    def run(text):
        command = [sys.executable, ROOT / "scripts" / "erratum.py"]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=False)

    assert corrected_text("Add sand.", {run("Add\nsand.\n").stdout.strip(): "Rest."}) == "Rest."
    assert run("").stderr.startswith("no words")


@pytest.fixture(scope="module")
def upstream(api_defs, tf):
    return [read_source(api_defs, bundled.op).prose, installed_prose(None).prose]


def texts(prose, member=""):
    rows = [*prose.inputs.items(), *prose.outputs.items(), *prose.attrs.items()]
    every = [("", prose.summary), ("", prose.description), *rows]
    return [text for name, text in every if member in ("", name)]


def flat(prose, member=""):
    return " ".join(" ".join(texts(prose, member)).split())


def test_every_erratum_applies_in_each_of_its_places(upstream):
    go_only = set(re.findall(r'^"(\S+)" = .*# Go only$', FILE, re.MULTILINE))
    lapsed = []
    for place, table in errata.errata().items():
        op, _, member = place.partition(".")
        assert op in bundled.names()
        found = {
            key
            for source in upstream
            for text in texts(source.get(op, Prose("")), member)
            for _, _, key in matches(text.split(), table)
        }
        lapsed += [(place, key) for key in table.keys() - found - go_only]
    assert lapsed == []


def test_an_erratum_lapses_once_the_source_has_made_the_same_correction(upstream):
    for source in upstream:
        for name, prose in source.items():
            once = corrected(name, prose)
            assert corrected(name, once) is once, name


def test_the_file_shares_no_ten_words_with_tensorflow(upstream):
    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(*(words[start:] for start in range(10)), strict=False))

    ours = runs(re.sub(r'^"\S+" = ', "", FILE, flags=re.MULTILINE))
    assert len(ours) > 1000
    for source in upstream:
        for name, prose in source.items():
            assert not ours & runs(flat(prose)), name


@pytest.mark.parametrize(
    ("place", "false", "true"),
    [
        ("Placeholder.shape", "unconstrained", "scalar"),
        ("StridedSlice", "foo[:, ...]", "foo[None, ...]"),
        ("StridedSlice", "[4,3]", "[3,2,1]"),
        ("Conv2D", "strides[3]", "NCHW"),
        ("DepthwiseConv2dNative", "strides[3]", "NCHW"),
        ("Conv3D.strides", "strides[4]", "channel strides"),
        ("GatherV2.axis", "Defaults", "negative"),
        ("FusedBatchNormV3.x", "4D Tensor", "5D"),
        ("FusedBatchNormV3.data_format", "Either", "NCDHW"),
        ("FusedBatchNormV3.mean", "must be empty", "exponential_avg_factor"),
        ("FusedBatchNormV3.variance", "must be empty", "exponential_avg_factor"),
        ("Dequantize", "= range_min +", "round(range_min / range_scale)"),
        ("XlaSvd", "eigen", "singular value decomposition"),
        ("TensorArrayWriteV2", "GradV3", "TensorArrayWriteV3"),
    ],
)
def test_a_known_falsehood_is_put_right_in_every_source(upstream, place, false, true):
    op, _, member = place.partition(".")
    described = [source[op] for source in upstream if op in source]
    assert described
    for prose in described:
        assert false in flat(prose, member)
        text = flat(corrected(op, prose), member)
        assert false not in text
        assert true in text


def test_no_reminder_or_private_link_is_left(upstream):
    for source in upstream:
        for name in source.keys() & bundled.names().keys():
            assert not re.search(r"TODO|FIXME|\bgo/", flat(corrected(name, source[name]))), name


def test_the_corrected_formula_of_min_first_is_the_kernels(upstream, tf):
    description = corrected("Dequantize", upstream[0]["Dequantize"]).description
    formula = re.search(r"^result = (.*)", description, re.MULTILINE)[1]
    low, high, level = -1.03, 2.0, 7
    names = {"range_min": low, "range_scale": (high - low) / 255, "input": level}
    quantized = tf.bitcast(tf.constant([level], tf.uint8), tf.quint8)
    real = tf.raw_ops.Dequantize(input=quantized, min_range=low, max_range=high, mode="MIN_FIRST")
    ours = eval(formula.replace("numeric_limits<T>::min()", "0"), names)
    assert ours == pytest.approx(real.numpy()[0], abs=1e-5)
