"""The wording of a layer's row and of the nodes in it."""

import pytest
from projects import node, node_names_of, rows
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


def test_only_the_inputs_nodes_come_before_the_table(tf, project):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder("float32", [2], "x")
        with tf.control_dependencies([tf.raw_ops.Assert(condition=True, data=[1], name="wait")]):
            tf.sin(x, "output")
    project.write("g.pb", graph.as_graph_def().SerializeToString())
    page = project.graph("g.pb", view="model", no_diagram=True)
    first, table, last = page.select_one(".tf-list").find_all(recursive=False)
    assert (node_names_of(first), node_names_of(last)) == ("x", "wait")
    assert table.select(".tf-layer")


@pytest.mark.parametrize(
    ("height", "options", "is_closed"),
    [
        (30, {}, True),
        (3, {}, False),
        (30, {"view": "nodes"}, False),
        (30, {"exclude": "sum"}, False),
        (30, {"body": "sum\n  Adds the towers."}, False),
    ],
)
def test_a_long_list_that_nobody_asked_for_starts_closed(project, height, options, is_closed):
    towers(2, height).save(project)
    page = project.graph("g.pb", no_diagram=True, **options)
    fold = node(page, "tower0/floor0/Relu").find_parent("details")
    assert (fold is not None and not fold.has_attr("open")) is is_closed
