import subprocess
import sys

import pytest
from projects import ROOT

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.model import Arg, Attr, Deprecation, Op, Prose
from sphinxext.tfops.registry.sources.go import gofmt
from sphinxext.tfops.registry.sources.read import read_source

FIXTURES = ROOT / "tests/fixtures" / "sources"
# The new file is what gofmt makes of the old one.
OLD, NEW = FIXTURES / "wrappers_old.go", FIXTURES / "wrappers_new.go"
KNEAD_DESCRIPTION = """\
Folding starts from the `fold_sides` given.

Worked example

```python
x = knead([[1, 2],
           [3, 4]])

for row in x:
  print(row)
```

The result obeys this rule:

    out[i] = dough[i] * 2

>>> knead(x)
array([[2, 4],
       [6, 8]])
>>> knead([])

A crème filling changes nothing, and a style of '' means plain."""


def read(path, *ops):
    return read_source(path, {op.name: op for op in ops}.get)


@pytest.fixture(params=[OLD, NEW], ids=["old", "new"])
def wrappers(request):
    return request.param


@pytest.fixture(scope="module")
def knead():
    return read(FIXTURES / "ops.pbtxt").ops["Knead"]


def test_prose_is_under_the_registrys_names(wrappers, knead):
    source = read(wrappers, knead)
    assert source.prose["Knead"] == Prose(
        wrappers.name,
        "Folds `dough` along `fold_dim`, and then lets it rest for a while.",
        KNEAD_DESCRIPTION,
        {
            "dough": "What is folded. It may have any rank\nabove zero.",
            "fold_dim": "Where to fold, counted from the front. A negative number counts\n"
            "  from the back instead.",
        },
        {"folded": "The folded dough, in the shape\nthat it had before."},
        {
            "style": 'Either "tight" or "loose".',
            "rounds": "How often the dough is folded. Each fold doubles\nthe number of layers.",
        },
    )
    assert "Knead" not in source.ops
    assert source.go_functions["Knead"] == "Knead"


def test_a_name_that_the_registry_uses_too_is_not_renamed_in_prose(knead):
    both = knead._replace(attrs={**knead.attrs, "axis": Attr("axis", "int")})
    assert "along `axis`" in read(NEW, both).prose["Knead"].summary


def test_an_op_that_has_since_gained_an_input_is_matched_by_name():
    newer = Op("Knead", (Arg("bowl"), Arg("dough"), Arg("fold_dim")))
    assert list(read(NEW, newer).prose["Knead"].inputs) == ["dough"]


def test_reordered_inputs_and_a_list_of_outputs(wrappers):
    sift = Op("Sift", (Arg("loads"), Arg("width")), (Arg("a"), Arg("b"), Arg("c")))
    assert read(wrappers, sift).prose["Sift"] == Prose(
        wrappers.name,
        "Returns the coarse and the fine part of each batch.",
        "Every batch is shaken through the mesh on its own.\n\n"
        "```python\ncoarse, fine = sift(batches)\n```",
        {"width": "The width of a hole."},
        {"a": "What stays on top,\none tensor for each batch.", "c": "What falls through."},
        {"type": "What the fine part is stored as."},
    )


def test_a_descriptions_own_returns_sentence_stays(wrappers):
    prose = read(wrappers).prose
    assert prose["Preheat"].description == "Returns once the oven is hot."
    assert prose["Weigh"].description == "Returns zero for an empty tin."
    assert not prose["Weigh"].outputs


def test_outputs_that_were_run_together_are_parted(wrappers):
    outputs = read(wrappers).prose["Halve"].outputs
    assert outputs == {"left": "The left half.", "right": "The right half."}


def test_an_unknown_op_is_defined_as_far_as_go_shows(wrappers):
    ops = read(wrappers).ops
    assert ops["Knead"].attrs == {
        "style": Attr("style", "string"),
        "rounds": Attr("rounds", "int", 3, minimum=1),
        "fold_sides": Attr("fold_sides", "list(int)", (1, 2)),
    }
    sift = ops["Sift"]
    assert [(a.name, a.is_list) for a in sift.inputs] == [("batches", True), ("mesh", False)]
    assert [a.name for a in sift.outputs] == ["coarse", "dust", "fine"]
    assert sift.deprecation == Deprecation(12, "Use Knead")
    assert ops["Preheat"] == Op("Preheat", (Arg("var"),), is_partial=True)


@pytest.mark.parametrize(
    ("formatted", "markdown"),
    [
        (
            "Rests until the\n\n\tdough has risen.\n\nThen",
            "Rests until the\n  dough has risen.\n\nThen",
        ),
        ("a: One.\n\n\tMore on it.\n\nb: Two.", "a: One.\n  More on it.\nb: Two."),
        ("So,\n\n\ty = x + 1\n\nholds.", "So,\n\n    y = x + 1\n\nholds."),
        ("```\n\n\ta = 1\n\n\n\tb = 2\n\n```", "```\na = 1\n\n\nb = 2\n```"),
        ("```\nx\n\n# Kept as it is\n\ny\n```", "```\nx\n\n# Kept as it is\n\ny\n```"),
        ("A “quoted” word", "A “quoted” word"),
    ],
)
def test_gofmts_changes_are_undone(formatted, markdown):
    assert "\n".join(gofmt.restore(formatted.split("\n"))) == markdown


@pytest.mark.parametrize("cut_after", ["opspec := tf.OpSpec{\n", "func Knead(sc", "// Heats the"])
def test_a_truncated_file_is_refused_with_its_line(tmp_path, cut_after):
    text = OLD.read_text("utf-8")
    start = text.index("// Returns the coarse") if "Knead" not in cut_after else 0
    kept = text[: text.index(cut_after, start) + len(cut_after)]
    path = tmp_path / "cut.go"
    # A cut within the first function would leave no sign that these are wrappers of ops.
    whole_function = text[text.index("// Weighs") :] if start == 0 else ""
    path.write_text(whole_function + kept, "utf-8")
    with pytest.raises(InputError, match="truncated") as raised:
        read(path)
    line = path.read_text("utf-8").split("\n")[raised.value.line - 1]
    assert line.startswith(("func Sift", "func Knead", "// Heats"))


def test_the_comparison_script_counts_differences_by_kind():
    script = ROOT / "scripts" / "compare_go_prose.py"
    command = [sys.executable, script, NEW, FIXTURES / "api_def"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "5 ops in Go, 1 in api_def, 1 in both" in report
    assert "4  other words (such as Knead summary)" in report
