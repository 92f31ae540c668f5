"""The bundled registry and its notes."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from projects import ROOT

from sphinxext.tfops.registry import bundled, notes
from sphinxext.tfops.registry.categories import CUSTOM, EXTERNAL, TITLES
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.registry.sources.installed import installed_prose

CATEGORIES = [key for key in TITLES if key != CUSTOM]
OPS = [bundled.op(name) for name in bundled.names()]


def all_notes():
    for file in (notes.SHARED, *CATEGORIES):
        for table in ("ops", "inputs", "outputs", "attrs", "values"):
            yield from notes.table(file, table).items()


def test_the_script_gives_the_bundled_definitions_and_schema(tf, tmp_path):
    script = ROOT / "scripts/refresh_registry.py"
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "2"}
    subprocess.run(
        [sys.executable, script, "--output", tmp_path],
        check=True,
        env=environment,
        capture_output=True,
    )
    assert (tmp_path / "schema.binpb").read_bytes() == (bundled.DATA / "schema.binpb").read_bytes()
    from tensorflow.core.framework.op_def_pb2 import OpList

    fresh, stored = (
        {op.name: op for op in OpList.FromString((folder / "ops.binpb").read_bytes()).op}
        for folder in (tmp_path, bundled.DATA)
    )
    assert fresh == {name: stored[name] for name in fresh}
    # Other wheels than the full Linux one lack only internal ops and oneDNN's.
    assert {name for name in stored.keys() - fresh.keys() if name[0] != "_"} <= {
        "QuantizedConcatV2"
    }
    members = [
        one for op in stored.values() for one in (op, *op.attr, *op.input_arg, *op.output_arg)
    ]
    assert not any(one.description or getattr(one, "summary", "") for one in members)
    assert {op.deprecation.explanation for op in stored.values()} <= {"", *stored}
    assert not {"A", "None", "Foo1", "Namespace>TestStringOutput"} & stored.keys()


def test_it_holds_all_1604_ops_that_a_graph_can_name(shared, tf):
    listed = re.findall(r'^  name: "(.*)"', (shared / "registry/ops.pbtxt").read_text(), re.M)
    wrappers = Path(tf.__file__).parent / "compiler/tf2xla/ops/gen_xla_ops.py"
    expected = {*listed, *re.findall(r'raw_ops\.(\w+)"', wrappers.read_text("utf-8"))}
    assert len(expected) == 1604
    assert expected <= bundled.names().keys()


def test_every_op_attribute_and_enum_value_has_a_note():
    registry = Registry()
    missing = [op.name for op in OPS if not registry.note(op.name)]
    for op, attr in [(one, attr) for one in OPS for attr in one.attrs.values()]:
        if not registry.attr_note(op, attr.name):
            missing.append(f"{op.name}.{attr.name}")
        for value in registry.known_values(op.name, attr):
            if not registry.value_note(op.name, attr.name, value.decode()):
                missing.append(f"{op.name}.{attr.name}={value}")
    assert missing == []


@pytest.mark.parametrize("category", sorted({*CATEGORIES} - {EXTERNAL}))
def test_every_input_and_output_has_one_note_and_every_note_its_use(category):
    registry = Registry()
    ops = [op for op in OPS if bundled.facts(op.name).category == category]
    for side in ("inputs", "outputs"):
        args = [(op, arg.name) for op in ops for arg in getattr(op, side)]
        assert [
            f"{op.name}.{name}" for op, name in args if not registry.arg_note(op, side, name)
        ] == []
        keys = [key.rpartition(".") for key in notes.table(category, side)]
        own = [f"{op}.{name}" for names, _, name in keys for op in names.split()]
        assert [key for key, count in Counter(own).items() if count > 1] == []
        assert {*own} - {f"{op.name}.{name}" for op, name in args} == set()
        inherited = {name for op, name in args if f"{op.name}.{name}" not in own}
        assert {name for names, _, name in keys if not names} == inherited


def test_no_note_is_left_without_its_op():
    orphans = [name for name in notes.table(EXTERNAL, "ops") if name in bundled.names()]
    for category in {*CATEGORIES} - {EXTERNAL}:
        ops = [op for op in OPS if bundled.facts(op.name).category == category]
        own = {f"{op.name}.{attr}" for op in ops for attr in op.attrs}
        by_name = {attr for op in ops for attr in op.attrs.keys() - governing_attrs(op)}
        orphans += notes.table(category, "ops").keys() - {op.name for op in ops}
        orphans += notes.table(category, "attrs").keys() - own - by_name
        orphans += (
            {key.partition("=")[0] for key in notes.table(category, "values")} - own - by_name
        )
    assert orphans == []


def test_a_note_is_one_short_line():
    assert [
        key for key, note in all_notes() if len(note.split()) > 25 or not note.endswith(".")
    ] == []


def runs_of_ten(text):
    words = re.findall(r"[a-z0-9]+", text.lower())
    return set(zip(*(words[start:] for start in range(10)), strict=False))


def test_no_note_shares_ten_words_with_upstream(api_defs, tf):
    texts = [path.read_text("utf-8") for path in api_defs.rglob("*") if path.is_file()]
    for prose in installed_prose(None).prose.values():
        texts += [
            f"{prose.summary} {prose.description}",
            *prose.attrs.values(),
            *prose.inputs.values(),
            *prose.outputs.values(),
        ]
    upstream = set().union(*map(runs_of_ten, texts))
    assert len(upstream) > 50_000
    assert [key for key, note in all_notes() if runs_of_ten(note) & upstream] == []


@pytest.mark.parametrize("name", ["TensorMapLookup", "TensorMapInsert", "TensorMapErase"])
def test_gradients_of_modules_that_tensorflow_loads_late(name):
    assert bundled.facts(name).gradient == "registered"
