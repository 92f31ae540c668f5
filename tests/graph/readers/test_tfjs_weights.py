"""The small constants that a TensorFlow.js model keeps in its weight files."""

import json
import struct

import pytest
from analysed import analysis_of, shapes_by_name, view_of

TARGET = {"name": "to", "shape": [2], "dtype": "int32"}
KERNEL = {"name": "kernel", "shape": [50], "dtype": "float32"}
WORDS = {"name": "words", "shape": [1], "dtype": "string"}
TWO_BY_SIX, A_WORD = struct.pack("<2i", 2, 6), struct.pack("<I3s", 3, b"abc")


def shape(*dims):
    return {"dim": [{"size": str(size)} for size in dims]}


def reshaping(name, output):
    value = {"tensor": {"dtype": "DT_INT32", "tensorShape": shape(2)}}
    return [
        {"name": name, "op": "Const", "attr": {"dtype": {"type": "DT_INT32"}, "value": value}},
        {"name": "y", "op": "Reshape", "input": ["x", name + output]},
    ]


def write_model(folder, weights, shards, in_function=False):
    attrs = {"dtype": {"type": "DT_FLOAT"}, "shape": {"shape": shape(12)}}
    topology = {"node": [{"name": "x", "op": "Placeholder", "attr": attrs}], "versions": {}}
    if in_function:
        ends = {
            "inputArg": [{"name": "x", "type": "DT_FLOAT"}],
            "outputArg": [{"name": "r", "type": "DT_FLOAT"}],
        }
        body = {"nodeDef": reshaping("f/to", ":output:0"), "ret": {"r": "y:output:0"}}
        topology["library"] = {"function": [{"signature": {"name": "f", **ends}, **body}]}
        topology["node"].append({"name": "call", "op": "f", "input": ["x"]})
    else:
        topology["node"] += reshaping("to", "")
    for name, data in shards.items():
        if data is not None:
            (folder / name).write_bytes(data)
    manifest = [{"paths": [*shards], "weights": weights}]
    (folder / "model.json").write_text(
        json.dumps({"modelTopology": topology, "weightsManifest": manifest})
    )
    return folder / "model.json"


def result_of(path):
    return str(view_of(path).outputs[0].shape)


@pytest.mark.parametrize("cut", [0, 100, 200, 203, 208])
def test_shards_may_be_cut_anywhere(tmp_path, cut):
    data = bytes(200) + TWO_BY_SIX
    assert (
        result_of(write_model(tmp_path, [KERNEL, TARGET], {"a": data[:cut], "b": data[cut:]}))
        == "[2,6]"
    )


@pytest.mark.parametrize(("dtype", "code"), [("uint8", "B"), ("uint16", "H")])
def test_quantized_weights(tmp_path, dtype, code):
    weights = [
        {**KERNEL, "quantization": {"dtype": "float16"}},
        {**TARGET, "quantization": {"dtype": dtype, "min": 2, "scale": 4 / 255}},
    ]
    data = bytes(100) + struct.pack(f"<2{code}", 0, 255)
    assert result_of(write_model(tmp_path, weights, {"a": data})) == "[2,6]"


@pytest.mark.parametrize(
    ("weights", "data", "expected"),
    [
        ([WORDS, TARGET], A_WORD + TWO_BY_SIX, "[2,6]"),
        ([TARGET, WORDS], TWO_BY_SIX + A_WORD, "[2,6]"),
        ([WORDS, TARGET, WORDS], A_WORD + TWO_BY_SIX + A_WORD, "[?,?]"),
    ],
)
def test_strings_have_no_fixed_length(tmp_path, weights, data, expected):
    assert result_of(write_model(tmp_path, weights, {"a": data})) == expected


def test_a_constant_in_a_function(tmp_path):
    path = write_model(tmp_path, [{**TARGET, "name": "f/to"}], {"a": TWO_BY_SIX}, in_function=True)
    assert result_of(path) == "[2,6]"


POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 15\n"


@pytest.mark.parametrize(
    ("weights", "data"),
    [
        ([TARGET], None),
        ([TARGET], TWO_BY_SIX[:7]),
        ([TARGET], TWO_BY_SIX * 2),
        ([TARGET, KERNEL], POINTER),
        ([TARGET, WORDS], POINTER),
    ],
)
def test_a_file_that_is_not_the_weights_says_nothing(tmp_path, weights, data):
    analysis = analysis_of(write_model(tmp_path, weights, {"a": data}))
    assert result_of(analysis) == "[?,?]"
    assert not analysis.shapes.main.misfits


def test_no_file_outside_the_folder_is_read(tmp_path):
    (tmp_path / "model").mkdir()
    assert result_of(write_model(tmp_path / "model", [TARGET], {"../a": TWO_BY_SIX})) == "[?,?]"


def test_a_page_follows_its_weight_files(project):
    write_model(project.source, [TARGET], {"a.bin": None})
    assert "[?,?]" in project.graph("model.json").get_text()
    for target in ((2, 6), (4, 3)):
        project.write("a.bin", struct.pack("<2i", *target))
        assert "[{},{}]".format(*target) in project.build().page().get_text()


@pytest.mark.parametrize(
    ("path", "given"),
    [
        ("tfjs-movenet/model.json", ""),
        ("tfjs-blazeface/model.json", ""),
        ("kws-dscnn.pb", "wav_data=scalar"),
        ("fsrcnn-x2.pb", "IteratorGetNext=1x32x32x1"),
    ],
)
def test_real_models_have_a_shape_on_every_node(shared, path, given):
    shapes = shapes_by_name(view_of(shared / "corpus/graphs" / path, given))
    assert [name for name, one in shapes.items() if one == "[…]" or (given and "?" in one)] == []
