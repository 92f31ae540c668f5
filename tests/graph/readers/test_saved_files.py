"""Graphs and sources of ops as people type, save and pack them."""

import json
import shutil

import pytest
from google.protobuf import json_format
from projects import SMALL_GRAPH

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.sources.read import read_source

MODEL = parse_text(f"meta_graphs {{ graph_def {{ {SMALL_GRAPH} }} }}", "SavedModel")


def read_ops(path):
    return read_source(path, bundled.op)


def raised(read, path):
    with pytest.raises(InputError) as caught:
        read(path)
    return caught.value


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_line_endings_change_nothing(project, end):
    text = "# It's a graph\n" + SMALL_GRAPH.replace("\n", ' # a " too\n')
    graph = read_graph(project.write("g", text.replace("\n", end)))
    assert sorted(node.name for node in graph.nodes) == ["a", "b", "product", "sum"]
    assert raised(read_graph, project.write("g", f"node {{}}{end}# c{end}nod {{}}")).line == 3
    model = f'# c{end}meta_info_def {{ stripped_op_list {{ # c{end} op {{ name: "Brew" }} }} }}'
    assert list(read_ops(project.write("m", model + " graph_def {}")).ops) == ["Brew"]


@pytest.mark.parametrize("space", [b" ", b"\n"])
def test_a_field_of_bytes_keeps_raw_ones(project, space):
    raw = b"\xe9\x01\r\xff" + "é".encode()
    parts = [b"node {", b'op: "A"', b"attr {", b'key: "k"', b"value {", b's: "%s"' % raw]
    (node,) = read_graph(project.write("g", space.join([*parts, b"}", b"}", b"}"]))).nodes
    assert node.attrs["k"] == raw


NOT_UTF8 = {
    "graph": (read_graph, '# é\nnode {\nname: "café"\n\nop: "NoOp" # é\n}', 3),
    "quotes": (read_graph, "node {\nname: “a”\n}", 2),
    "json": (read_graph, '{"node":\n[{"name": "café"}]}', 2),
    "op list": (read_ops, 'op {\nname: "Brew"\nsummary: "café"\n}', 3),
    "model": (read_ops, 'meta_info_def {\nstripped_op_list { op { summary: "é" } } }', 2),
    "api_def": (read_ops, 'op {\ngraph_op_name: "A"\nsummary: <<END\nA\ncafé\nEND\n}', 5),
    "go": (read_ops, "package op\n// café\nfunc A() { tf.OpSpec{} }", 2),
    "c++": (read_ops, '// é\nREGISTER_OP("Brew").Doc(R"(A\ncafé)");', 3),
}


@pytest.mark.parametrize("name", NOT_UTF8)
def test_text_that_is_not_utf8_is_named(project, name):
    read, text, line = NOT_UTF8[name]
    error = raised(read, project.write("file", text.encode("cp1252")))
    assert ("not UTF-8" in str(error), error.line) == (True, line)
    for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        plain = text.replace("é", "e").replace("“", '"').replace("”", '"')
        assert "not UTF-8" in str(raised(read, project.write("file", plain.encode(encoding))))


@pytest.mark.parametrize(
    "text",
    ['const char kDoc[] = "café"; REGISTER_OP("A").Doc(kDoc);', 'REGISTER_OP("A")\xa0.Doc("");'],
)
def test_a_stray_byte_that_reaches_an_op_leaves_it_out(project, text):
    source = read_ops(project.write("a.cc", text.encode("cp1252")))
    assert not source.ops
    assert "not UTF-8" in source.diagnostics[0].message


def test_a_stray_byte_that_is_never_shown_is_no_error(project):
    text = '/* é */ const char kLog[] = "é"; REGISTER_OP("Brew") // é\n.Doc("Brews.");'
    source = read_ops(project.write("a.cc", text.encode("cp1252")))
    assert (source.prose["Brew"].summary, source.diagnostics) == ("Brews.", ())
    assert "nam" in str(raised(read_graph, project.write("g", b'node { nam: "a" } # \xe9')))


def test_a_folder_reports_a_file_in_utf16(project):
    wide = project.write("ops/brew.cc", 'REGISTER_OP("Brew");'.encode("utf-16"))
    project.write("ops/pour.cc", 'REGISTER_OP("Pour");')
    source = read_ops(wide.parent)
    assert list(source.ops) == ["Pour"]
    assert [(it.path, "not UTF-8" in it.message) for it in source.diagnostics] == [
        (str(wide), True)
    ]


@pytest.mark.parametrize("read", [read_graph, read_ops])
@pytest.mark.parametrize("packing", ["tar", "gztar", "bztar", "xztar", "zip"])
def test_a_packed_saved_model_is_named(project, read, packing):
    project.write("m/1/saved_model.pb", MODEL.SerializeToString())
    packed = project.root / shutil.make_archive(project.root / "m", packing, project.source / "m")
    assert str(raised(read, packed)).startswith("this is a SavedModel in a")
    packed.write_bytes(packed.read_bytes()[:300])
    assert "archive; unpack it" in str(raised(read, packed))


@pytest.mark.parametrize("keeps_names", [False, True])
def test_a_saved_model_as_json_is_named(project, keeps_names):
    text = json_format.MessageToJson(MODEL, preserving_proto_field_name=keeps_names)
    path = project.write("m.json", text)
    assert "a SavedModel written as JSON" in str(raised(read_graph, path))
    assert "this is JSON" in str(raised(read_ops, path))


def weight(name, dtype, stored_as=None):
    quantized = {"quantization": {"dtype": stored_as}} if stored_as else {}
    return {"name": name, "shape": [2, 3.0], "dtype": dtype, **quantized}


ATTRS = {"dtype": {"type": "DT_FLOAT"}, "shape": {"shape": {"dim": [{"size": "3"}]}}}
WEIGHTS = [
    *(weight(name, "float32", name) for name in ("uint8", "uint16", "float16")),
    *(weight(name, name) for name in ("float32", "bool", "string")),
]
TFJS = json.dumps(
    {
        "convertedBy": "a converter",
        "signature": {"inputs": {"x": {"name": "x:0"}, "table": {"name": "t:0", "resourceId": 0}}},
        "modelTopology": {
            "node": [{"name": "x", "op": "Placeholder", "input": [], "attr": ATTRS, "colour": 1}]
        },
        "weightsManifest": [{"paths": ["w.bin"], "weights": WEIGHTS}],
    }
)


def test_tfjs_weights_as_stored_and_inputs_as_fed(project):
    graph = read_graph(project.write("model.json", TFJS))
    assert graph.stored_bytes == {"uint8": 6, "uint16": 12, "float16": 12, "float32": 24, "bool": 6}
    assert [port.key for port in graph.signatures["serving_default"].inputs] == ["x"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("dim", "dims"),
        ("size", "length"),
        ("attr", "attributes"),
        ("input", "inputs"),
        ("op", "Op"),
        ("node", "nodes"),
        ("DT_FLOAT", "float32"),
        ("inputs", "input"),
        ("signature", "signatures"),
        ("weightsManifest", "weightManifest"),
        ("quantization", "quantisation"),
    ],
)
def test_a_misspelt_json_key_is_named(project, right, wrong):
    path = project.write("model.json", TFJS.replace(f'"{right}"', f'"{wrong}"'))
    assert repr(wrong) in str(raised(read_graph, path))
