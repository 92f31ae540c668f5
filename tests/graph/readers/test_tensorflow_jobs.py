"""`:python:` and `:infer-shapes:`."""

import pytest
from projects import node, node_names, rows, text_of

from sphinxext.tfops import child
from sphinxext.tfops.graph.shapes import nodes

FUNCTION = """
    import tensorflow as tf
    from sizes import WIDTH

    weight = tf.Variable(tf.ones([WIDTH, 2]), name="weight")

    @tf.function(input_signature=[tf.TensorSpec([None, WIDTH], name="x")])
    def graph(x):
        if tf.reduce_sum(x) > 0:
            x = -x
        return {"y": x @ weight}
"""


def test_a_function_is_traced_once_and_again_when_a_module_changes(either_project, tf, monkeypatch):
    p = either_project
    p.write("sizes.py", "WIDTH = 3\n")
    page = p.graph(body=FUNCTION, python=True)
    assert rows(page, ".tf-header .tf-terminal") == [
        "input x float32[?,3]",
        "output y float32[?,2]",
    ]
    assert rows(page, ".tf-callable .tf-row") == [
        "input x float32[?,3] tensor x:0",
        "output y float32[?,2] tensor Identity:0",
    ]
    assert "b ← weight float32[3,2] variable, 6 values" in rows(node(page, "matmul"))
    assert "cond/then/Neg" in node_names(page)
    with monkeypatch.context() as patch:
        patch.delattr(child, "run_job")
        assert p.graph(body=FUNCTION, python=True, caption="From the cache").select(".tf-node")
    if p.syntax == "rst":
        p.write("sizes.py", "WIDTH = 4\n")
        assert "float32[?,4]" in text_of(p.build().page())


def test_a_keras_model_and_a_graph(project, tf):
    keras = """
        import keras
        graph = keras.Sequential([keras.Input((4,), name="features"), keras.layers.Dense(3, name="top")])
    """
    plain = """
        import tensorflow as tf
        with tf.Graph().as_default() as graph:
            tf.constant(2) * 3
    """
    project.page(
        "index", *(project.directive("tf-graph", body=code, python=True) for code in (keras, plain))
    )
    build = project.build()
    assert build.warnings == []
    first, second = build.page().select(".tf-graph")
    assert "top/kernel float32[4,3] variable" in text_of(first)
    assert "size 15 parameters (60 bytes)" in text_of(first)
    assert "the parameters are variables" in text_of(first)
    assert node_names(second) == ["Const", "mul/y", "mul"]


def test_output_keys_stay_with_their_tensors(project, tf):
    code = """
        import tensorflow as tf

        @tf.function(input_signature=[tf.TensorSpec([3])])
        def graph(x):
            return {"none": None, "pair": (x, tf.size(x))}
    """
    assert rows(project.graph(body=code, python=True), ".tf-callable .tf-row")[1:] == [
        "outputs pair float32[3] tensor Identity:0",
        "pair_1 int32[] tensor Identity_1:0",
    ]


@pytest.mark.parametrize(
    ("code", "seconds", "expected"),
    [
        ("x = 1\ngraph = x / 0", 300, "line 2 of the code: ZeroDivisionError"),
        ("graph = 3", 300, "`graph` is of type int"),
        ("while True: pass", 0.2, "did not finish in 0.2 s"),
    ],
)
def test_bad_code_warns_once(project, tf, code, seconds, expected):
    project.configure(tfops_tensorflow_timeout=seconds)
    project.page("index", project.directive("tf-graph", body=code, python=True))
    (warning,) = project.build().warnings
    assert expected in warning
    assert "[tfops.tensorflow]" in warning


@pytest.fixture
def frozen(project, tf):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder("float32", [None, 100], "x")
        tf.reshape(
            x @ tf.constant([float(n) for n in range(6000)], shape=[100, 60]), [-1, 6, 10], "y"
        )
    project.write("g.pb", graph.as_graph_def().SerializeToString())
    return "g.pb"


def test_shapes_are_inferred(project, frozen, monkeypatch):
    monkeypatch.setattr(nodes, "rule_of", lambda op: None)
    assert "product → y float32[…]" in rows(node(project.graph(frozen), "matmul"))
    page = project.graph(frozen, infer_shapes=True)
    assert "output y:0 float32[?,6,10]" in rows(page)
    assert "product → y float32[?,60]" in rows(node(page, "matmul"))


def test_without_tensorflow_the_warning_says_so_and_the_graph_still_shows(
    project, frozen, monkeypatch
):
    monkeypatch.setattr(child, "tensorflow_folder", lambda: None)
    graphs = [
        project.directive("tf-graph", frozen, infer_shapes=True),
        project.directive("tf-graph", body="1", python=True),
    ]
    project.page("index", *graphs)
    build = project.build()
    assert ["pip install tensorflow-cpu" in warning for warning in build.warnings] == [True, True]
    assert "y" in node_names(build.page())
