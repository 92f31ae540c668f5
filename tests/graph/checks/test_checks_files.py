"""What a SavedModel needs beside its graph: its other files, and Keras 2."""

import json
import shutil

import pytest
from projects import text_of

from sphinxext.tfops.cli import main
from sphinxext.tfops.proto.schema import new_message

PYTHON, CPP = "tf.saved_model.load", "TF_LoadSessionFromSavedModel"


@pytest.fixture
def check(capsys, loaders):
    def run(model, is_compared=True):
        status = main(["check", str(model), "--json"])
        document = json.loads(capsys.readouterr().out)
        if is_compared:
            real = {it: not loaders.refusal(it, model, ["serve"]) for it in (PYTHON, CPP)}
            assert document["loaders"] == real
        main(["check", str(model)])
        return status, capsys.readouterr().out, document

    return run


@pytest.fixture
def model(tf, project):
    saved = tf.Module()
    saved.gain = tf.Variable(2, dtype="int64")
    words = str(project.write("words.txt", "a\nb\n"))
    saved.table = tf.lookup.StaticHashTable(
        tf.lookup.TextFileInitializer(words, tf.string, -2, tf.int64, -1), 0
    )
    saved.notes = tf.saved_model.Asset(str(project.write("notes.txt", "c")))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def serve(x):
        return saved.table.lookup(x + tf.io.read_file(saved.notes)) * saved.gain

    tf.saved_model.save(saved, str(project.source / "model"), serve)
    return project.source / "model"


@pytest.mark.parametrize(
    ("gone", "status"),
    [
        ("variables/variables.index", 1),
        ("variables/variables.data-*", 1),
        ("assets/words.txt", 1),
        ("assets/notes.txt", 0),
    ],
)
def test_a_half_copied_model_is_judged_by_check_alone(project, model, check, gone, status):
    whole = text_of(project.graph("model", no_diagram=True))
    next(model.glob(gone)).unlink()
    found, text, document = check(model)
    assert (found, document["absent_files"]) == (status, [gone])
    assert f"half copied: its folder lacks '{gone}'" in text
    assert text_of(project.graph("model", no_diagram=True)) == whole


@pytest.mark.parametrize("part", ["index", "data-*"])
@pytest.mark.parametrize("kept", [0, 60, -1])
def test_a_file_that_is_cut_short_is_refused(model, check, part, kept):
    (file,) = model.glob(f"variables/variables.{part}")
    file.write_bytes(file.read_bytes()[:kept])
    status, text, document = check(model)
    assert (status, [it["rule"] for it in document["findings"]]) == (1, ["short-weights"])
    assert f"'variables/{file.name}'" in text


def test_a_graph_that_was_copied_alone_passes(model, check):
    assert check(model)[2]["absent_files"] == []
    for folder in ("variables", "assets"):
        shutil.rmtree(model / folder)
    status, text, _ = check(model / "saved_model.pb", is_compared=False)
    assert status == 0
    assert "'variables/', 'assets/notes.txt', 'assets/words.txt'; the verdict is on the" in text


def test_each_shard_is_needed(model, check):
    (shard,) = model.glob("variables/*.data-*")
    shard.rename(shard.with_name("variables.data-00000-of-00002"))
    absent = check(model, is_compared=False)[2]["absent_files"]
    assert absent == ["variables/variables.data-00001-of-00002"]


def test_slot_variables_need_an_optimizer_that_python_can_restore(tf, project, check):
    saved, model = tf.Module(), project.source / "model"
    saved.gain = tf.Variable(2.0)
    saved.optimizer = tf.compat.v1.train.MomentumOptimizer(0.1, 0.9)
    saved.optimizer.apply_gradients([(tf.constant(1.0), saved.gain)])
    saved.serve = tf.function(lambda x: x * saved.gain, [tf.TensorSpec([])], autograph=False)
    tf.saved_model.save(saved, str(model), saved.serve)

    def rename(identifier):
        proto = new_message("SavedModel")
        proto.ParseFromString((model / "saved_model.pb").read_bytes())
        (owner,) = (it for it in proto.meta_graphs[0].object_graph_def.nodes if it.slot_variables)
        owner.user_object.identifier = identifier
        (model / "saved_model.pb").write_bytes(proto.SerializeToString())

    assert [it["rule"] for it in check(model)[2]["findings"]] == ["optimizer-slots"]
    assert "refuse" not in text_of(project.graph("model", no_diagram=True))
    rename("tf_deprecated_optimizer")
    assert check(model)[0] == 0
    rename("optimizer")
    status, text, document = check(model)
    assert (status, document["needs"]["keras_2"]) == (1, True)
    assert f"refused by: {PYTHON}\n" in text
    assert "the package tf_keras" in text_of(project.graph("model", no_diagram=True))
