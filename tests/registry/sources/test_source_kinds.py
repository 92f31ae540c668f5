import shutil

import pytest
from google.protobuf import text_format
from projects import ROOT

from sphinxext.tfops.cache import fingerprint
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.sources import files, go
from sphinxext.tfops.registry.sources.read import read_source, source_files

FIXTURES = ROOT / "tests/fixtures" / "sources"
OPS = (FIXTURES / "ops.pbtxt").read_text("utf-8")
BINARY_OPS = parse_text(OPS, "OpList").SerializeToString()
GO = (FIXTURES / "wrappers_new.go").read_text("utf-8")
API_DEF = (FIXTURES / "api_def" / "api_def_Knead.pbtxt").read_text("utf-8")
CPP = 'REGISTER_OP("Proof").Input("dough: float").Doc("Lets the dough\\n\\nrise.");\n'
GRAPH = 'node { name: "x" op: "Placeholder" }'


def read(path, cache=None):
    return read_source(path, bundled.op, cache)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_an_op_list_reads_the_same_as_text_and_binary(tmp_path):
    source = read(write(tmp_path / "ops", OPS))
    assert source.ops["Knead"].attrs["fold_sides"].default == (1, 2)
    prose = source.prose["Knead"]
    assert prose.summary == "Folds dough as set out at https://example.org/kneading."
    assert (prose.origin, prose.inputs) == ("ops", {"fold_dim": "Where to fold."})
    one_line = text_format.MessageToString(parse_text(OPS, "OpList"), as_one_line=True)
    for content in (BINARY_OPS, one_line, "go/debugproto  \n" + OPS):
        assert read(write(tmp_path / "ops", content)) == source


def test_tensorflows_live_registry(tmp_path, tf):
    from tensorflow.python.client import pywrap_tf_session as c_api

    path = write(tmp_path / "all.bin", c_api.TF_GetBuffer(c_api.TF_GetAllOpList()))
    source = read(path)
    assert source.ops["Conv2D"] == bundled.op("Conv2D")
    assert source.prose["XlaConv"].summary.endswith(".")
    assert source.prose["XlaConv"].origin == "TensorFlow's op definitions (Apache-2.0)"


@pytest.mark.parametrize(
    ("text", "comment"),
    [(OPS, "#"), (GO, "//"), (API_DEF, "#"), (CPP, "//")],
    ids=["op list", "go", "api_def", "c++"],
)
def test_how_a_file_is_saved_changes_nothing(tmp_path, text, comment):
    clean = read(write(tmp_path / "clean" / "source.DAT", text))
    saved = f"\ufeff{comment} Édited\n\n{text}{comment} The end\n".replace("\n", " \r\n")
    assert clean.prose
    assert read(write(tmp_path / "source.DAT", saved)) == clean


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("name", ["saved_model.pb", "model.meta"])
def test_a_model_gives_only_ops_that_are_not_bundled(tmp_path, name, as_text):
    model = new_message("SavedModel")
    model.saved_model_schema_version = 1
    meta = model.meta_graphs.add()
    meta.meta_info_def.meta_graph_version = "v1"
    meta.meta_info_def.stripped_op_list.ParseFromString(BINARY_OPS)
    meta.meta_info_def.stripped_op_list.op.add(name="Conv2D")
    meta.graph_def.node.add(name="x", op="Knead")
    message = meta if name.endswith("meta") else model
    path = write(tmp_path / name, str(message) if as_text else message.SerializeToString())
    assert list(read(path).ops) == ["Knead"]
    if message is model:
        assert list(read(tmp_path).ops) == ["Knead"]


def test_every_real_model_reads(shared):
    graphs = shared / "corpus" / "graphs"
    models = [*graphs.glob("*/saved_model.pb*"), *graphs.glob("*.meta")]
    found = {name for model in models for name in read(model).ops}
    assert {"TRTEngineOp", "TokenizerFromLogits"} <= found


def test_a_folder_joins_definitions_and_prose_and_reports_what_it_skips(tmp_path):
    write(tmp_path / "cc" / "proof.CC", CPP)
    write(tmp_path / "cc" / "kernel.cc", "int main() {}")
    write(tmp_path / "graph.pbtxt", GRAPH)
    write(tmp_path / "wrappers_test.go", GO)
    write(tmp_path / ".git" / "old.cc", CPP.replace("Proof", "Old"))
    write(tmp_path / "a.pbtxt", 'op { graph_op_name: "Proof" summary: "Waits." }')
    broken = write(tmp_path / "b.pbtxt", 'op {\ngraph_op_name: "B"\nsummary: <<END\n')
    source = read(tmp_path)
    assert list(source.ops) == ["Proof"]
    assert source.prose["Proof"].summary == "Waits."
    assert [(d.path, d.line) for d in source.diagnostics] == [(str(broken), 3)]


def test_a_checkout(tmp_path):
    root = tmp_path / "tensorflow"
    write(root / "core/ops/ops.pbtxt", OPS)
    write(root / "core/ops/other.cc", CPP.replace("Proof", "Other"))
    write(root / "compiler/tf2xla/ops/xla_ops.cc", CPP)
    wrappers = write(root / "go/op/wrappers.go", GO)
    write(root / "tf_version.bzl", 'TF_VERSION = "9.8.7"\n')
    assert "fold_dim" in read(tmp_path).prose["Knead"].summary

    shutil.copytree(FIXTURES / "api_def", root / "core/api_def/base_api")
    source = read(tmp_path)
    assert "Other" not in source.ops
    assert source.ops["Knead"].inputs[0].type_attr == "T"
    assert source.go_functions["Knead"] == "Knead"
    assert source.prose["Knead"].summary == "Folds the dough and then lets it rest."
    assert source.prose["Proof"].summary == "Lets the dough rise."
    assert source.prose["Knead"].origin == "TensorFlow 9.8.7's api_def files (Apache-2.0)"
    assert read(wrappers).prose["Sift"].origin == "TensorFlow 9.8.7's Go wrappers (Apache-2.0)"

    write(wrappers, "")
    assert [d.path for d in read(tmp_path).diagnostics] == [str(wrappers)]


@pytest.mark.parametrize(
    ("content", "message", "line"),
    [
        ("", "empty", None),
        ("# Nothing yet\n", "empty", None),
        ("Dear reader", "no op is defined", None),
        (GRAPH, "GraphDef", None),
        (parse_text(GRAPH, "GraphDef").SerializeToString(), "GraphDef", None),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull", None),
        (BINARY_OPS[:-9], "truncated", None),
        (b"\x08\x01\x12\x7f\n", "truncated", None),
        (OPS.encode("utf-16"), "UTF-8", None),
        (b"\x7fELF\x02\x01\x01\0", "tfops dump", None),
        ('op {\n  name: "A"\n  attr {\n', "not a valid text OpList", 3),
        ('op {\n  name: "A"\n  atr {\n  }\n}', "atr", 3),
        ("op {\n}", "op number 1", None),
        ("op { attr { default_value {\n" + "func {\nattr {\nvalue {\n" * 2000, "nest", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named_for_what_they_are(tmp_path, content, message, line):
    with pytest.raises(InputError, match=message) as raised:
        read(write(tmp_path / "ops.pbtxt", content))
    assert raised.value.line == line


def test_missing_paths_and_folders_without_ops(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "gone")
    assert source_files(tmp_path / "gone") == [tmp_path / "gone"]
    with pytest.raises(InputError, match="in this folder"):
        read(tmp_path)
    write(tmp_path / "saved_model.pb", b"\x08\x01\x12\x7f\n")
    with pytest.raises(InputError, match=r"saved_model\.pb: the file is truncated"):
        read(tmp_path)


def test_limits(tmp_path, monkeypatch):
    with write(tmp_path / "ops.pbtxt", OPS).open("r+b") as file:
        file.truncate(files.MAX_SOURCE_BYTES + 1)
    with pytest.raises(InputError, match="over 16 MiB"):
        read(tmp_path / "ops.pbtxt")
    monkeypatch.setattr(files, "MAX_FOLDER_ENTRIES", 1)
    with pytest.raises(InputError, match="more than 1 files"):
        read(tmp_path)


def test_adding_editing_or_removing_a_file_in_a_folder_shows(tmp_path):
    folder, cache = tmp_path / "ops", tmp_path / "cache"
    write(folder / "deep" / "a.cc", CPP)
    seen = [fingerprint(source_files(folder))]
    assert list(read(folder, cache).ops) == ["Proof"]
    for name in ("Bake", "Glaze"):
        added = write(folder / "deep" / "b.cc", CPP.replace("Proof", name))
        seen.append(fingerprint(source_files(folder)))
        assert list(read(folder, cache).ops) == ["Proof", name]
    assert len(set(seen)) == 3
    added.unlink()
    assert list(read(folder, cache).ops) == ["Proof"]


def test_the_cache_is_used_until_an_earlier_layer_changes(tmp_path, monkeypatch):
    path = FIXTURES / "wrappers_new.go"
    first = read(path, tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(go, "read_go")
        assert read(path, tmp_path) == first
    later = read_source(path, read(FIXTURES / "ops.pbtxt").ops.get, tmp_path)
    assert "axis" in first.prose["Knead"].inputs
    assert "fold_dim" in later.prose["Knead"].inputs
