"""The limits that the manual states for layers, under a cap on memory and CPU time."""

import json

import pytest
from effort import capped_tfops
from layer_graphs import FLOAT, Net


@pytest.fixture
def layers_of(tmp_path):
    def run(net):
        (tmp_path / "g").write_text("\n".join(net.nodes))
        done = capped_tfops("show", tmp_path / "g", "--json", "--view", "layers")
        assert done.returncode == 0, done.stderr
        found = json.loads(done.stdout)
        assert len(done.stderr.splitlines()) == (found["multiply_adds"] is None)
        top = [layer for layer in found["layers"] if not layer["parent"]]
        assert sum(layer["parameters"] for layer in top) == found["parameters"] > 0
        return found["layers"]

    return run


@pytest.mark.parametrize(("depth", "found"), [(19, 19), (1200, 20)])
def test_scopes_nest_20_deep(layers_of, depth, found):
    net = Net(-1, 4)
    x = net.x
    for level in range(depth + 1):
        x = net.dense("s/" * level + "dense", x)
    layers = layers_of(net)
    assert max(layer["name"].count("/") for layer in layers) == found


@pytest.mark.parametrize(("shards", "is_recognised"), [(64, True), (65, False), (3000, False)])
def test_a_recognised_layer_has_at_most_64_weights(layers_of, shards, is_recognised):
    net = Net(-1, 4)
    one = "{ shape { dim { size: 1 } } }"
    ids = net.node("ids", "Placeholder", dtype="{ type: DT_INT32 }", shape=one)
    parts = [
        net.node(f"words/g{it}", "Gather", net.weight(f"words/w{it}", 9, 4), ids, Tparams=FLOAT)
        for it in range(shards)
    ]
    rows = net.op("words/stitch", "DynamicStitch", *[ids] * shards, *parts, N=f"{{ i: {shards} }}")
    net.dense("head", net.op("sum", "AddV2", net.x, rows))
    [words] = (layer for layer in layers_of(net) if layer["name"] == "words")
    assert words["parameters"] == shards * 36
    assert (words["kind"] == "Embedding") is is_recognised


@pytest.mark.parametrize(("ops", "activation"), [(14, "relu"), (15, None), (10_000, None)])
def test_a_layer_without_a_scope_has_at_most_14_ops(layers_of, ops, activation):
    net = Net(-1, 4)
    x = net.op("product", "MatMul", net.x, net.weight("kernel", 4, 4))
    for index in range(ops - 2):
        x = net.op(f"n{index}", "Squeeze", x)
    net.op("rectified", "Relu", x)
    first = layers_of(net)[0]
    assert (first["kind"], first["activation"]) == ("Dense", activation)
