"""Verdicts and needs that depend on the loader, through ``tfops check`` and through a build."""

import json

import pytest
from analysed import node
from checked import const

from sphinxext.tfops.cli import main
from sphinxext.tfops.proto.schema import new_message

PYTHON, CPP = "tf.saved_model.load", "TF_LoadSessionFromSavedModel"


@pytest.fixture
def check(capsys):
    def run(path, *options):
        status = main(["check", str(path), *options])
        text = capsys.readouterr().out
        assert main(["check", str(path), "--json", *options]) == status
        return status, text, json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def save(tf, tmp_path):
    def run(function, shape=(2,), jit=None, **held):
        module = tf.Module()
        for name, value in held.items():
            setattr(module, name, value)
        signature = [tf.TensorSpec(shape, name="x")]
        module.serve = tf.function(function, signature, autograph=False, jit_compile=jit)
        tf.saved_model.save(module, str(tmp_path / "model"), module.serve)
        return tmp_path / "model"

    return run


def edit(folder, op, change):
    model = new_message("SavedModel")
    model.ParseFromString((folder / "saved_model.pb").read_bytes())
    for function in model.meta_graphs[0].graph_def.library.function:
        for found in (it for it in function.node_def if it.op == op):
            change(found)
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())


def test_both_loaders_refuse_a_bad_padding_in_a_function(tf, save, check, project):
    model = save(lambda x: tf.nn.max_pool2d(x, 2, 1, "SAME"), (1, 4, 4, 1))
    assert check(model)[2]["loaders"] == {PYTHON: True, CPP: True}
    edit(model, "MaxPool", lambda it: setattr(it.attr["padding"], "s", b"WRAP"))
    status, text, document = check(model)
    assert (status, document["loaders"]) == (1, {PYTHON: False, CPP: False})
    assert "'WRAP'" in text
    project.page("index", project.directive("tf-graph", model))
    [warning] = project.build().warnings
    assert "tf.saved_model.load and the C++ loader" in warning


def test_only_python_refuses_a_custom_op_in_a_branch(tf, save, check, project):
    model = save(lambda x: tf.cond(x[0] > 0, lambda: tf.cos(x), lambda: x))
    edit(model, "Cos", lambda it: setattr(it, "op", "Knead"))
    status, text, document = check(model)
    assert (status, document["findings"][0]["refused_by"]) == (1, [PYTHON])
    assert "refused by: tf.saved_model.load\ntaken by: the C++ loader\n" in text
    project.page("index", project.directive("tf-graph", model))
    assert project.build().warnings == []


def test_the_object_graph_decides_the_release(tf, save, check):
    import numpy as np

    shifted = tf.function(lambda x, by=np.ones(2, "float32"): x + by, autograph=False)  # noqa: B008
    shifted.get_concrete_function(tf.TensorSpec([2]))
    model = save(tf.abs, shifted=shifted)
    assert check(model)[2]["needs"]["release"] == "2.14"
    status, text, _ = check(model, "--target-version", "2.13")
    assert (status, "not in 2.13: numpy_value in the object graph" in text) == (1, True)


def test_python_refuses_the_slots_of_an_old_optimizer(tf, save, check):
    weight, optimizer = tf.Variable(1.0), tf.compat.v1.train.MomentumOptimizer(0.1, 0.9)
    optimizer.apply_gradients([(tf.ones([]), weight)])
    model = save(tf.abs, weight=weight, optimizer=optimizer)
    assert check(model)[2]["loaders"] == {PYTHON: False, CPP: True}
    with pytest.raises(AttributeError, match="add_slot"):
        tf.saved_model.load(str(model))


def test_python_refuses_a_reference_as_an_output(tf, tmp_path, check):
    v1, model = tf.compat.v1, str(tmp_path / "model")
    with tf.Graph().as_default(), v1.Session() as session:
        x, total = v1.placeholder(tf.float32), v1.Variable(0.0, use_resource=False)
        session.run(total.initializer)
        v1.saved_model.simple_save(session, model, {"x": x}, {"total": v1.assign_add(total, x)})
    assert check(model)[2]["loaders"] == {PYTHON: False, CPP: True}
    with pytest.raises(tf.errors.InvalidArgumentError, match="reference type"):
        tf.saved_model.load(model)


def via_text(tf, x):
    return tf.strings.to_number(tf.strings.as_string(x))


COMPILED = {
    "used": via_text,
    "in a branch": lambda tf, x: tf.cond(x[0] > 0, lambda: via_text(tf, x), lambda: x),
    "in a call": lambda tf, x: tf.function(lambda y: via_text(tf, y))(x),
    "printed": lambda tf, x: (tf.print(x), x)[1],
    "folded": lambda tf, x: x + via_text(tf, 1.0),
    "folded in a call": lambda tf, x: x + tf.function(lambda y: via_text(tf, y))(tf.ones([])),
    "of a shape": lambda tf, x: via_text(tf, tf.shape(x)),
    "unused": lambda tf, x: (via_text(tf, x), x)[1],
    "an unused result": lambda tf, x: tf.function(lambda y: (via_text(tf, y), y))(x)[1],
    "asserted": lambda tf, x: (tf.debugging.assert_positive(x), x)[1],
}


@pytest.mark.parametrize("name", COMPILED)
def test_a_compiled_function_fails_where_xla_does(tf, save, check, name):
    model = save(lambda x: COMPILED[name](tf, x), jit=True)
    try:
        tf.saved_model.load(str(model)).serve(tf.ones([2]))
        expected = set()
    except tf.errors.InvalidArgumentError:
        expected = {("fails when run", "no-xla-kernel")}
    status, text, document = check(model)
    assert {(it["severity"], it["rule"]) for it in document["findings"]} == expected
    assert (status, "needs: a build with XLA" in text) == (0, True)


def test_a_plain_function_needs_no_xla(tf, save, check):
    _, text, document = check(save(lambda x: via_text(tf, x)))
    assert ("XLA" in text, document["findings"], document["needs"]["xla"]) == (False, [], False)


def test_a_graph_def_in_a_saved_models_place(tmp_path, check):
    for name, status in (("saved_model.pbtxt", 1), ("frozen.pbtxt", 0)):
        (tmp_path / name).write_text(const())
        assert check(tmp_path / name)[0] == status


@pytest.mark.parametrize(
    ("rest", "rule"),
    [
        ("saver_def {}", "saver"),
        ('collection_def { key: "losses" value { node_list { value: "x:1" } } }', "collection"),
        ('collection_def { key: "variables" value { bytes_list { value: "?" } } }', "collection"),
        (
            'collection_def { key: "unbound_inputs" value { bytes_list { value: "x" } } }',
            "unbound-inputs",
        ),
    ],
)
def test_a_meta_graph_is_judged_whole(tf, tmp_path, check, rest, rule):
    path = tmp_path / "model.meta"
    path.write_text(f"graph_def {{ {const()} }} {rest}")
    [finding] = check(path)[2]["findings"]
    assert (finding["rule"], finding["refused_by"]) == (rule, ["import_meta_graph"])
    with tf.Graph().as_default(), pytest.raises(Exception, match=r"saver_def|x:1|Variable|unbound"):
        tf.compat.v1.train.import_meta_graph(str(path))


def test_a_node_with_no_op_needs_no_library(tmp_path, check):
    (tmp_path / "g").write_text(const() + node("y", "", "x"))
    status, text, document = check(tmp_path / "g")
    assert (status, "library" in text, document["needs"]["custom_ops"]) == (1, False, [])


@pytest.mark.parametrize("release", ["1.13", "1.16", "2.99", "3"])
def test_no_claim_about_a_release_that_is_not_on_record(tmp_path, check, project, release):
    (tmp_path / "g").write_text(const())
    status, text, document = check(tmp_path / "g", "--target-version", release)
    assert (status, document["target"]["obstacles"]) == (2, None)
    assert text.splitlines()[-1].startswith("Not judged")
    project.configure(tfops_target_version=release)
    project.page("index", project.directive("tf-graph", tmp_path / "g"))
    [warning] = project.build().warnings
    assert "not on record" in warning


def test_findings_hold_no_device_or_free_text(tmp_path, check):
    pool = {"T": "type: DT_FLOAT", "ksize": "list { i: [1, 1, 1, 1] }", "padding": 's: "/secret/a"'}
    (tmp_path / "g").write_text(const(device="/secret:x") + node("y", "MaxPool", "x", **pool))
    _, text, document = check(tmp_path / "g")
    assert {"invalid-device", "attr-value"} <= {it["rule"] for it in document["findings"]}
    assert "secret" not in text + json.dumps(document)


def test_a_trace_has_no_needs(tf, tmp_path, capsys):
    script = "import tensorflow as tf\ngraph = tf.function(tf.abs).get_concrete_function(1.0)"
    (tmp_path / "trace.py").write_text(script)
    assert main(["show", "--python", str(tmp_path / "trace.py")]) == 0
    text = capsys.readouterr().out
    assert ("Abs" in text, "needs" in text) == (True, False)
