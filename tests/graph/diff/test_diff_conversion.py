"""A model against its TensorFlow.js conversion, in which layers are fused."""

import base64
import json

import pytest
from compared import diff_of_files, printed, rows, text_of
from layer_graphs import Net


def web_model(activation):
    def text(words):
        return {"s": base64.b64encode(words.encode()).decode()}

    def sizes(dims):
        return {"dim": [{"size": str(it)} for it in dims]}

    floats, shapes = (
        {"type": "DT_FLOAT"},
        {"conv/kernel": [3, 3, 4, 4], "conv/offset": [4], "own/power": []},
    )
    fed = {"dtype": floats, "shape": {"shape": sizes([1, 8, 8, 4])}}
    nodes = [{"name": "x", "op": "Placeholder", "attr": fed}]
    for name, dims in shapes.items():
        value = {"tensor": {"dtype": "DT_FLOAT", "tensorShape": sizes(dims)}}
        nodes.append({"name": name, "op": "Const", "attr": {"dtype": floats, "value": value}})
    attrs = {
        "T": floats,
        "num_args": {"i": "1"},
        "strides": {"list": {"i": ["1"] * 4}},
        "padding": text("SAME"),
        "fused_ops": {"list": {"s": [text(it)["s"] for it in ("BiasAdd", activation)]}},
    }
    nodes += [
        {
            "name": "re_lu/Relu",
            "op": "_FusedConv2D",
            "input": ["x", "conv/kernel", "conv/offset"],
            "attr": attrs,
        },
        {
            "name": "own/Pow",
            "op": "Pow",
            "input": ["re_lu/Relu", "own/power"],
            "attr": {"T": floats},
        },
        {"name": "y", "op": "Identity", "input": ["own/Pow"], "attr": {"T": floats}},
    ]
    weights = [{"name": name, "shape": dims, "dtype": "float32"} for name, dims in shapes.items()]
    return {
        "format": "graph-model",
        "modelTopology": {"node": nodes},
        "weightsManifest": [{"paths": ["weights.bin"], "weights": weights}],
    }


@pytest.mark.parametrize(("activation", "expected"), [("Relu", []), ("Elu", ["relu → elu"])])
def test_fusing_is_no_change(tmp_path, activation, expected):
    x = (net := Net(1, 8, 8, 4)).norm("norm", net.conv("conv", net.x))
    # The conversion's constants are in a file of weights, which is absent.
    x = net.op("own/Pow", "Pow", net.op("re_lu/Relu", "Relu", x), net.weight("own/power"))
    net.op("y", "Identity", x)
    (old := tmp_path / "old.pbtxt").write_text(text_of(net))
    (new := tmp_path / "model.json").write_text(json.dumps(web_model(activation)))
    diff = diff_of_files(old, new)
    assert [row[3] for row in rows(diff) if row[1] == "layer"] == expected
    assert "changed      runtime: TensorFlow → TensorFlow.js\n" in printed(diff)
