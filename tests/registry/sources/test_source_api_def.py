import pytest
from projects import ROOT

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Prose
from sphinxext.tfops.registry.sources.installed import installed_prose
from sphinxext.tfops.registry.sources.read import read_source

FOLDER = ROOT / "tests/fixtures" / "sources" / "api_def"


def read(path):
    return read_source(path, bundled.op)


def read_text(tmp_path, text):
    (tmp_path / "api").write_text(text, "utf-8")
    return read(tmp_path / "api")


@pytest.fixture(scope="module")
def upstream(api_defs):
    return read(api_defs)


def test_heredocs_are_literal_and_files_merge_by_op():
    assert read(FOLDER).prose == {
        "Knead": Prose(
            "api_def_Knead.pbtxt",
            "Folds the dough and then lets it rest.",
            "The crème stays inside.\n\n    # Not a comment.\n    layers = 1 <<rounds\n"
            "ENDS are tucked under.",
            {"fold_dim": r'Where to fold, as in "1" or \\(n - 1\\).'},
            {"folded": "The folded dough."},
            {"rounds": "At most 1 <<SHIFT"},
        )
    }


def test_a_prefix_and_a_suffix_wrap_an_earlier_description(tmp_path):
    source = read_text(
        tmp_path,
        'op { graph_op_name: "A" description: <<END\nMiddle.\nEND }\n'
        'op { graph_op_name: "A" description_prefix: "First." description_suffix: "Last." }',
    )
    assert source.prose["A"].description == "First.\nMiddle.\nLast."


def test_a_long_run_of_backslashes_is_kept(tmp_path):
    run = "\\" * 100_001
    source = read_text(tmp_path, f'op {{ graph_op_name: "A" summary: <<END\n{run}\nEND\n}}')
    assert source.prose["A"].summary == run


def test_a_field_swallowed_by_a_heredoc_is_cut_off(tmp_path):
    source = read_text(
        tmp_path,
        'op {\n  graph_op_name: "A"\n  in_arg {\n    name: "x"\n    description: <<END\nA loaf.\n'
        '  }\n  out_arg {\n    name: "y"\n    description: <<END\nA slice.\nEND\n  }\n}\n',
    )
    assert source.prose["A"].inputs == {"x": "A loaf."}


@pytest.mark.parametrize(
    ("rest", "message", "line"),
    [
        ("summary: <<END\nNo end.\n}\n", "never ends", 3),
        ("summary: <<END\na\nb\nEND\nsumary: 'x'\n}", "sumary", 7),
        ("}\nop { summary: 'x' }", "no graph_op_name", None),
    ],
)
def test_errors_have_the_files_own_line(tmp_path, rest, message, line):
    with pytest.raises(InputError, match=message) as raised:
        read_text(tmp_path, 'op {\ngraph_op_name: "A"\n' + rest)
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("given", "mended"),
    [
        (("Cuts a loaf", "in two. Then\\nstops."), ("Cuts a loaf in two.", "Then\nstops.")),
        (("Cuts all of", "`x`.\\n\\n    y = x"), ("Cuts all of `x`.", "    y = x")),
        (("  Cuts.\\n\\n  Evenly.", "Or not."), ("Cuts.", "Evenly.\n\nOr not.")),
        (("Cuts a loaf", "The knife is sharp."), None),
        (("Cuts a loaf", "half = loaf / 2"), None),
        (("Cuts a loaf", "loaf: what is cut"), None),
        (("Cuts a loaf.", "loaves may be empty."), None),
    ],
)
def test_only_a_summary_that_runs_on_is_completed(tmp_path, given, mended):
    text = 'op {{ graph_op_name: "A" summary: "{}" description: "{}" }}'.format(*given)
    prose = read_text(tmp_path, text).prose["A"]
    assert (prose.summary, prose.description) == (mended or given)


def test_tensorflows_own_files(upstream):
    assert not upstream.diagnostics
    assert len(upstream.prose) == 1341
    assert upstream.prose["Sum"].origin == "TensorFlow's api_def files (Apache-2.0)"
    assert upstream.prose["TensorListGetItem"].summary
    assert upstream.prose["StagePeek"].summary.endswith(".")
    assert not upstream.prose["ResizeBilinear"].inputs["size"].startswith("=")


def test_the_installed_wrappers_say_the_same(upstream, tf):
    installed = installed_prose(None).prose
    same, different = 0, set()
    for name in installed.keys() & upstream.prose.keys():
        ours, theirs = installed[name], upstream.prose[name]
        assert ours.inputs.keys() == theirs.inputs.keys(), name
        pairs = [(ours.summary, theirs.summary), (ours.description, theirs.description)]
        pairs += [(text, theirs.inputs[key]) for key, text in ours.inputs.items()]
        pairs += [(text, theirs.attrs.get(key)) for key, text in ours.attrs.items()]
        same += sum(a == b for a, b in pairs)
        different |= {name for a, b in pairs if a != b}
    assert same > 6000
    # Python has a few descriptions of its own, and its release is newer than these files.
    assert len(different) <= 15
    assert not different & {"Sum", "Select", "Where", "Squeeze", "Mul", "Conv2D", "ResizeBilinear"}
