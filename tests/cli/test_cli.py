import json
import os
import subprocess
import sys

import pytest
from projects import CUSTOM_OPS, SMALL_GRAPH

from sphinxext.tfops.cli import main

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'


@pytest.fixture
def tfops(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, graph=SMALL_GRAPH):
        (tmp_path / "g").write_text(graph)
        status = main(arguments)
        return status, *capsys.readouterr()

    return run


def test_check_exits_by_its_verdict(tfops):
    status, out, _ = tfops("check", "g")
    assert (status, out.splitlines()[-1].split(" ", 2)[2]) == (0, "would import this graph.")
    status, out, _ = tfops("check", "g", graph=SMALL_GRAPH.replace('input: "b"', 'input: "c"'))
    assert status == 1
    assert out.startswith("refused: node 'product': ")
    assert tfops("check", "gone") == (
        2,
        "",
        "tfops: gone: no such file or folder; check the path\n",
    )


def test_a_custom_op_is_refused_until_a_source_defines_it(tfops, tmp_path):
    graph = SMALL_GRAPH + f'node {{ name: "k" op: "Bakery>Knead" input: "a" {FLOAT} }}'
    (tmp_path / "ops.cc").write_text(CUSTOM_OPS)
    assert tfops("check", "g", graph=graph)[0] == 1
    assert tfops("check", "g", "--source", "ops.cc", graph=graph)[0] == 0
    assert tfops("check", "g", "--source", "gone.cc")[0] == 2


def test_check_against_a_target_as_json(tfops):
    graph = (
        SMALL_GRAPH
        + f'node {{ name: "e" op: "Erfinv" input: "a" {FLOAT} attr {{ key: "odd" value {{ i: 1 }} }} }}'
    )
    status, out, _ = tfops("check", "g", "--json", "--target-version", "2.0", graph=graph)
    document = json.loads(out)
    assert (status, document["imports"]) == (1, True)
    assert [(one["severity"], one["node"]) for one in document["findings"]] == [("logged", "e")]
    assert "Erfinv" in {one["op"] for one in document["target"]["obstacles"]}
    assert tfops("check", "g", "--target-version", "2.20", graph=graph)[0] == 0
    assert tfops("check", "g", "--target-version", "new")[0] == 2


def test_show_takes_the_directives_options(tfops):
    status, out, _ = tfops("show", "g", "--outputs", "product", "--exclude", "a", "--exclude", "b")
    assert status == 0
    assert "\n  product  Mul  " in out
    assert "  x            ← a float32[…]\n" in out
    assert "Placeholder  " not in out


def test_show_keeps_control_characters_off_the_terminal(tfops):
    _, out, _ = tfops("show", "g", graph=r'node { name: "\033[2J\r" op: "NoOp" }')
    assert r"\x1b[2J\r  NoOp" in out


def test_show_writes_a_page_but_never_over_a_users_file(tfops, tmp_path):
    assert tfops("show", "g", "-o", "page")[0] == tfops("show", "g", "-o", "page")[0] == 0
    page = tmp_path / "page/index.html"
    assert page.read_text("utf-8").count('class="tf-node"') == 4
    page.write_text("mine")
    assert tfops("show", "g", "-o", "page")[0] == 2
    assert page.read_text() == "mine"


def test_op_prints_an_entry_and_suggests(tfops):
    assert "ConcatV2(values: N × T, axis: Tidx) → output: T" in tfops("op", "ConcatV2")[1]
    status, _, error = tfops("op", "conv2e")
    assert status == 2
    assert "did you mean 'Conv2D'" in error


def test_output_is_stable_and_safe_to_pipe_and_check_imports_little(tmp_path):
    (tmp_path / "g").write_text(
        SMALL_GRAPH + "".join(f'node {{ name: "n{n}" op: "O{n}" }}' for n in range(999))
    )
    command = [sys.executable, "-X", "importtime", "-m", "sphinxext.tfops"]

    def run(name, seed, **options):
        environment = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONIOENCODING": "ascii"}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([*command, name, tmp_path / "g"], env=environment, **options)

    assert run("show", "1").stdout == run("show", "2").stdout != b""
    imported = {line.split(b"|")[-1].strip() for line in run("check", "1").stderr.splitlines()}
    assert b"google.protobuf" in imported
    assert not imported & {b"sphinx", b"docutils", b"tensorflow", b"markdown_it"}
    reader, writer = os.pipe()
    os.close(reader)
    closed = run("show", "1", stdout=writer)
    os.close(writer)
    assert closed.returncode == 0
    assert b"BrokenPipe" not in closed.stderr


@pytest.mark.parametrize("command", [[], ["check"], ["show"], ["diff"], ["op"], ["dump"]])
def test_help_has_examples(command, capsys):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    assert "examples:\n  tfops " in capsys.readouterr().out


def test_op_suggests_for_a_member_or_a_python_name(tfops):
    assert "did you mean 'Conv2D'" in tfops("op", "Conv2D.strides")[2]
    assert "did you mean 'Relu'" in tfops("op", "tf.nn.rellu")[2]


def test_a_target_that_is_not_on_record_is_said_to_be(tfops):
    assert "1.2 is not on record" in tfops("check", "g", "--target-version", "1.2")[1]
    assert "2.4 is not on record" not in tfops("check", "g", "--target-version", "2.4")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and names that are not text")
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("check g >&-", 0),
        ("check g <&-", 0),
        ("check g >/dev/full", 2),
        ("check g --target-version ''", 2),
        ("check g --source ''", 2),
        ("show g --no-diagram -o $'\\xff'", 0),
        ("show g --no-diagram -o .", 2),
        ("show index.html --python", 2),
        ("dump " + "x" * 300, 2),
    ],
    ids=lambda value: str(value)[:30],
)
def test_odd_arguments_and_streams_give_no_traceback_and_no_false_verdict(
    tmp_path, arguments, status
):
    (tmp_path / "g").write_text(SMALL_GRAPH)
    os.mkfifo(tmp_path / "index.html")
    command = ["bash", "-c", f'exec "$0" -m sphinxext.tfops {arguments}', sys.executable]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
    assert result.returncode == status
    assert b"Traceback" not in result.stderr
