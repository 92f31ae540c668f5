"""Nothing that can be a path, an address or a key is published without `:strings:`."""

import json
import re

import pytest
from projects import Project, inventory, node, rows, text_of

from sphinxext.tfops.cli import main
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.registry import bundled

BUILDERS = ("html", "singlehtml", "epub", "text", "man", "latex", "texinfo", "xml")


def published(folder):
    def content(path):
        return inventory(path.parent).encode() if path.name == "objects.inv" else path.read_bytes()

    return b"".join(content(path) for path in sorted(folder.rglob("*")) if path.is_file())


def one_node(op, name="n", **attrs):
    fields = (f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())
    return f'node {{ name: "{name}" op: "{op}" {" ".join(fields)} }}\n'


@pytest.mark.parametrize(
    "secret", ["/home/zebra/words.txt", "grpc://zebra:2222", r"C:\\zebra\\a", "x '/zebra/y'"]
)
def test_no_string_attribute_of_the_registry_shows_a_path(tmp_path, capsys, secret):
    text = ""
    for name in bundled.names():
        attrs = {
            attr.name: f's: "{secret}"' if attr.kind == "string" else f'list {{ s: "{secret}" }}'
            for attr in bundled.op(name).attrs.values()
            if "string" in attr.kind
        }
        text += one_node(name, f"n{name}", **attrs) if attrs else ""
    path = tmp_path / "g.pbtxt"
    path.write_text(text)
    for command in (["show", "--view", "nodes"], ["check"], ["check", "--json"]):
        main([*command, str(path)])
        assert "zebra" not in "".join(capsys.readouterr())
    main(["show", "--view", "nodes", "--strings", str(path)])
    assert capsys.readouterr().out.count("zebra") > 700


def test_an_unknown_op_shows_only_what_is_plainly_a_choice(project):
    shown = {"mode": 's: "fast"', "data_format": 's: "NHWC"', "pattern": 's: "a+"', "size": "i: 7"}
    hidden = {
        "api_key": 's: "zebra"',
        "host": 's: "zebra"',
        "source": 's: "zebra.csv"',
        "pattern_": 's: "zebra"',
        "file_type": 's: "zebra/x.txt"',
        "_note": 's: "zebra"',
        "salt": "list { i: 424242 }",
    }
    text = one_node("Mine", **shown, **hidden).replace("op:", 'device: "grpc://zebra" op:')
    project.write("g.pbtxt", text)
    project.configure(suppress_warnings=["tfops.invalid"])
    lines = rows(node(project.graph("g.pbtxt"), "n"), ".tf-attr")
    assert {'mode = "fast"', 'data_format = "NHWC"', 'pattern = "a+"', "size = 7"} < set(lines)
    assert sum("(contents hidden)" in line for line in lines) == len(hidden)
    assert not re.search(b"zebra|424242", published(project.root / "html"))


def test_a_real_model_keeps_its_secrets_in_every_builder(project, tf, capsys):
    words = project.write("zebra/words.txt", "a\nb\n")
    saved = tf.Module()
    saved.gain = tf.Variable(2, dtype="int64", name="my_gain")
    saved.table = tf.lookup.StaticHashTable(
        tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1), 0
    )

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def serve(x):
        tf.print("reading /zebra/a", x, output_stream="file:///zebra/log.txt")
        crossed = tf.raw_ops.SparseCrossHashed(
            indices=[],
            values=[],
            shapes=[],
            dense_inputs=[x[:, None]],
            num_buckets=9,
            strong_hash=True,
            salt=[31313131, 5],
        )
        x = tf.strings.regex_replace(x, "^https?://", "")
        hashed = tf.strings.to_hash_bucket_strong(x, 9, key=[42424242, 1])
        return saved.table.lookup(x) * saved.gain + hashed + crossed[1]

    tf.saved_model.save(saved, str(project.source / "model"), serve)
    views = [project.directive("tf-graph", "model", view=view) for view in ("model", "nodes")]
    project.page("index", *views)
    secrets = re.compile(b"zebra|42424242|31313131")
    for builder in BUILDERS:
        assert not secrets.search(published(project.build(builder).out)), builder
    assert not secrets.search(published(project.root / "doctrees"))
    main(["show", str(project.source / "model"), "--view", "nodes"])
    assert not secrets.search(capsys.readouterr().out.encode())
    text = text_of(project.build().page())
    assert all(kept in text for kept in ('"^https?://"', "my_gain", "words.txt"))
    shown = text_of(project.graph("model", view="nodes", strings=True))
    assert set(secrets.findall(shown.encode())) == {b"zebra", b"42424242", b"31313131"}


def test_no_path_from_a_real_graph_reaches_a_page(tmp_path, corpus):
    path_in_file = re.compile(rb"(?:/(?:usr|home|tmp|Users|var|mnt|data)/|\w://)[\w.-]+/[\w./-]+")
    project, paths = Project(tmp_path), set()
    project.configure(suppress_warnings=["tfops.invalid"], html_copy_source=False)
    directives = []
    for file in (entry["file"] for entry in corpus):
        values = repr([node.attrs for node in read_graph(file).all_nodes()]).encode()
        if found := path_in_file.findall(values):
            paths.update(path[:24] for path in found)
            directives.append(project.directive("tf-graph", file, view="nodes", max_nodes=0))
    assert paths
    project.page("index", *directives)
    for builder in ("html", "singlehtml", "epub", "latex", "text", "man"):
        output = published(project.build(builder).out)
        assert b"SaveV2" in output, builder
        assert [path for path in paths if path in output] == [], builder


def shown_by_cli(tmp_path, capsys, text):
    (tmp_path / "g").write_text(text)
    main(["show", "--view", "nodes", str(tmp_path / "g")])
    return "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("text", "is_hidden"),
    [
        *((it, False) for it in ("^https?://", "^s3://.*", "/", r"https?://(www\.)?\S+", "</b>")),
        *((it, False) for it in (r"\d+/\d+/\d+", "image/class/label", r"\\\w+\s\w+", "^/tmp/")),
        *((it, True) for it in ("gs://zebra/a", "^/home/zebra/", r".*\/home\/zebra", "~/a/zebra")),
        *((it, True) for it in (r"C:\\Users\\zebra", r"https://www\.zebra\.org", "s3://(zebra|b)")),
        (r"\\zebra\share", True),
    ],
)
def test_a_literal_is_shown_unless_it_holds_a_place(tmp_path, capsys, text, is_hidden):
    graph = one_node("StaticRegexReplace", pattern='s: "a"', rewrite=f"s: {json.dumps(text)}")
    assert ("(contents hidden)" in shown_by_cli(tmp_path, capsys, graph)) is is_hidden


def test_an_unknown_op_shows_no_relative_path_host_or_seed(tmp_path, capsys):
    graph = one_node(
        "Mine",
        tensor_name='s: "zebra.corp:9000"',
        table_name='s: "data/zebra"',
        pattern='s: "zebra-*.tfrecord"',
        hash_seed="i: 424242",
        hashSalt="i: 424242",
        equation='s: "...ab,bc->...ac"',
    )
    shown = shown_by_cli(
        tmp_path, capsys, graph + one_node("PrintV2", "p", output_stream='s: "stdout"')
    )
    assert not re.search("zebra|424242", shown)
    assert '"...ab,bc->...ac"' in shown
    assert '"stdout"' in shown


@pytest.mark.parametrize("way", ["argument", "result", "branch", "loop", "capture", "dataset"])
def test_a_salt_is_hidden_by_whatever_way_it_comes(tmp_path, capsys, tf, way):
    function = tf.function(autograph=False)
    captured = tf.constant([31313131, 5], "int64") if way == "capture" else None

    def cross(x, salt, buckets):
        inputs = {"indices": [], "values": [], "shapes": [], "dense_inputs": [x[:, None]]}
        crossed = tf.raw_ops.SparseCrossHashed(
            **inputs, num_buckets=buckets, strong_hash=True, salt=salt
        )
        return crossed[1]

    def serve(x):
        def make():
            return tf.constant([31313131, 5], "int64")

        def step(y, salt, n):
            return cross(y, salt, n), salt, n

        n = tf.constant(777777, "int64")
        if way == "capture":
            return cross(x, captured, n)
        if way == "result":
            return cross(x, function(make)(), n)
        salt = make()
        if way == "argument":
            return function(cross)(x, salt, n)
        if way == "branch":
            return tf.cond(x[0] > 0, lambda: cross(x, salt, n), lambda: x)
        if way == "dataset":
            rows = tf.data.Dataset.from_tensors(x)
            return rows.map(lambda y: cross(y, salt, 777777)).get_single_element()
        return tf.while_loop(lambda y, *_: y[0] > 0, step, [x, salt, n])[0]

    saved = tf.Module()
    saved.serve = tf.function(serve, [tf.TensorSpec([None], "int64")], autograph=False)
    tf.saved_model.save(saved, str(tmp_path))
    for view in ("model", "nodes"):
        main(["show", str(tmp_path), "--view", view])
        shown = capsys.readouterr().out
        assert ("31313131" in shown, "777777" in shown) == (False, True)
    main(["show", str(tmp_path), "--view", "nodes", "--strings"])
    assert "31313131" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("s: \"/zebra': x\n", "g:1: not a valid text GraphDef: a string lacks its closing quote"),
        ('i: "/zebra"', "expected an integer"),
        ('f: "/zebra"', "expected a number"),
        ("s: zebra", "expected a string"),
        ('type: "/zebra"', "doesn't belong here"),
        ('s: "a" } "/zebra" {', "expected a field's name"),
        ("type: DT_FLOT", "has no value named DT_FLOT"),
        ("/zebra", "node 'n': attr 'k' must be an object"),
        ({"i": "/zebra"}, "node 'n': attr 'k': 'i' takes integers"),
        ({"list": {"f": "/zebra"}}, "'list': 'f' must be a list"),
        ({"list": {"shape": ["/zebra"]}}, "node 'n': 'shape' must be an object"),
        ({"list": {"shape": [7]}}, "'shape'[0] must be an object"),
        ({"type": "/zebra"}, "node 'n' has a type that is no name"),
    ],
)
def test_a_parse_error_gives_the_cause_but_no_value(tmp_path, capsys, value, cause):
    as_json = json.dumps({"node": [{"name": "n", "attr": {"k": value}}]})
    is_text = isinstance(value, str) and ":" in value
    shown = shown_by_cli(tmp_path, capsys, one_node("A", k=value) if is_text else as_json)
    assert cause in shown
    assert "zebra" not in shown


def test_the_host_in_an_event_files_name_is_in_no_file_of_the_build(tf, project):
    logs = project.source / "logs"
    with tf.Graph().as_default() as graph:
        tf.negative(tf.compat.v1.placeholder("float32", [2]))
        tf.compat.v1.summary.FileWriter(str(logs), graph, filename_suffix=".adas-laptop").close()
    project.graph("logs", no_diagram=True)
    built = [it for it in project.root.rglob("*") if it.is_file() and logs not in it.parents]
    assert any(it.name == "environment.pickle" for it in built)
    assert [it for it in built if b"adas-laptop" in it.read_bytes()] == []
