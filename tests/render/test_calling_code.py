"""The lines under "How to call it" run as they are pasted."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from google.protobuf import json_format
from layer_graphs import Net
from projects import SMALL_GRAPH

from sphinxext.tfops.graph.views import trial_shapes

pytestmark = pytest.mark.filterwarnings("ignore")


def code_of(project, path="", body="", **options):
    page = project.graph(path, body, view="summary", **options)
    pre = page.select_one(".tf-about pre")
    assert str(project.root) not in str(page)
    return pre and pre.get_text()


@pytest.fixture
def run(project, monkeypatch):
    def run(path, **options):
        code, names = code_of(project, path, **options), {}
        monkeypatch.chdir(project.source)
        exec(code, names)
        return names["outputs"]

    return run


def test_signatures_of_tensorflow_2(tf, project, run):
    def traced(function, *specs):
        return tf.function(function).get_concrete_function(*specs)

    def parse(records):
        features = {
            'a"ge': tf.io.FixedLenFeature([2], tf.float32),
            "name": tf.io.FixedLenFeature([], tf.string),
            "ids": tf.io.VarLenFeature(tf.int64),
        }
        return {"y": tf.io.parse_example(records, features)['a"ge'] + 1}

    def decode(files):
        return {"y": tf.map_fn(lambda one: tf.shape(tf.io.decode_png(one)), files, tf.int32)}

    model = tf.Module()
    model.weight = tf.Variable(3.0)
    strings = tf.TensorSpec([None], tf.string)
    signatures = {
        "serving_default": traced(lambda x: {"y": x + model.weight}, tf.TensorSpec([None, 2])),
        'odd "name"': traced(
            lambda a, b: {"y": a + tf.cast(b, tf.float32) + 1},
            tf.TensorSpec([], name="my-input/1"),
            tf.TensorSpec([], tf.int64, name="b.c"),
        ),
        "text": traced(lambda x: {"y": tf.strings.length(x)}, strings),
        "example": traced(parse, strings),
        "png": traced(decode, strings),
        "sparse": traced(
            lambda x: {"y": tf.sparse.to_dense(x)}, tf.SparseTensorSpec([None, None], tf.int64)
        ),
        "ragged": traced(
            lambda x: {"y": x.to_tensor()}, tf.RaggedTensorSpec([None, None, None], tf.float32)
        ),
    }
    tf.saved_model.save(model, str(project.source / "models/m/7"), signatures)
    expected = [[[3, 3]], 1, [4], [[1, 1]], [[224, 224, 3]], [[0]], [[[0]]]]
    for name, value in zip(signatures, expected, strict=True):
        assert run("models/m", signature=name)["y"].numpy().tolist() == value, name
    assert run("models/m", outputs="y")[0].tolist() == [[3, 3]]
    assert run("models/m/7/saved_model.pb")["y"].shape == (1, 2)


def test_saved_functions(tf, project, run):
    class Model(tf.Module):
        @tf.function
        def __call__(self, pair, training=False, mask=None, *, mode):
            return pair["a"] + pair["b"][0] + (2 if training else len(mode))

    def function(body, spec):
        return tf.function(body, input_signature=[spec])

    model = Model()
    model({"a": tf.ones([2]), "b": (tf.ones([2]),)}, mode="secret")
    model.parts = [tf.Module(), {"a b": tf.Module()}]
    model.parts[0].ragged = function(lambda x: x.row_lengths(), tf.RaggedTensorSpec([None, None]))
    sparse = function(tf.sparse.to_dense, tf.SparseTensorSpec([None, 2]))
    setattr(model.parts[1]["a b"], "to-dense", sparse)
    tf.saved_model.save(model, str(project.source / "m"), signatures={})
    assert run("m", strings=True).numpy().tolist() == [6, 6]
    assert code_of(project, "m") is None
    assert run("m", signature="parts.0.ragged").numpy().tolist() == [1]
    assert run("m", signature="parts.1.a b.to-dense").numpy().tolist() == [[0, 0]]


def test_saved_models_and_checkpoints_of_tensorflow_1(tf, project, run):
    v1 = tf.compat.v1
    with v1.Session(graph=tf.Graph()) as session:
        x = v1.placeholder(tf.float32, [None, 2], "x")
        y = tf.add(x, v1.Variable(3.0), "y")
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(project.source / "run/model.ckpt"), 5)
        sparse = v1.sparse_placeholder(tf.float32, [None, 2])
        ragged = v1.ragged.placeholder(tf.float32, 1, [])
        records = v1.placeholder(tf.string)
        parsed = v1.parse_example(records, {"n": tf.io.FixedLenFeature([1], tf.int64)})["n"]
        ends = {
            "serving_default": ({"my x:0": x}, {"y": y}),
            "example": ({"inputs": records}, {"y": parsed + 1}),
            "parts": (
                {"s": sparse, "r": ragged},
                {"y": tf.sparse.to_dense(sparse) + ragged.to_tensor()},
            ),
        }
        signatures = {key: v1.saved_model.predict_signature_def(*it) for key, it in ends.items()}
        builder = v1.saved_model.Builder(str(project.source / "m"))
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.add_meta_graph(["eval", "gpu"], signatures)
        builder.save()
    assert run("m")["y"].numpy().tolist() == [[3, 3]]
    assert run("m", tags="eval gpu", signature="example")["y"].numpy().tolist() == [[1]]
    assert run("m", signature="parts")[0].tolist() == [[0, 0]]
    assert run("m", outputs="y")[0].tolist() == [[3, 3]]
    assert run("run/model.ckpt-5.meta")[0].tolist() == [[3, 3]]
    tf.io.write_graph(session.graph, str(project.source), "unfrozen.pbtxt")
    assert code_of(project, "unfrozen.pbtxt", outputs="y") is None


@pytest.mark.parametrize("name", ["it's é.pb", "g.pbtxt", "g.json"])
def test_frozen_graphs(tf, project, run, name):
    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph:
        words = v1.placeholder(tf.string, [None], "words")
        table = v1.lookup.StaticHashTable(v1.lookup.KeyValueTensorInitializer(["text"], [4]), 0)
        scale = v1.placeholder_with_default(2, [], "scale")
        tf.add(table.lookup(words) * scale, v1.placeholder(tf.int32, None, "x"), "y")
    graph_def = graph.as_graph_def()
    forms = {"g.pbtxt": f"\ufeff{graph_def}", "g.json": json_format.MessageToJson(graph_def)}
    project.write(name, forms.get(name, graph_def.SerializeToString()))
    np.testing.assert_array_equal(run(name), [[8]])


def test_an_input_of_unknown_rank_gets_a_shape_that_fits_or_no_lines(tf, project, run):
    for channels in (3, 5):
        with tf.Graph().as_default() as graph:
            image = tf.compat.v1.placeholder(tf.float32, None, "image")
            tf.raw_ops.Conv2D(
                input=image, filter=tf.ones([1, 1, channels, 2]), strides=[1] * 4, padding="SAME"
            )
        project.write(f"{channels}.pb", graph.as_graph_def().SerializeToString())
    assert run("3.pb")[0].shape == (1, 224, 224, 2)
    assert code_of(project, "5.pb") is None
    assert run("5.pb", input_shapes="image=1x4x4x5")[0].shape == (1, 4, 4, 2)


def test_only_the_last_part_of_a_path_outside_is_published(project):
    (project.root / "private").mkdir()
    (project.root / "private/g.pbtxt").write_text(SMALL_GRAPH)
    assert 'open("g.pbtxt"' in code_of(project, "../private/g.pbtxt")
    assert code_of(project, body=SMALL_GRAPH) is None


def test_tensorflow_js(project):
    find = ["node", "-p", "require.resolve('@tensorflow/tfjs')"]
    found = shutil.which("node") and subprocess.run(find, capture_output=True, text=True).stdout
    if not found:
        pytest.skip("needs node, with @tensorflow/tfjs on NODE_PATH")
    shape = {"shape": {"dim": [{"size": "-1"}, {"size": "2"}]}}
    integers = {"type": "DT_INT32"}
    nodes = [
        {"name": "in/x", "op": "Placeholder", "attr": {"dtype": integers, "shape": shape}},
        {"name": "y", "op": "OnesLike", "input": ["in/x"], "attr": {"T": integers}},
    ]
    model = {"modelTopology": {"node": nodes, "versions": {}}, "weightsManifest": []}
    project.write("web/model.json", json.dumps(model))
    (project.source / "node_modules").symlink_to(found.rpartition("/@tensorflow")[0])
    # In a browser, the path is relative to the page.
    script = f"""import {{readFileSync}} from "node:fs";
        import {{env}} from "@tensorflow/tfjs";
        env().platform.fetch = async (path) => new Response(readFileSync(path));
        {code_of(project, "web")}
        console.log(JSON.stringify(outputs.arraySync()));"""
    command = ["node", project.write("call.mjs", script)]
    result = subprocess.run(command, cwd=project.source, capture_output=True, text=True)
    assert result.stdout.endswith("[[1,1]]\n"), result.stderr


@pytest.mark.parametrize("path", ["models/m.keras", "/models/m.h5"])
def test_the_message_for_a_keras_file_has_a_body_that_loads_it(tf, project, path):
    keras = pytest.importorskip("keras")
    (project.source / "models").mkdir()
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    model.save(project.source / path.lstrip("/"))
    project.page("index", project.directive("tf-graph", path))
    (warning,) = project.build().warnings
    body = warning.partition("with this body: ")[2].removesuffix(" [tfops.unreadable]")
    assert "8 parameters" in project.graph(body=body, python=True, view="summary").get_text()


def test_open_sizes_are_filled_so_that_the_model_runs(tf, project, run):
    def saved(name, function, *dims):
        traced = tf.function(function).get_concrete_function(tf.TensorSpec(dims))
        project.write(name, traced.graph.as_graph_def().SerializeToString())
        return name

    def frames(wave):
        return tf.nn.conv1d(wave[..., None], tf.ones([400, 1, 2]), 160, "VALID")

    assert run(saved("wave.pb", frames, None, None))[0].shape == (1, 98, 2)
    assert run(saved("fixed.pb", lambda x: tf.reshape(x, [32, 2, 2]), None, 4))[0].shape[0] == 32
    assert code_of(project, saved("odd.pb", lambda x: tf.reshape(x, [1, 7]), 1, None)) is None


def test_a_function_that_was_saved_by_itself_with_what_it_captures(tf, project, run):
    offset = tf.constant([1.0, 2.0])
    function = tf.function(lambda x: x + offset, [tf.TensorSpec([2])], autograph=False)
    tf.saved_model.save(function.get_concrete_function(), str(project.source / "bare"), {})
    assert run("bare").numpy().tolist() == [1, 2]


def test_many_directives_on_one_model_try_its_sizes_once(project, monkeypatch):
    trials = []
    monkeypatch.setattr(trial_shapes, "new_misfit", lambda *given: trials.append(given))
    net = Net(-1, -1, -1, 4)
    net.conv("conv", net.x)
    project.write("g.pbtxt", "\n".join(net.nodes))
    views = ("summary", "layers", "model", "nodes")
    project.page("index", *(project.directive("tf-graph", "g.pbtxt", view=it) for it in views))
    assert len(project.build().page().select(".tf-about pre")) == len(views)
    assert len(trials) == 1
