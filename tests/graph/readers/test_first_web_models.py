"""The first format of TensorFlow.js: a binary GraphDef beside a manifest of its weights."""

import json
import struct

import pytest
from analysed import node, placeholder, shapes_by_name

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry.registry import Registry

EMPTIED = "tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } }"
GRAPH = (
    placeholder("x", 6)
    + node("sizes", "Const", dtype="type: DT_INT32", value=EMPTIED)
    + node("y", "Reshape", "x", "sizes", T="type: DT_FLOAT")
)
MANIFEST = [{"paths": ["shard"], "weights": [{"name": "sizes", "shape": [2], "dtype": "int32"}]}]


@pytest.mark.parametrize(
    ("name", "manifest", "shape"),
    [
        ("tensorflowjs_model.pb", json.dumps(MANIFEST), "[2,3]"),
        ("renamed.pb", json.dumps(MANIFEST), "[2,3]"),
        ("renamed.pb", "[{", "[?,?]"),
        ("tensorflowjs_model.pb", None, "[?,?]"),
    ],
)
def test_emptied_constants_come_from_the_weight_files(tmp_path, name, manifest, shape):
    (tmp_path / name).write_bytes(parse_text(GRAPH, "GraphDef").SerializeToString())
    (tmp_path / "shard").write_bytes(struct.pack("<2i", 2, 3))
    if manifest:
        (tmp_path / "weights_manifest.json").write_text(manifest)
    view = Analysis(read_graph(tmp_path / name), Registry(())).view({"view": "model"})
    assert shapes_by_name(view)["y"] == shape
