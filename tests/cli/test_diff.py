import json

import pytest
from analysed import node, placeholder
from layer_graphs import Net

from sphinxext.tfops.cli import main


def model(units):
    net = Net(-1, 4)
    net.dense("head", net.x, net.weight("head/kernel", 4, units))
    return "\n".join(net.nodes)


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(old, new, *options):
        for name, graph in (("old", old), ("new", new)):
            if graph is not None:
                (tmp_path / name).write_text(graph)
        return main(["diff", "old", "new", *options]), *capsys.readouterr()

    return run


def test_no_change_exits_with_0(diff):
    status, out, _ = diff(model(4), model(4))
    assert (status, out.splitlines()[0]) == (0, "No changes.")


def test_a_change_exits_with_1_and_what_breaks_comes_first(diff):
    assert diff(model(4), model(8)) == (
        1,
        """\
2 changes; 1 breaks callers.

BREAKS CALLERS
  changed      output head/MatMul: float32[?,4] → float32[?,8]

LAYERS
  changed      head: 4 → 8 units

TOTALS
  size         16 → 32 parameters (+16)
  work         16 → 32 multiply-adds (+16)

The weights’ values are not compared.
""",
        "",
    )


def test_json(diff):
    status, out, _ = diff(model(4), model(8), "--json")
    found = json.loads(out)
    assert (status, found["breaking"], found["parameters"]) == (1, True, {"old": 16, "new": 32})
    assert found["changes"][1] == {
        "change": "changed",
        "what": "layer",
        "name": "head",
        "breaking": False,
        "signatures": [],
        "detail": "4 → 8 units",
    }


@pytest.mark.parametrize("bad", [None, "", "not a graph {"])
@pytest.mark.parametrize("side", ["old", "new"])
def test_a_bad_file_is_named_and_exits_with_2(diff, bad, side):
    status, out, err = diff(**{"old": model(4), "new": model(4), side: bad})
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert err.startswith(f"tfops: {side}")


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_strings_show_only_on_request(diff, form):
    def graph(path):
        value = f'tensor {{ dtype: DT_STRING string_val: "{path}" }}'
        return node("p", "Const", dtype="type: DT_STRING", value=value) + node("y", "ReadFile", "p")

    pair = graph("/srv/first"), graph("/srv/second")
    status, out, _ = diff(*pair, *form)
    assert (status, "/srv" in out, "contents hidden" in out) == (1, False, True)
    assert "/srv/second" in diff(*pair, *form, "--strings")[1]


def test_a_name_cannot_steer_the_terminal(diff):
    old, new = (placeholder(it, 4) + node("y", "Neg", it) for it in ("a\\033[2J", "b\\033[2J"))
    status, out, _ = diff(old, new)
    assert (status, "\x1b" in out, "renamed from a" in out) == (1, False, True)
