"""A `:python:` graph is never stale, and its cache is never published."""

import os
import pickle
import shutil
import stat
import sys
import tempfile

import pytest
from projects import SMALL_GRAPH, node_names, text_of

from sphinxext.tfops import cache, child
from sphinxext.tfops.observed import state_of

SHOW = """
with tf.Graph().as_default() as graph:
    tf.compat.v1.placeholder("float32", [int(width)], "x")
"""


def python_page(project, code):
    body = f"import os\nimport tensorflow as tf\n{code}\n{SHOW}"
    project.page("index", project.directive("tf-graph", body=body, python=True))


def shows(project, width, **arguments):
    build = project.build(**arguments)
    assert build.warnings == []
    return f"float32[{width}]" in text_of(build.page())


def test_each_input_that_python_reads_is_followed(project, tf, monkeypatch, user_cache):
    # The project lies directly in the temp folder, and under Python's prefix.
    monkeypatch.setenv("TMPDIR", str(project.source))
    monkeypatch.setattr(tempfile, "tempdir", str(project.root))
    monkeypatch.setenv("WIDTH", "1")
    project.write("width.txt", "10")
    project.write("classes/a", "")
    python_page(
        project,
        f"""
import sys, pathlib
sys.prefix = {str(project.root)!r}
try:
    from extra import EXTRA
except ImportError:
    EXTRA = 0
width = int(os.environ["WIDTH"]) + int(open("width" + ".txt").read()) + EXTRA
width += 100 * len(list(pathlib.Path("classes").glob("*"))) + 1000 * os.path.exists("flag")
""",
    )
    assert shows(project, 111)
    for change in (
        lambda: monkeypatch.setenv("WIDTH", "2"),
        lambda: project.write("width.txt", "20"),
        lambda: project.write("classes/b", ""),
        lambda: project.write("flag", ""),
        lambda: project.write("extra.py", "EXTRA = 10000"),
    ):
        # Each change alone is seen, which needs no trace of its own to tell.
        (entry,) = (one for one in stored(user_cache) if hasattr(one, "inputs"))
        before = states(entry)
        change()
        assert states(entry) != before
    assert shows(project, 11222)
    project.write("unrelated.txt", "")
    assert project.build().read == []


def stored(folder):
    return [pickle.loads(path.read_bytes()[32:]) for path in cache.entries(folder)]


def states(trace):
    return [state_of(kind, name) for kind, name, _ in trace.inputs]


def save_model(tf, folder, width):
    module = tf.Module()
    module.v = tf.Variable(tf.zeros([width]))
    tf.saved_model.save(module, str(folder / "models" / "m"))


def save_h5(tf, folder, width):
    import keras

    keras.Sequential([keras.Input((width,)), keras.layers.ReLU()]).save(folder / "m.h5")


def save_text(tf, folder, width):
    (folder / "w.txt").write_text(str(width))


@pytest.mark.parametrize(
    ("save", "code"),
    [
        (save_model, 'width = tf.saved_model.load(os.path.join("models", "m")).v.shape[0]'),
        (save_h5, 'width = tf.keras.models.load_model("m" + ".h5").input_shape[1]'),
        (save_text, 'width = tf.io.read_file("w" + ".txt").numpy()'),
    ],
)
def test_a_file_that_native_code_reads_is_read_again(project, tf, save, code):
    python_page(project, code)
    for width in (3, 4):
        save(tf, project.source, width)
        assert shows(project, width)


@pytest.mark.parametrize(
    "code",
    [
        'width = tf.function(lambda: tf.io.read_file("w.txt"))().numpy()',
        "import h5py.h5f\nwidth = 3",
        f'import subprocess\nwidth = subprocess.check_output([{sys.executable!r}, "-c", "print(3)"])',
    ],
)
def test_code_that_cannot_be_followed_is_never_current(project, tf, user_cache, code):
    project.write("w.txt", "3")
    python_page(project, code)
    assert shows(project, 3)
    assert [one.is_current() for one in stored(user_cache) if hasattr(one, "inputs")] == [False]


def test_a_keras_model_is_cached_until_the_environment_is_discarded(project, tf, monkeypatch):
    code = """
        import os
        os.environ["KERAS_BACKEND"] = "tensorflow"
        import keras
        graph = keras.Sequential([keras.Input((4, 2)), keras.layers.LSTM(3)])
    """
    project.graph(body=code, python=True)
    jobs, run_job = [], child.run_job
    monkeypatch.setattr(child, "run_job", lambda *a, **k: jobs.append(a) or run_job(*a, **k))
    assert project.build().read == project.build("text").read == jobs == []
    assert project.build(freshenv=True).warnings == []
    assert len(jobs) == 1


def test_the_build_folders_hold_no_weights_or_hidden_strings(project, tf, user_cache):
    secret = project.write("private-vocabulary.txt", "hidden-token")
    project.write("model.py", f"PATH = {str(secret)!r}\nTOKEN = open(PATH).read()")
    left_behind = project.root / "doctrees/tfops" / f"{'0a' * 12}.pickle"
    left_behind.parent.mkdir(parents=True)
    left_behind.write_text("hidden-token")
    code = """
        import model, numpy, tensorflow as tf
        with tf.Graph().as_default() as graph:
            tf.constant([model.PATH, model.TOKEN], name="words")
            tf.constant(numpy.frombuffer(bytes([87, 88, 89, 66]) * 500_000, "float32"), name="weights")
    """
    page = project.graph(body=code, python=True, infer_shapes=True, name="g")
    assert node_names(page) == ["words", "weights"]
    for folder in ("doctrees", "html"):
        for path in filter(os.path.isfile, (project.root / folder).rglob("*")):
            for private in (b"hidden-token", b"private-vocabulary", b"WXYB"):
                assert private not in path.read_bytes(), path
    assert not any(b"WXYB" * 5000 in path.read_bytes() for path in user_cache.iterdir())
    assert os.name == "nt" or stat.S_IMODE(user_cache.stat().st_mode) == 0o700


def test_the_private_cache_is_bounded(project, user_cache, monkeypatch):
    project.graph(project.write("g.pbtxt", SMALL_GRAPH).name)
    (first,) = user_cache.iterdir()
    os.utime(first, (0, 0))
    monkeypatch.setattr(cache, "MAX_FOLDER_BYTES", first.stat().st_size * 1.5)
    project.graph(project.write("g.pbtxt", SMALL_GRAPH.replace("product", "times")).name)
    (second,) = user_cache.iterdir()
    assert second != first


def test_a_body_stays_out_of_the_doctree_folder(either_project, user_cache):
    p = either_project
    value = 'attr { key: "value" value { tensor { dtype: DT_STRING string_val: "hidden-token" } } }'
    dtype = 'attr { key: "dtype" value { type: DT_STRING } }'
    p.graph(body=f'node {{ name: "c" op: "Const" {dtype} {value} }}', no_diagram=True)
    assert not any(b"hidden-token" in f.read_bytes() for f in (p.root / "doctrees").rglob("*.*"))
    shutil.rmtree(user_cache)
    assert node_names(p.build(out="again").page()) == ["c"]


def test_a_build_needs_no_writable_cache(project, user_cache):
    user_cache.write_text("a file in the folder's place")
    assert "sum" in node_names(project.graph(body=SMALL_GRAPH))
