import pytest
from fixtures.cpp.compiler import compile_library
from projects import ROOT

from sphinxext.tfops import child
from sphinxext.tfops.cli import main
from sphinxext.tfops.errors import ChildError, InputError
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry.dump import dump_library
from sphinxext.tfops.registry.opdef import source_from_protos
from sphinxext.tfops.registry.sources.cpp import read_cpp

BAKERY = ROOT / "tests/fixtures" / "cpp" / "bakery_ops.cc"


@pytest.fixture(scope="module")
def library(tf, tmp_path_factory):
    return compile_library(tf, BAKERY, tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def dumped(library):
    return dump_library(library)


def test_ops_are_sorted_and_keep_their_docs(dumped):
    ops = {op.name: op for op in parse_text(dumped, "OpList").op}
    assert list(ops) == sorted(ops)
    assert len(ops) == 12
    assert "_Oven" in ops
    assert ops["Bakery>Knead"].input_arg[0].description == "What goes in.\n  Deeper.\n\nShallower."
    assert 'summary: "Works flour into dough, à la française."' in dumped


def test_the_command_prints_the_same_from_a_bare_name_elsewhere(
    library, dumped, tmp_path, monkeypatch, capsys
):
    (tmp_path / "-autre é.so").write_bytes(library.read_bytes())
    monkeypatch.chdir(tmp_path)
    assert main(["dump", "--", "-autre é.so"]) == 0
    assert capsys.readouterr().out == dumped


def test_reading_the_source_gives_what_the_library_registers(dumped):
    registered = source_from_protos(parse_text(dumped, "OpList").op, BAKERY.name)
    read = read_cpp(BAKERY)
    assert read == registered
    for name, op in read.ops.items():
        assert list(op.attrs) == list(registered.ops[name].attrs)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        dump_library(tmp_path / "absent.so")
    with pytest.raises(InputError, match="this is a folder"):
        dump_library(tmp_path)


def test_a_file_that_is_no_library(tf):
    with pytest.raises(InputError, match=r"can't load it .* give a custom-op library") as caught:
        dump_library(BAKERY)
    assert str(BAKERY.parent) not in str(caught.value)


def test_a_library_with_no_ops(tf, tmp_path):
    source = tmp_path / "plain.cc"
    source.write_text("int Answer() { return 42; }\n")
    with pytest.raises(InputError, match="registers no ops"):
        dump_library(compile_library(tf, source, tmp_path))


def test_without_tensorflow(monkeypatch):
    monkeypatch.setattr(child, "tensorflow_folder", lambda: None)
    with pytest.raises(ChildError, match="pip install tensorflow-cpu"):
        dump_library(BAKERY)
