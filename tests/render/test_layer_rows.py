"""The wording of a layer's row and of the nodes in it."""

from projects import node, rows
from sketches import towers


def test_a_count_wraps_with_what_it_counts(project):
    towers(2, 3).save(project)
    page = project.graph("g.pb", view="layers", no_diagram=True)
    assert [it.get_text() for it in page.select(".tf-cells .tf-counted")] == ["3 Dense"] * 2


def test_what_a_loop_only_reads_is_not_called_its_result(tf, project):
    def model(x):
        step = tf.sin(x, name="step")
        return tf.while_loop(lambda y: y < 9, lambda y: [tf.add(y, step, name="next")], [x])

    graph = tf.function(model).get_concrete_function(tf.TensorSpec([])).graph
    project.write("g.pb", graph.as_graph_def().SerializeToString())
    page = project.graph("g.pb", view="model", no_diagram=True)
    assert "the result" not in " ".join(rows(node(page, "step")))
    assert "the result" in " ".join(rows(node(page, "while/body/next")))


def test_in_print_the_table_comes_before_any_node(project):
    towers(2, 3).save(project)
    project.page("index", project.directive("tf-graph", "g.pb", view="model"))
    text = (project.build("text").out / "index.txt").read_text("utf-8")
    assert text.index("Parameters") < text.index("input node")
