"""A SavedModel's functions, shown as if each had a signature."""

import random

import pytest
from projects import node, node_names, rows, text_of

from sphinxext.tfops.cli.common import read_registry
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import parse_path, read_graph
from sphinxext.tfops.graph.readers.convert import graph_from_parsed
from sphinxext.tfops.graph.views.functions import saved_functions


@pytest.fixture(scope="module")
def saved(tf, tmp_path_factory):
    """The same module without signatures, and with one."""
    folder = tmp_path_factory.mktemp("saved")
    (folder / "words.txt").write_text("a\n")

    class Module(tf.Module):
        def __init__(self):
            self.first, self.second = tf.Variable(tf.ones([4, 3])), tf.Variable(tf.ones([3, 2]))
            self.shift = tf.constant([5.0, 6.0])
            self.words = tf.saved_model.Asset(str(folder / "words.txt"))
            self.table = tf.lookup.StaticHashTable(
                tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), -1
            )
            self.text = tf.Module()
            self.text.find = tf.function(self._find)

        def _find(self, batch):
            ids = tf.ragged.map_flat_values(self.table.lookup, batch["words"])
            return {"ids": ids, "all": tf.io.read_file(self.words), "n": [None, -batch["Count"]]}

        @tf.function
        def __call__(self, x, training=False):
            y = x @ self.first @ self.second + self.shift
            return tf.nn.dropout(y, 0.5) if training else y

    module = Module()
    for training in (True, False):
        trace = module.__call__.get_concrete_function(tf.TensorSpec([None, 4]), training)
    words = tf.RaggedTensorSpec([None, None], tf.string)
    module.text.find.get_concrete_function({"words": words, "Count": tf.TensorSpec([])})
    tf.saved_model.save(module, str(folder / "plain"), {})
    tf.saved_model.save(module, str(folder / "signed"), trace)
    return folder


def terminals(page):
    return rows(page, ".tf-header .tf-terminal")


def test_it_opens_on_the_call_for_inference(project, saved):
    page = project.graph(saved / "plain")
    assert terminals(page) == ["input x float32[?,4]", "output output_0 float32[?,2]"]
    assert node_names(page) == ["x", "matmul", "matmul_1", "add"]
    assert rows(node(page, "matmul_1"))[1].endswith("float32[3,2] variable, 6 values")
    assert "= [5" in rows(node(page, "add"))[1]
    header = text_of(page.select_one(".tf-header"))
    assert "__call__, traced with training=False size 18 parameters" in header
    listed = page.select(".tf-about .tf-callable .tf-name")
    assert [*map(text_of, listed)] == ["__call__", "text.find", "__call__~2"]


@pytest.mark.parametrize("model", ["plain", "signed"])
def test_the_signature_option_picks_a_function(project, saved, model):
    page = project.graph(saved / model, signature="text.find")
    assert terminals(page) == [
        "inputs batch.Count float32[]",
        "batch.words string[?,?] (ragged)",
        "outputs all string[]",
        "ids int32[?,?] (ragged)",
        "n.1 float32[]",
    ]
    assert "no parameters in the graph; 1 lookup table of 2 entries" in text_of(page)
    assert "RandomUniform" in text_of(
        project.graph(saved / model, signature="__call__~2").select_one(".tf-list")
    )


def test_a_wrong_name_lists_the_functions(project, saved):
    project.page("index", project.directive("tf-graph", saved / "plain", signature="find"))
    (warning,) = project.build().warnings
    assert "Its saved functions are: __call__, text.find, __call__~2" in warning


def test_nodes_and_counts_stay_those_of_the_file(project, saved):
    graph = read_graph(saved / "plain")
    page = project.graph(saved / "plain", view="nodes")
    assert len(node_names(page)) == len([*graph.all_nodes()])
    inside = sum(len(function.nodes) for function in graph.functions)
    counts = f"nodes {len(graph.nodes)}, and {inside} in {len(graph.functions)} functions;"
    for shown in (page, project.graph(saved / "plain")):
        assert counts in text_of(shown.select_one(".tf-about"))


def test_a_damaged_object_graph_raises_nothing(saved):
    registry, generator, shown = read_registry([]), random.Random(1), 0
    for _ in range(60):
        parsed = parse_path(saved / "plain", None)
        objects = parsed.meta_graph.object_graph_def
        for one in generator.sample([*objects.nodes], 3):
            one.children.add(node_id=generator.randrange(-2, 60), local_name="variables")
        del objects.nodes[generator.randrange(1, len(objects.nodes))]
        for name in sorted(objects.concrete_functions):
            extra = [generator.randrange(-2, 60) for _ in range(generator.randrange(5))]
            objects.concrete_functions[name].bound_inputs.extend(extra)
        graph = graph_from_parsed(parsed)
        for path in saved_functions(graph):
            shown += bool(Analysis(graph, registry).view({"signature": path}).outputs)
    assert shown > 60
