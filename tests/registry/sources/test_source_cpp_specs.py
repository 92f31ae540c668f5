"""Specs and doc strings, accepted and refused as TensorFlow's own builder does."""

import ctypes

import pytest
from fixtures.cpp.compiler import compile_library
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import ROOT

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import dtypes_by_number, new_message
from sphinxext.tfops.registry.sources.cpp.builder import build_op_def
from sphinxext.tfops.registry.sources.cpp.chains import Call, Chain

ORACLE = ROOT / "tests/fixtures" / "cpp" / "oracle.cc"
KINDS = [
    *("string", "int", "float", "bool", "type", "shape", "tensor", "func", "any", "int32", ""),
    *("numbertype", "numerictype", "realnumbertype", "quantizedtype"),
    *("{float, int32}", "{ half, numbertype , }", "{realnumerictype}", "{}", "{int}", "{float"),
    *("{'a', \"b\"}", "{'\\x61',}", "{'a' 'b'}", "{'a', float}", "{float,,}", "{float_ref}"),
]
DEFAULTS = [
    *("0", "1", "-2", "010", "1.5", "-1e-3", ".5", "inf", "true", "False", "", "'a'", '"c"'),
    *("'\n'", "'\\101'", "a", "DT_FLOAT", "DT_STRING", "DT_FLOAT_REF", "DT_INVALID", "float"),
    *("{}", "<>", "{", "1 # one", "0.010", "1e+010", "'é'"),
]
MEMBERS = [("Attr", spec) for spec in ("T: type", "L: list(type)", "N: int", "x: int >= -1")]


@pytest.fixture(scope="module")
def agree(tf, tmp_path_factory):
    """Asserts that we build what TensorFlow builds, and returns it: None if it is refused."""
    build = ctypes.CDLL(compile_library(tf, ORACLE, tmp_path_factory.mktemp("oracle"))).Build

    def check(calls, name="Made"):
        encoded = [(method[0] + text).encode() for method, text in calls]
        result = ctypes.create_string_buffer(10_000)
        array = (ctypes.c_char_p * len(calls))(*encoded)
        size = build(name.encode(), array, len(calls), result, len(result))
        theirs = new_message("OpDef").FromString(result.raw[:size]) if size >= 0 else None
        try:
            ours = build_op_def(Chain(1, name, [Call(m, 1, text.encode()) for m, text in calls]))
        except InputError:
            ours = None
        assert ours == theirs, calls
        return ours

    return check


@pytest.mark.parametrize("form", ["{} = {}", "list({})=[{}]", "list( {} ) >= 2 = [{d}, {d}]"])
def test_each_kind_with_each_default(agree, form):
    built = [
        agree([("Attr", "a: " + form.format(kind, default, d=default))])
        for kind in KINDS
        for default in DEFAULTS
    ]
    assert None in built
    assert any(built)


def test_each_kind_with_each_ending(agree):
    endings = ["", " ", ">=1", " >= -1", " >= 2 = 1", " >= 1 = []", " >= x", " = 1", " junk"]
    for kind in KINDS:
        for ending in endings:
            agree([("Attr", f"a : {kind}{ending}")])
            agree([("Attr", f"a:list({kind}){ending}")])


def test_each_dtype(agree):
    for dtype in [*dtypes_by_number().values(), "float", "double", "half", "half_ref", "int"]:
        agree([("Input", f"x: {dtype}")])
        agree([("Attr", f"T: {{{dtype}}}")])
        agree([("Attr", f"{dtype}: int")])


def test_an_implied_minimum_applies_to_the_default(agree):
    assert agree([("Attr", "N: int = 0")])
    assert not agree([("Attr", "N: int = 0"), ("Input", "x: N * float")])


def test_op_names(agree):
    names = ["A", "A_b", "A>B", "_a b", "a", "A>b", "A>", "A B", "Aé", ""]
    assert [name for name in names if agree([], name)] == names[:4]


def joined(*choices):
    return st.tuples(*map(st.sampled_from, choices)).map("".join)


ARGUMENTS = joined(
    ["a", "b", "c_1", "x", "B", " a"],
    [":", " : "],
    ["{}", "{} ", "Ref({})", "Ref ( {} ) ", "N*{}", "Ref(N * {})", "x * {}", "T * {}", "Ref({}"],
).flatmap(lambda form: st.sampled_from(["T", "L", "N", "U", "float", "resource"]).map(form.format))


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(["Input", "Output"]), ARGUMENTS), max_size=2))
def test_arguments(agree, calls):
    agree(calls + MEMBERS)


@settings(max_examples=400)
@given(
    st.lists(
        joined(
            ["", "", " ", "   ", "\t"],
            ["", "Words é", "T: more", "N :", "y:z", "Note: hm", "1: one"],
            ["", " \t", "\r", "\u00a0"],
        ),
        max_size=8,
    )
)
def test_doc_strings(agree, lines):
    agree([*MEMBERS, ("Input", "y: T"), ("Doc", "\n".join(lines))])
