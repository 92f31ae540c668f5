"""What the C++ reader resolves, and what it reports instead."""

import pickle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import ROOT

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.sources.cpp import defines_ops, preprocessor, read_cpp

BAKERY = ROOT / "tests/fixtures" / "cpp" / "bakery_ops.cc"
LAST = '\nREGISTER_OP("Last").Input("x: float");\n'
QUOTE = "#define Q(x) #x\n#define QUOTE(x) Q(x)\n"
EITHER = '#ifdef GPU\n#define MORE .Attr("a: int")\n#else\n#define MORE\n#endif\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cpp") / "ops.cc"

    def read_text(text):
        path.write_bytes(text.encode())
        return read_cpp(path)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        '#if GPU\nREGISTER_OP("A").Attr("n: int = 2");\n#endif',
        '#if V\nREGISTER_OP("A").Attr("n:int=2");\n#else\n'
        'REGISTER_OP("A").Attr("n:int=2");\n#endif',
        '#ifndef H_\n#define H_\n#define N "n: int = 2"\nREGISTER_OP("A").Attr(N);\n#endif',
        'REGISTER_OP("A").Attr("n: int = 2")\n#if V > 1\n.SetShapeFn(f)\n#endif\n;',
        'REGISTER_OP("A").Attr("n:int=2")\n#if V\n.SetShapeFn(f);\n#else\n.SetShapeFn(g);\n#endif',
        'REGISTER_OP("A")\n#if !(V && 0) || V\n.Attr("n: int = 2")\n#endif\n;',
        '#undef V\nREGISTER_OP("A")\n#if !defined V\n.Attr("n: int = 2")\n#endif\n;',
        '#if 0\n#if 1\n#else\n#endif\ndon\'t\n#else\nREGISTER_OP("A").Attr("n: int = 2");\n#endif',
        'const int k = 0x2;\nREGISTER_OP("A").Attr(absl::StrCat("n", ": int = ", k));',
        'struct S { static constexpr string_view k{"A"}; };\nREGISTER_OP(S::k).Attr("n:int=2"s);',
        '#define OP REGISTER_OP\nOP(("A")).Attr("n: int = 2");',
        '#define A A\n#define OP(x, r...) REGISTER_OP(#x).Attr(StrCat("n:int=2", ##r))\nOP(A);',
        '#define F(x) G\n#define G(x) x\nREGISTER_OP("A").Attr(F(1)("n: int = 2"));',
        QUOTE + '#define CAT(a, b) a##b\nREGISTER_OP(QUOTE(CAT(, A))).Attr("n: int = 2");',
        '// \\\nREGISTER_OP("B");\nREGISTER_OP("A").Attr("n: int = 2");',
        'auto s = LR"(\nREGISTER_OP("B"); /*)";\nREGISTER_OP("A").Attr("n: int = 2");',
        'CHECK(Builder("B").Input("x: T").Attr("T", t));\nREGISTER_OP("A").Attr("n: int = 2");',
    ],
)
def test_resolved(read, text):
    source = read(text + LAST)
    assert source.diagnostics == ()
    assert list(source.ops) == ["A", "Last"]
    assert {name: attr.default for name, attr in source.ops["A"].attrs.items()} == {"n": 2}


def test_a_resource_handle_op_is_like_tensorflows_own(read):
    name = "BoostedTreesEnsembleResourceHandleOp"
    source = read("REGISTER_RESOURCE_HANDLE_OP(BoostedTreesEnsembleResource);")
    assert source.ops == {name: bundled.op(name)}


@pytest.mark.parametrize(
    ("text", "line", "named"),
    [
        ('REGISTER_OP("A")\n.COMMON()\n.Attr(Other());', 2, "`COMMON`"),
        ('REGISTER_OP("A")\nCOMMON().SetIsStateful();', 2, "`COMMON`"),
        ('REGISTER_OP("A")\n.Attr(my::Helper(1));', 2, "`Helper`"),
        ('REGISTER_OP("A").Attr("T: {" TYPES "}");', 1, "`TYPES`"),
        ("REGISTER_OP(PREFIXED(A));", 1, "`PREFIXED`"),
        (QUOTE + 'REGISTER_OP(QUOTE(PREFIX) "A");', 3, "`PREFIX`"),
        (QUOTE + "#if V\n#define p X\n#endif\nREGISTER_OP(QUOTE(p));", 3, "`#if V`"),
        ('REGISTER_OP("A")\n#ifdef GPU\n.Attr("a: int")\n#endif\n;', 2, "`#ifdef GPU`"),
        ('REGISTER_OP("A").Attr("a: int"\n#if V\n" = 1"\n#endif\n);', 2, "`#if V`"),
        ('REGISTER_OP("A")\n#if V\n;\n#else\n.SetIsStateful();\n#endif', 2, "`#if V`"),
        ('REGISTER_OP("A")\n#if 0 ? 1 : 1\n.SetIsStateful()\n#endif\n;', 2, "`#if 0 ? 1 : 1`"),
        (EITHER + 'REGISTER_OP("A") MORE;', 1, "`#ifdef GPU`"),
        (EITHER + '#define SAME(x) x\nREGISTER_OP("A") SAME(MORE);', 1, "`#ifdef GPU`"),
        ('#if V\n#define OP(x) REGISTER_OP(x)\n#endif\nOP("A").Input("x: T");', 1, "`#if V`"),
        ('#if V\nREGISTER_OP("A");\n#else\nREGISTER_OP("A").Attr("a:int");\n#endif', 1, "`#if V`"),
        ('#if V\nconst char* k = "A";\n#endif\nREGISTER_OP(k);', 1, "`#if V`"),
        ('namespace a { const char* k = "A"; }\nconst char* k = "B";\nREGISTER_OP(k);', 3, "`k`"),
        ('const char* k = "A";\nREGISTER_OP(Elsewhere::k);', 2, "`k`"),
        ('string k = "A";\nREGISTER_OP(k);', 2, "`k`"),
        ('REGISTER_OP("AB" + 1);', 1, "`1`"),
        ('string GetPaddingAttrString() { f(); }\nREGISTER_OP("A").Attr(GetPaddingAttrString());',
         2, "`GetPaddingAttrString`"),
        ('MY_REGISTER("A").Input("x: T").Attr("T: type");', 1, "`MY_REGISTER`"),
        ('SET_UP(x)\nMY_OP(f("A")).SetIsStateful();', 2, "`MY_OP`"),
        ("\nREGISTER_TF_OP_SHIM(Kernel);", 2, "`REGISTER_TF_OP_SHIM`"),
        ('auto* const b = TF_NewOpDefinitionBuilder("A");', 1, "`TF_NewOpDefinitionBuilder`"),
        ('REGISTER_OP("A").SetShapeFn(f(;', 1, "not closed"),
        ('REGISTER_OP("A")\n.SetIsStateful()', 2, "no semicolon"),
    ],
)  # fmt: skip
def test_unresolved(read, text, line, named):
    source = read(text + LAST)
    assert list(source.ops) == ["Last"]
    [diagnostic] = source.diagnostics
    assert (Path(diagnostic.path).name, diagnostic.line) == ("ops.cc", line)
    assert named in diagnostic.message
    assert "`tfops dump`" in diagnostic.message


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        ('.Attr("T: {flaot}")', "did you mean 'float'"),
        ('.Attr("n: int32")', "expected a kind"),
        ('.Attr("n: int = one")', "one"),
        ('.Input("x: T")', "'T' is neither a dtype nor an attribute"),
        ('.Input("x: float").Output("x: float")', "'x' is already taken"),
        ('.Doc("Sums.\\nNote: slow.")', "`Note:`"),
        ('.Doc("One.").Doc("Two.")', "only once"),
        ('.Deprecated(1, "").Deprecated(2, "")', "once"),
        ('; REGISTER_OP("A").SetIsStateful()', "registered twice"),
    ],
)
def test_invalid(read, calls, cause):
    source = read(f'REGISTER_OP("A")\n{calls};{LAST}')
    assert list(source.ops) == ["Last"]
    [diagnostic] = source.diagnostics
    assert diagnostic.line == 2
    assert "op 'A' is left out as invalid" in diagnostic.message
    assert cause in diagnostic.message


def lines(template, count):
    return "".join(template.format(n, n + 1) + "\n" for n in range(count))


REFUSED = {
    "comment is never closed": "/* " * 1000,
    "raw string is never closed": 'R"doc(' * 1000,
    "has no #endif": "#if A\n",
    "has no #if": "#else\n",
    "conditions nest": "#if A\n" * 1000,
    "macros nest": lines("#define M{} M{}", 1000) + "M0",
    "macros nest more": "#define F(x) x\n" + "F(" * 70 + ")" * 70,
    "brackets nest": "REGISTER_OP" + "(" * 1000,
    "brackets nest more": "#if " + "!(" * 1000,
    "tokens": lines("#define M{0} M{1} M{1}", 50) + "M0",
    "tokens;": "#define C(x) x##x\n#define D(x) C(x)\n" + "D(" * 50 + "a" + ")" * 50,
    "bytes of strings": 'const string s0 = "a";' + lines("const string s{1} = s{0} + s{0};", 50),
    "the file is over": " " * 5_000_001,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused(read, cause, monkeypatch):
    monkeypatch.setattr(preprocessor, "MAX_TOKENS", 50_000)
    with pytest.raises(InputError, match=cause):
        read(REFUSED[cause])


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="can't read the file"):
        read_cpp(tmp_path / "absent.cc")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / BAKERY.name
    path.write_text(BAKERY.read_text("utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert read_cpp(path) == read_cpp(BAKERY)


def test_what_is_read_survives_the_cache():
    source = read_cpp(BAKERY)
    assert source.ops
    assert pickle.loads(pickle.dumps(source)) == source


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('REGISTER_SYSTEM_OP\t("A").Doc(R"(cut short', True),
        ("#define OP REGISTER_OP\n", True),
        ("REGISTER_TF_OP_SHIM(Kernel);", True),
        ('// REGISTER_OP("A")', False),
        ('# From REGISTER_OP("A")\nop { summary: "REGISTER_OP(A)" }', False),
        ('REGISTER_OP_GRADIENT("A", f); /*', False),
    ],
)
def test_defines_ops(text, expected):
    assert defines_ops(text) is expected


@settings(max_examples=200)
@given(st.data())
def test_a_file_cut_short_gives_no_other_signature(read, data):
    text = BAKERY.read_text("utf-8")
    try:
        source = read(text[: data.draw(st.integers(0, len(text)))])
    except InputError:
        return
    assert source.ops.items() <= read_cpp(BAKERY).ops.items()


PARTS = st.recursive(
    st.sampled_from(
        [
            *('.Attr("a: int")', ".SetIsStateful()", ".SetShapeFn(f)", "MORE", "SAME(MORE)"),
            *('#define MORE .Attr("b: int")', "#define MORE", "#define X 1", "#undef Y"),
            *('; REGISTER_OP("B")', '; REGISTER_OP("C")'),
        ]
    ),
    lambda part: st.one_of(
        st.lists(part, max_size=3).map("\n".join),
        st.builds(
            "#if {}\n{}\n#elif {}\n{}\n#endif".format,
            *[st.sampled_from(["0", "1", "X", "!X", "X || defined(Y)", "Y && 0"]), part] * 2,
        ),
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(PARTS)
def test_an_op_that_is_read_is_the_same_in_every_build(read, parts):
    text = f'#define SAME(x) x\n#define MORE\n#if 1\nREGISTER_OP("A")\n{parts}\n;\n#endif'
    ops = read(text).ops
    for flags in range(4):
        built = read(f"#define X {flags % 2}\n#define Y {flags // 2}\n{text}").ops
        assert all(built[name] == op for name, op in ops.items() if name in built)
