"""One small graph for each rule. TensorFlow confirms each severity, by importing and running it."""

import pytest
from analysed import node
from checked import (
    BOOL,
    DISABLED,
    FAILS,
    FLOAT,
    FLOATS,
    INT,
    LOGGED,
    NONE,
    REFUSED,
    call,
    const,
    findings_of,
    function,
    library,
    neg,
    tensorflows_verdict,
)

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.checks.finding import UNKNOWN_OP
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry.model import Op, Source
from sphinxext.tfops.registry.registry import Registry


def gradient(name, of_it):
    return f'gradient {{ function_name: "{name}" gradient_func: "{of_it}" }}'


def called(*nodes, **options):
    """A function that the importer builds."""
    return X + call() + library(function(*nodes, **options))


def branch(*nodes, **options):
    """A function that is built only when the graph runs."""
    branches = {"then_branch": 'func { name: "G" }', "else_branch": 'func { name: "F" }'}
    choice = node("out", "If", "x", "x", Tcond=FLOAT, Tin=FLOATS, Tout=FLOATS, **branches)
    return X + choice + library(function(*nodes, **options), function(name="G"))


def loop(*merged):
    count = sum(not name.startswith("^") for name in merged)
    merge = node("m", "Merge", *merged, T=FLOAT, N=f"i: {count}")
    return X + merge + node("next", "NextIteration", "m", T=FLOAT)


X = const()
VARIABLE = node("v", "VariableV2", dtype=FLOAT, shape="shape {}")
PAIR = node("p", "Pack", "a", "a", T=FLOAT, N="i: 2")
UNIQUE = PAIR.replace("node {", "node_def {") + node("u", "Unique", "p:output:0", T=FLOAT)
SPLIT = PAIR, node("s", "Unpack", "p:output:0", T=FLOAT, num="i: 2")
AXIS = "dim { size: 1 }"
MATRIX = const(tensor=f"dtype: DT_FLOAT tensor_shape {{ {AXIS * 2} }}")
OLD_OP = MATRIX + node("out", "BatchMatrixDeterminant", "x", T=FLOAT)
SHORT_CONST = const("out", tensor='dtype: DT_FLOAT tensor_content: "a"')
CUT_STRING = 'dtype: DT_STRING tensor_content: "a"'


FAULTS = [
    (REFUSED, "producer-version", "-1", "versions { producer: -1 }"),
    (REFUSED, "consumer-version", "99999 or later", "versions { min_consumer: 99999 }"),
    (REFUSED, "consumer-version", "bad consumers", "versions { bad_consumers: 2474 }"),
    (REFUSED, "removed-op", "version 13", OLD_OP + "versions { producer: 13 }"),
    (LOGGED, "deprecated-op", "'MatrixDeterminant'", OLD_OP + "versions { producer: 12 }"),
    (REFUSED, "invalid-name", "not valid", const("_x")),
    (REFUSED, "invalid-name", "not valid", const("x\\n")),
    (REFUSED, "invalid-name", "empty", const("")),
    (REFUSED, "duplicate-name", "earlier node", X + X),
    (REFUSED, "missing-op", "no op", node("x", "")),
    (REFUSED, UNKNOWN_OP, "did you mean 'MatMul'", node("x", "matmul") + neg("y", "x:7")),
    (REFUSED, "missing-attr", "'T'", X + node("y", "Neg", "x") + neg("z", "y")),
    (LOGGED, "unknown-attr", "'colour'", X + neg("out", "x", colour="i: 1")),
    (REFUSED, "attr-kind", "of kind type, but is of kind int", X + neg("y", "x", T="i: 1")),
    (REFUSED, "attr-kind", "is empty", X + neg("y", "x", T="")),
    (REFUSED, "attr-dtype", "reference", node("p", "Placeholder", dtype="type: DT_FLOAT_REF")),
    (REFUSED, "attr-dtype", "'dtype77'", node("p", "Placeholder", dtype="type: 77")),
    (REFUSED, "attr-value", "can't be 'bool'", const(dtype="DT_BOOL") + neg("y", "x", T=BOOL)),
    (REFUSED, "attr-minimum", "at least 1", node("y", "AddN", T=FLOAT, N="i: 0")),
    (REFUSED, "attr-minimum", "0 items", node("y", "IdentityN", T="list {}")),
    (
        REFUSED,
        "unbound-placeholder",
        "'N'",
        X + node("y", "AddN", "x", T=FLOAT, N='placeholder: "N"'),
    ),
    (
        FAILS,
        "unbound-placeholder",
        "'Truncate'",
        X + node("out", "Cast", "x", SrcT=FLOAT, DstT=INT, Truncate='placeholder: "K"'),
    ),
    (REFUSED, "missing-input", "'absent'", neg("y", "absent:0")),
    (REFUSED, "missing-input", "'absent'", X + neg("y", "x", "^absent")),
    (REFUSED, "missing-input", "'x:\u0660'", X + neg("y", "x:\u0660")),
    (REFUSED, "bad-port", "1 output, so there is no output 1", X + neg("y", "x:1")),
    (REFUSED, "control-port", "'^x:0'", X + neg("y", "x", "^x:0")),
    (REFUSED, "control-order", "'x'", X + neg("y", "^x", "x")),
    (REFUSED, "input-count", "takes 1 input ('x'), but gets 2", X + neg("y", "x", "x")),
    (REFUSED, "dtype-mismatch", "must be int32", X + neg("y", "x", T=INT)),
    (
        *(REFUSED, "dtype-mismatch", "the default of 'Tidx'"),
        MATRIX + const("axis", "DT_INT64") + node("y", "Sum", "x", "axis", T=FLOAT),
    ),
    (REFUSED, "dtype-mismatch", "a variable", X + node("y", "Assign", "x", "x", T=FLOAT)),
    (REFUSED, "cycle", "through 'b'", neg("after", "a") + neg("a", "b") + neg("b", "a")),
    (REFUSED, "cycle", "feeds itself;", node("a", "NoOp", "^a")),
    (REFUSED, "loop-entry", "but has 0", loop("next", "next")),
    (REFUSED, "invalid-device", "can't be parsed", const(device="/gpu:x")),
    (REFUSED, "invalid-device", "can't be parsed", const(device="/gpu:0/cpu:0")),
    (REFUSED, "colocation", "'absent'", const(_class='list { s: "loc:@absent" }')),
    (REFUSED, "colocation", "list of strings", const(_class="list { i: 1 }")),
    (REFUSED, "output-shapes", "0 shapes for 1 output", const(_output_shapes="list {}")),
    (
        LOGGED,
        "output-shapes",
        "2 shapes",
        const("out", _output_shapes="list { shape {} shape {} }"),
    ),
    (REFUSED, "output-shapes", "-2", const(_output_shapes="list { shape { dim { size: -2 } } }")),
    (FAILS, "bad-constant", "holds int32", const("out", tensor="dtype: DT_INT32")),
    (FAILS, "bad-constant", "1 byte", SHORT_CONST),
    (
        *(REFUSED, "bad-constant", "known sizes"),
        const(tensor="dtype: DT_FLOAT tensor_shape { dim { size: -1 } }"),
    ),
    (FAILS, "no-kernel", "'RiscAbs' on any", X + node("out", "RiscAbs", "x", T=FLOAT)),
    (
        *(FAILS, "no-kernel", "T=qint16"),
        const(dtype="DT_QINT16", tensor=f"dtype: DT_QINT16 tensor_shape {{ {AXIS * 2} }}")
        + const("b", "DT_QINT16", tensor=f"dtype: DT_QINT16 tensor_shape {{ {AXIS} }}")
        + node("out", "BiasAdd", "x", "b", T="type: DT_QINT16"),
    ),
    # The library.
    (REFUSED, "function-name", "'Add'", library(function(name="Add"))),
    (REFUSED, "duplicate-function", "'F'", library(function(), function(neg("n", "a")))),
    (REFUSED, "gradient-table", "'G'", library(function(), gradient("F", "G"))),
    (
        REFUSED,
        "gradient-table",
        "two different",
        library(function(), function(name="G"), gradient("F", "G"), gradient("F", "F")),
    ),
    (REFUSED, "untyped-argument", "'a'", library(function(argument='type_attr: "T"'))),
    (REFUSED, "duplicate-name", "earlier node", library(function(neg("n", "a"), neg("n", "a")))),
    (REFUSED, "bad-constant", "1 byte", library(function(SHORT_CONST))),
    (FAILS, "missing-function", "'Absent'", X + call("Absent")),
    (REFUSED, "call-mismatch", "1 argument", call(source="", Tin="list {}") + library(function())),
    (FAILS, "call-mismatch", "int32", X + call(Tout=f"list {{ {INT} }}") + library(function())),
    (
        FAILS,
        "call-mismatch",
        "int32",
        branch(const("c", "DT_INT32"), returns="c:output:0", result=INT),
    ),
    (REFUSED, "call-mismatch", "'K'", called(signature='attr { name: "K" type: "int" }')),
    # Bodies.
    (REFUSED, UNKNOWN_OP, "'Custom'", called(node("n", "Custom"), returns="n:any:3")),
    (FAILS, UNKNOWN_OP, "'Custom'", branch(node("n", "Custom"), returns="n:any:3")),
    (FAILS, UNKNOWN_OP, "'Custom'", X + call(**DISABLED) + library(function(node("n", "Custom")))),
    (
        *(REFUSED, UNKNOWN_OP, "'Custom'"),
        X
        + node("y", "G", "x")
        + library(function(node("n", "Custom")), function(call(source="a"), name="G")),
    ),
    (REFUSED, "duplicate-name", "argument", called(const("a"))),
    (REFUSED, "missing-input", "'b'", called(neg("n", "b"))),
    (REFUSED, "bad-port", "'n:y:0'", called(neg("n", "a"), neg("m", "n"))),
    (REFUSED, "bad-port", "'n:y:0'", called(neg("n", "a"), neg("m", "n:0"))),
    (REFUSED, "bad-port", "holds 1 tensor", called(UNIQUE, neg("m", "u:y:1"))),
    (FAILS, "bad-port", "'n:y:0'", branch(neg("n", "a"), returns="n")),
    (REFUSED, "input-count", "gets 2", called(*SPLIT, neg("n", "s:output"))),
    (REFUSED, "dtype-mismatch", "gives int32", called(UNIQUE, neg("m", "u:idx:0"))),
    (REFUSED, "cycle", "feeds itself", called(neg("n", "n:y:0"))),
    (REFUSED, "missing-attr", "'T'", called(node("n", "Neg", "a"))),
    (REFUSED, "attr-kind", "is empty", called(neg("n", "a", _note=""))),
    (REFUSED, "unbound-placeholder", "'U'", called(neg("n", "a", T='placeholder: "U"'))),
    (FAILS, "attr-value", "'float32'", called(node("n", "Invert", "a", T=FLOAT), returns="n:y:0")),
    (
        FAILS,
        "invalid-device",
        "can't be parsed",
        called(neg("n", "a", device="/gpu:x"), returns="n:y:0"),
    ),
    (REFUSED, "missing-attr", "'f'", called(node("n", "PartitionedCall", Tin=NONE, Tout=NONE))),
    (REFUSED, "missing-attr", "'value'", called(node("n", "Const", dtype=FLOAT))),
    (REFUSED, "bad-port", "last data input", called(node("n", "NoOp"), neg("m", "a", "n"))),
    (REFUSED, "bad-constant", "string", called(const("c", "DT_STRING", tensor=CUT_STRING))),
    (REFUSED, "result-type", "typed by 'T'", called(result='type_attr: "T"')),
    (REFUSED, "missing-result", "'r'", called(returns="")),
    (REFUSED, "result-type", "gives int32", called(UNIQUE, returns="u:idx:0")),
    (REFUSED, "result-type", "names 2", called(*SPLIT, returns="s:output")),
    (REFUSED, "result-type", "float32_ref", called(result=f"{FLOAT} is_ref: true")),
]

SOUND = [
    "",
    neg("y", "x:0", "^x", "^x") + X,
    const("9/a>b.c-d"),
    VARIABLE + X + node("y", "Assign", "v", "x", T=FLOAT) + neg("z", "y"),
    loop("x", "next", "^x"),
    X + node("y", "Shape", "x", T=FLOAT, out_type=""),
    const(device="/job:ps/replica:0/task:1/device:XLA_CPU:*", _private="i: 1"),
    X + const("y", device="unread", _class='list { s: "loc:@x" }'),
    const(_class='s: "loc:@absent"', _output_shapes="i: 1"),
    "versions { producer: 99999 }",
    library(
        function(neg("n", "a"), neg("m", "a")),
        function(neg("m", "a:0", _note="i: 1"), neg("n", "a")),
    ),
    called(neg("_n", "a:0", "^a"), neg("m", "a", "^_n:y:0"), returns="_n:y"),
    called(*SPLIT, node("n", "AddN", "s:output", T=FLOAT, N="i: 2"), returns="s:output:1"),
    branch(call(source="a")),
    X
    + node("y", "F", "x", K=FLOAT)
    + library(
        function(neg("n", "a", T='placeholder: "K"'), signature='attr { name: "K" type: "type" }')
    ),
]


@pytest.mark.parametrize(
    ("severity", "rule", "words", "text"), FAULTS, ids=[fault[1] for fault in FAULTS]
)
def test_one_fault_gives_one_finding(tf, severity, rule, words, text):
    [finding] = findings_of(text)
    assert (finding.severity, finding.rule) == (severity, rule)
    assert words in finding.message
    assert finding.message.isprintable()
    verdict = tensorflows_verdict(tf, text, run=severity is not REFUSED)
    assert verdict == (None if severity is LOGGED else severity)


@pytest.mark.parametrize("text", SOUND, ids=range(len(SOUND)))
def test_odd_but_sound_graphs_give_none(tf, text):
    assert findings_of(text) == []
    assert tensorflows_verdict(tf, text, run=False) is None


def test_a_direct_call_needs_the_attributes_that_type_its_results(tf):
    text = X + node("y", "F", "x", **DISABLED) + library(function(result='type_attr: "T"'))
    found = [(finding.severity, finding.rule) for finding in findings_of(text)]
    assert found == [(REFUSED, "missing-attr"), (FAILS, "result-type")]
    assert tensorflows_verdict(tf, text, run=False) is REFUSED


def test_a_placeholder_for_a_list_of_types_reads_as_an_empty_list(tf):
    text = X + call(Tout='placeholder: "K"') + library(function())
    found = [(finding.severity, finding.rule) for finding in findings_of(text)]
    assert found == [(FAILS, "unbound-placeholder"), (REFUSED, "call-mismatch")]
    assert tensorflows_verdict(tf, text, run=False) is REFUSED


def test_graphs_that_crash_the_importer_are_refused():
    [finding] = findings_of(loop("x", "x", "next"))
    assert (finding.severity, finding.rule) == (REFUSED, "loop-entry")

    ping_pong = library(function(call("G", "a")), function(call("F", "a"), name="G"))
    [finding] = findings_of(X + call() + ping_pong)
    assert (finding.severity, finding.rule) == (REFUSED, "recursive-call")
    assert "'F' calls itself through 'G'" in finding.message
    assert findings_of(ping_pong) == []


def test_findings_come_in_file_order_with_their_place():
    text = neg("late", "absent") + const("_early") + library(function(node("n", "Custom")))
    places = [
        (finding.rule, finding.node and finding.node.name, finding.function)
        for finding in findings_of(text + "versions { producer: -1 }")
    ]
    assert places == [
        ("producer-version", None, ""),
        ("missing-input", "late", ""),
        ("invalid-name", "_early", ""),
        (UNKNOWN_OP, "n", "F"),
    ]


def test_an_op_from_the_files_own_list_is_unknown_but_checked():
    meta_graph = parse_text(
        f"""meta_info_def {{ stripped_op_list {{ op {{ name: "Blend" input_arg {{ name: "a" {INT} }}
        }} }} }} graph_def {{ {X} {node("y", "Blend", "x")} }}""",
        "MetaGraphDef",
    )
    graph = graph_from_parsed(Parsed(Format.META_GRAPH, meta_graph.graph_def, meta_graph))
    rules = [finding.rule for finding in check_graph(Shapes(Program(graph, Registry())))]
    assert rules == [UNKNOWN_OP, "dtype-mismatch"]


def test_an_op_from_the_users_sources_is_known():
    registry = Registry([Source({"Blend": Op("Blend")})])
    assert findings_of(node("y", "Blend"), registry) == []


def test_names_in_messages_are_clipped_and_printable():
    [finding] = findings_of(neg("y", "\\033[31m\\n" + "x" * 5000))
    assert finding.message.isprintable()
    assert len(finding.message) < 200
