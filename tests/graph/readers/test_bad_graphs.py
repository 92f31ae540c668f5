"""Each bad input gives one warning at the directive, and the rest of the build goes on."""

import io
import re
import zipfile

import pytest
from projects import SMALL_GRAPH, node_names

from sphinxext.tfops.proto.text import parse_text

BINARY = parse_text(SMALL_GRAPH, "GraphDef").SerializeToString()
MODEL = f"""meta_graphs {{ meta_info_def {{ tags: "train" }} graph_def {{ {SMALL_GRAPH} }}
  signature_def {{ key: "add" value {{ outputs {{ key: "y" value {{ name: "sum:0" }} }} }} }} }}"""


def keras_archive():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(zipfile.ZipInfo("metadata.json"), "{}")
    return data.getvalue()


CASES = {
    "missing": (None, {}, "unreadable", "no such file"),
    "empty": (b"", {}, "unreadable", "the file is empty"),
    "truncated": (BINARY[:-5], {}, "unreadable", "truncated"),
    "cut-in-a-length": (b"\x0a\x02\x12\x80\x80\x01", {}, "unreadable", "truncated"),
    "truncated-model": (
        parse_text(MODEL, "SavedModel").SerializeToString()[:90],
        {},
        "unreadable",
        "truncated",
    ),
    "syntax": (
        SMALL_GRAPH.replace('name: "b"', 'nam: "b"'),
        {},
        "unreadable",
        "syntax:3: not a valid text GraphDef",
    ),
    "json": ('{"modelTopology":\n{"node": [', {}, "unreadable", "json:2: not valid JSON"),
    "json-name": (r'{"node": [{"\ud800": 1}]}', {}, "unreadable", "not a valid graph model"),
    "json-number": (
        '{"node": [{"attr": {"T": {"type": 1e999}}}]}',
        {},
        "unreadable",
        "not a valid graph model",
    ),
    "fenced": (f"```\n{SMALL_GRAPH}```", {}, "unreadable", "Markdown code fence"),
    "json-comment": ('// A graph\n{"node": []}', {}, "unreadable", "opens with a // or /* comment"),
    "utf16": (SMALL_GRAPH.encode("utf-16"), {}, "unreadable", "save it as UTF-8"),
    "a.keras": (keras_archive(), {}, "unreadable", "Keras .keras model; export it"),
    "a.h5": (b"\x89HDF\r\n\x1a\n\0\0", {}, "unreadable", "Keras .h5 model; export it"),
    "v.data-00000-of-00001": (b"\0\0\x80?" * 9, {}, "unreadable", "checkpoint's data file"),
    "tag": (MODEL, {"tags": "serve"}, "option", "the tag sets are: train"),
    "signature": (MODEL, {"signature": "ad"}, "option", "the signatures are: add"),
    "output": (BINARY, {"outputs": "summ"}, "option", "did you mean 'sum'"),
    "port": (BINARY, {"outputs": "sum:1"}, "option", "has no output 1"),
    "include": (BINARY, {"include": "x/*"}, "option", "Names start with: a, b, product, sum"),
}


@pytest.mark.parametrize("name", CASES)
def test_one_warning_names_the_cause(either_project, name):
    p, (content, options, cause, expected) = either_project, CASES[name]
    if content is not None:
        p.write(name, content)
    good = p.directive("tf-graph", body=SMALL_GRAPH, no_diagram=True)
    p.page("index", p.directive("tf-graph", name, **options), good)
    build = p.build()
    (warning,) = build.warnings
    assert re.match(rf"index\.\w+:[34]: WARNING: .* \[tfops\.{cause}\]$", warning)
    assert expected in warning
    assert len(node_names(build.page())) == 4


def test_a_syntax_error_in_the_body_has_its_line(either_project):
    p = either_project
    p.page("index", p.directive("tf-graph", body=SMALL_GRAPH.replace('op: "Mul"', "op Mul")))
    (warning,) = p.build().warnings
    assert "line 4 of the body" in warning


def test_a_line_counts_the_weights_that_were_skipped(project):
    weights = "float_val: 1\n" * 500
    project.write(
        "g",
        f'node {{ name: "c" attr {{ key: "value" value {{ tensor {{\n{weights}}} }} }} }}\nnod {{}}',
    )
    project.page("index", project.directive("tf-graph", "g"))
    assert "g:503: " in project.build().warnings[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("GRAPH.PB", BINARY),
        ("graph.pbtxt", BINARY),
        ("modèle 模型.pb", SMALL_GRAPH.encode()),
        ("bom.txt", b"\xef\xbb\xbf" + SMALL_GRAPH.replace("\n", "\r\n").encode()),
        (
            "comments",
            b"# Caf\xe9's \"graph\n\n" + SMALL_GRAPH.replace("\n", " # it's fine\n").encode(),
        ),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(project, name, content):
    project.write(name, content)
    assert node_names(project.graph(name, no_diagram=True)) == ["a", "b", "product", "sum"]
