"""What the box at the top shows at first sight, and what it folds away."""

import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from layer_graphs import Net
from projects import SMALL_GRAPH, rows, text_of

from sphinxext.tfops.proto.tensors import HEAD_STRINGS


def visible_rows(page):
    return rows(page, ".tf-header > .tf-row")


@pytest.fixture
def exported(tf, project):
    keras = pytest.importorskip("keras")
    model = keras.Sequential([keras.Input((3,), name="x"), keras.layers.Dense(2, name="last")])
    model.export(project.source / "model", verbose=False)


def test_a_keras_export(project, exported):
    page = project.graph("model", no_diagram=True)
    assert visible_rows(page) == [
        "input x float32[?,3]",
        "output output_0 float32[?,2]",
        "size 8 parameters (32 bytes); 6 multiply-adds for one example",
        "needs TensorFlow 2.10 or later",
    ]
    fold = page.select_one(".tf-header > details:not([open])")
    heads = rows(fold, ".tf-callable > :first-child")
    assert heads == [
        "serving_default method tensorflow/serving/predict (shown above)",
        "serve method tensorflow/serving/predict",
        "serve",
    ]
    assert "input x float32[?,3] tensor serving_default_x:0" in rows(fold)
    assert "debug_name" not in text_of(fold)
    assert "SaveV2" not in text_of(page.select_one(".tf-footer"))

    text = (project.build("text").out / "index.txt").read_text()
    assert "serving_default_x:0" in text
    assert 'model = tf.saved_model.load("model")' in text


def test_an_output_inside_a_function_has_no_tensor_name(project, exported):
    page = project.graph("model", view="summary", outputs="last")
    assert visible_rows(page)[1] == "output last float32[?,2]"
    assert page.select("pre") == []


def test_a_guess_and_an_unknown_rank_are_in_sight(project):
    shown = visible_rows(project.graph(body=SMALL_GRAPH, no_diagram=True))
    assert shown[2] == "output sum:0 float32[…] (unknown rank)"
    assert "a guess" in shown[3]


def test_the_limit_notice_gives_no_advice(project):
    page = project.graph(body=SMALL_GRAPH, view="nodes", max_nodes=2, no_diagram=True)
    assert rows(page, ".tf-notice") == ["The list stops at 2 nodes, with 2 left."]


def test_the_standalone_page_has_the_code(tmp_path):
    (tmp_path / "<g>.pbtxt").write_text(SMALL_GRAPH)
    command = ["show", tmp_path / "<g>.pbtxt", "--view", "summary", "--output", tmp_path]
    subprocess.run([sys.executable, "-m", "sphinxext.tfops", *command], check=True)
    page = BeautifulSoup((tmp_path / "index.html").read_text("utf-8"), "html.parser")
    assert '\nwith open("<g>.pbtxt"' in page.pre.get_text()


def classifier(tf, count, through_table=False):
    v1 = tf.compat.v1
    labels = [f"kind{number}" for number in range(count)]
    with tf.Graph().as_default() as graph:
        best = tf.argmax(v1.placeholder(tf.float32, [None, count], "scores"), 1)
        if through_table:
            pairs = v1.lookup.KeyValueTensorInitializer(tf.range(count, dtype=tf.int64), labels)
            tf.identity(v1.lookup.StaticHashTable(pairs, "none").lookup(best), "label")
        else:
            tf.gather(labels, best, name="label")
    return graph.as_graph_def(), labels


@pytest.mark.parametrize("through_table", [False, True])
def test_labels_are_listed_only_with_strings(tf, project, through_table):
    graph_def, labels = classifier(tf, 54, through_table)
    project.write("g.pb", graph_def.SerializeToString())
    for view in ("layers", "model"):
        options = {"view": view, "outputs": "label", "no_diagram": True}
        page = project.graph("g.pb", strings=True, **options)
        assert rows(page, ".tf-labels") == [f"labels 54 for label:0: {', '.join(labels)}"]
        assert "kind1" not in str(project.graph("g.pb", **options))


@pytest.mark.parametrize("count", [1000, HEAD_STRINGS + 200])
@pytest.mark.parametrize("form", ["binary", "text", "list"])
def test_long_lists_of_labels(tf, project, form, count):
    graph_def, labels = classifier(tf, count)
    text = str(graph_def)
    if form == "list":
        start, end = text.index("string_val"), text.index(f'"{labels[-1]}"') + len(labels[-1]) + 2
        text = f"{text[:start]}string_val: {labels}{text[end:]}"
    project.write("g", graph_def.SerializeToString() if form == "binary" else text)
    page = project.graph("g", view="summary", strings=True)
    assert rows(page, ".tf-labels > :last-child > span") == labels[:HEAD_STRINGS]
    limit = f": the first {HEAD_STRINGS:,}" if count > HEAD_STRINGS else ""
    assert rows(page, ".tf-more > summary") == [f"{count:,} labels for label:0{limit}"]


def test_a_format_without_folds_lists_every_output_without_a_break(project):
    net = Net(-1, 4)
    names = [net.op(f"y{index}", "Neg", net.x) for index in range(20)]
    graph = project.directive("tf-graph", body="\n".join(net.nodes), view="summary")
    project.page("index", graph)
    text = (project.build("text").out / "index.txt").read_text("utf-8")
    assert all(f"{name}:0" in text for name in names)
    assert "more output" not in text


def test_a_pages_first_words_serve_as_its_description(project):
    project.page("index", project.directive("tf-graph", body=SMALL_GRAPH, caption="A *small* sum."))
    texts = []

    def run(app):
        app.connect("doctree-resolved", lambda _, tree, name: texts.append(tree.astext()), 900)
        app.build()

    project.build(run=run)
    assert texts[0].startswith("index\n\nA small sum. input")
    assert "; size " in texts[0]


def test_a_comment_is_not_among_a_pages_first_words(project):
    project.page("index", project.directive("tf-op", "Relu", "Published.\n\n.. zanzibar"))
    index = (project.build().out / "searchindex.js").read_text("utf-8")
    assert "publish" in index
    assert "zanzibar" not in index
