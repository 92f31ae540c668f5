"""A TensorFlow.js model is judged as TensorFlow.js would judge it."""

import base64
import json
import shutil
import struct
import subprocess

import pytest

from sphinxext.tfops.cli import main

FLOAT = {"type": "DT_FLOAT"}
SQUARE = {"shape": {"dim": [{"size": "2"}] * 2}}
RUN_MODELS = """
const tf = require("@tensorflow/tfjs-core"), fs = require("fs"), path = require("path");
const {loadGraphModel} = require("@tensorflow/tfjs-converter");
require("@tensorflow/tfjs-backend-cpu");
tf.env().platform.fetch = async (file) => new Response(fs.readFileSync(file));
(async () => {
  for (const file of process.argv.slice(1)) {
    let step = "loadGraphModel";
    try {
      const model = await loadGraphModel(file);
      step = "execute";
      (await model.executeAsync({x: tf.ones([2, 2])}, "y")).dataSync();
      step = "";
    } catch {}
    console.log("refused:" + step);
  }
})();
"""


def node(name, op, *inputs, **attrs):
    return {"name": name, "op": op, "input": [*inputs], "attr": attrs}


def model(*nodes, weights=None, output="y:0", **topology):
    """`x` and the weight `w` are there already. No node has the attributes that TensorFlow asks for."""
    weights = [{"name": "w", "shape": [2, 2], "dtype": "float32"}] if weights is None else weights
    nodes = [node("x", "Placeholder", dtype=FLOAT, shape=SQUARE), node("w", "Const"), *nodes]
    return {
        "convertedBy": "TensorFlow.js Converter v4.2.0",
        "signature": {"inputs": {"x": {"name": "x:0"}}, "outputs": {"y": {"name": output}}},
        "modelTopology": {"node": nodes, "versions": {}, **topology},
        "weightsManifest": [{"paths": ["a.bin", "b.bin"], "weights": weights}],
    }


def fused(activation):
    steps = [base64.b64encode(step).decode() for step in (b"BiasAdd", activation)]
    attrs = {"fused_ops": {"list": {"s": steps}}, "num_args": {"i": "1"}}
    return model(node("y", "_FusedMatMul", "x", "w", "w", **attrs))


def branching(op="Relu", source="a", called="f", **changes):
    signature = {
        "name": "f",
        "inputArg": [{"name": "a", **FLOAT}],
        "outputArg": [{"name": "r", **FLOAT}],
    }
    body = {"signature": signature, "nodeDef": [node("b", op, source)], "ret": {"r": "b:y:0"}}
    branch = {"func": {"name": called}}
    choice = node("y", "StatelessIf", "x", "x", then_branch=branch, else_branch=branch)
    return model(choice, library={"function": [body | changes]})


ADD = node("y", "AddV2", "x", "w")
INT64 = [{"name": "w", "shape": [2], "dtype": "int64"}]
#: Each model, with the first step that refuses it and the rule.
CASES = {
    "sound": (model(ADD), "", ""),
    "own op": (model(node("y", "Prelu", "x", "w")), "", ""),
    "name used twice": (model(node("y", "Neg", "x"), ADD), "", ""),
    "fused": (fused(b"Relu6"), "", ""),
    "branch": (branching(), "", ""),
    "op that never runs": (model(ADD, node("z", "Erfc", "x")), "", "unsupported-op"),
    "lacking op": (model(node("y", "Erfc", "x")), "execute", "unsupported-op"),
    "op of the converter alone": (model(node("y", "RaggedRange", "x", "x", "x")), "execute", "unsupported-op"),
    "custom op": (model(node("y", "Mine", "x")), "execute", "unknown-op"),
    "lacking op in a branch": (branching("Erfc"), "execute", "unsupported-op"),
    "absent input": (model(ADD, node("z", "Neg", "^gone")), "loadGraphModel", "missing-input"),
    "absent input in a branch": (branching(source="gone"), "loadGraphModel", "missing-input"),
    "absent weight": (model(ADD, weights=[]), "execute", "missing-weight"),
    "weight's type": (model(ADD, weights=INT64), "loadGraphModel", "weight-dtype"),
    "too few inputs": (model(node("y", "AddV2", "x")), "execute", "input-count"),
    "port": (model(node("z", "Neg", "x"), node("y", "Neg", "z:1")), "execute", "bad-port"),
    "cycle": (model(node("z", "Neg", "y"), node("y", "Neg", "z")), "execute", "cycle"),
    "absent output": (model(ADD, output="gone:0"), "execute", "signature"),
    "absent function": (branching(called="gone"), "execute", "missing-function"),
    "absent result": (branching(ret={}), "loadGraphModel", "missing-result"),
    "no arguments": (branching(signature={"name": "f"}, nodeDef=[]), "loadGraphModel", "empty-signature"),
    "activation": (fused(b"Tanh"), "execute", "fused-activation"),
    "no versions": (model(ADD, versions=None), "loadGraphModel", "missing-versions"),
    "initializer": (model(ADD) | {"modelInitializer": {"node": [node("t", "Timestamp")]}}, "execute", "unsupported-op"),
}  # fmt: skip


def write(folder, document):
    folder.mkdir(exist_ok=True)
    for name in ("a.bin", "b.bin"):
        (folder / name).write_bytes(struct.pack("<2f", 1, 2))
    (folder / "model.json").write_text(json.dumps(document))
    return folder / "model.json"


def check(capsys, path, *options):
    status = main(["check", str(path), *options])
    return status, capsys.readouterr().out


def verdict(capsys, path):
    status, text = check(capsys, path, "--json")
    found = json.loads(text)
    step = next((name for name, takes in found["loaders"].items() if not takes), "")
    assert status == bool(step)
    return step, " ".join(finding["rule"] for finding in found["findings"])


@pytest.mark.parametrize("name", CASES)
def test_verdict(tmp_path, capsys, name):
    document, *expected = CASES[name]
    assert [*verdict(capsys, write(tmp_path, document))] == expected


def test_the_real_runtime_agrees(tmp_path):
    find = ["node", "-e", "require.resolve('@tensorflow/tfjs-converter')"]
    if not shutil.which("node") or subprocess.run(find, capture_output=True).returncode:
        pytest.skip("needs node, with @tensorflow/tfjs on NODE_PATH")
    paths = [write(tmp_path / str(at), case[0]) for at, case in enumerate(CASES.values())]
    lines = subprocess.check_output(["node", "-e", RUN_MODELS, *paths], text=True).splitlines()
    steps = [line.removeprefix("refused:") for line in lines if line.startswith("refused:")]
    assert dict(zip(CASES, steps, strict=True)) == {name: it[1] for name, it in CASES.items()}


def test_weight_files(tmp_path, capsys):
    path = write(tmp_path, model(ADD))
    (tmp_path / "b.bin").write_bytes(b"1234")
    assert verdict(capsys, path) == ("loadGraphModel", "short-weights")
    (tmp_path / "b.bin").unlink()
    assert verdict(capsys, path) == ("loadGraphModel", "missing-file")
    (tmp_path / "a.bin").unlink()
    assert verdict(capsys, path) == ("", "")
    assert "absent: 'a.bin', 'b.bin'" in check(capsys, path)[1]


def test_needs(tmp_path, capsys):
    steps = [node("a", "IsFinite", "x"), node("b", "Where", "a"), node("y", "Mine", "b")]
    path = write(tmp_path, model(*steps, node("unused", "BitwiseAnd", "x", "x")))
    assert json.loads(check(capsys, path, "--json")[1])["needs"] == {
        "release": "4.3",
        "decided_by": ["IsFinite"],
        "async_ops": ["Where"],
        "custom_ops": ["Mine"],
        "converter": "4.2.0",
    }
    text = check(capsys, path)[1]
    assert "needs: executeAsync in place of execute, for Where\n" in text
    assert text.endswith("TensorFlow.js 4.22 would refuse this graph: 1 fault.\n")


def test_a_release_of_tensorflow_is_no_target(tmp_path, capsys):
    status, text = check(capsys, write(tmp_path, model(ADD)), "--target-version", "2.4")
    assert status == 2
    assert "Not judged: TensorFlow doesn't load a TensorFlow.js model." in text


@pytest.mark.parametrize(
    ("name", "said", "warned"),
    [
        ("sound", "model.execute(", ""),
        ("branch", "TensorFlow.js 2.1 or later; executeAsync", ""),
        ("custom op", "code that registers Mine", ""),
        ("lacking op", "TensorFlow.js refuses this: ", "TensorFlow.js would refuse to run"),
    ],
)
def test_page(project, name, said, warned):
    project.write("model.json", json.dumps(CASES[name][0]))
    project.page("index", project.directive("tf-graph", "model.json"))
    build = project.build()
    assert said in build.page().get_text()
    assert [warned in warning for warning in build.warnings] == ([True] if warned else [])
