"""What stops a model at TensorFlow.js's converter."""

import pytest
from analysed import node, placeholder, view_of, weights

from sphinxext.tfops.graph.compat.runtimes import verdict_on

FLOAT = "type: DT_FLOAT"


def obstacles(source, **given):
    found = verdict_on(view_of(source, **given), "tfjs").obstacles
    return {one.op: f"{one.standing.name.lower()} {one.reason}".strip() for one in found}


@pytest.fixture
def saved(tf, tmp_path):
    def save(function, dtype="float32", **kept):
        traced = tf.function(function, autograph=False)
        serving = traced.get_concrete_function(tf.TensorSpec([4, 4], dtype))
        tf.saved_model.save(tf.train.Checkpoint(**kept), str(tmp_path), serving)
        return obstacles(tmp_path)

    return save


def test_folding_saves_no_op():
    graph = placeholder("x", 2) + weights("w", 2) + node("c", "Erfc", "w", T=FLOAT)
    assert obstacles(graph + node("y", "Mul", "x", "c", T=FLOAT)) == {"Erfc": "refused"}


def test_a_custom_op_is_refused():
    assert obstacles(placeholder("x", 2) + node("y", "Mine", "x")) == {"Mine": "refused"}


def test_a_graph_def_is_neither_pruned_nor_frozen():
    graph = placeholder("x", 2) + node("v", "VariableV2", dtype=FLOAT, shape="shape {}")
    graph += node("y", "Mul", "x", "v", T=FLOAT) + node("z", "Erfc", "x", T=FLOAT)
    assert obstacles(graph, outputs=["y"]) == {
        "VariableV2": "refused unless the graph is frozen first",
        "Erfc": "refused unless it is pruned from the graph first",
    }


def test_an_op_that_converts_but_does_not_run():
    graph = placeholder("x", 2) + node("y", "RaggedRange", "x", "x", "x", T=FLOAT)
    assert obstacles(graph) == {"RaggedRange": "unknown converts, but needs `tf.registerOp` to run"}


def test_variables_may_be_read_but_not_written(tf, saved):
    table = tf.Variable(tf.ones([4, 4]))
    assert saved(lambda x: tf.gather(table, x), "int32", table=table) == {}
    assert saved(lambda x: table.assign_add(x) + 0, table=table) == {
        "AssignAddVariableOp": "refused"
    }


def test_assertions_are_stripped_but_printing_is_not(tf, saved):
    def checked(x):
        tf.debugging.assert_positive(x)
        return tf.debugging.check_numerics(x * 2, "x")

    assert saved(checked) == {}
    assert saved(lambda x: (tf.print(x), x * 2)[1]).keys() == {"PrintV2", "StringFormat"}


@pytest.mark.parametrize(("port", "expected"), [(0, {}), (1, {"Erfc": "refused"})])
def test_only_the_used_results_of_control_flow_count(tf, saved, port, expected):
    def branch(x):
        return tf.cond(x[0, 0] > 0, lambda: (x * 2, tf.math.erfc(x)), lambda: (x, x))[port]

    def loop(x):
        def body(a, b):
            return a * 2, tf.math.erfc(b)

        return tf.while_loop(lambda a, _: a[0, 0] < 3, body, (x, x))[port]

    assert saved(branch) == saved(loop) == expected


def test_a_weight_that_cannot_be_written(tf, saved):
    kernel = tf.Variable(tf.ones([4, 4]))
    found = saved(lambda x: x @ tf.cast(kernel, x.dtype), "bfloat16", kernel=kernel)
    assert found == {"MatMul": "refused with a constant of type `bfloat16`"}


def test_a_compiled_call_is_not_inlined(tf, saved):
    compiled = tf.function(lambda x: x * 2 + 1, jit_compile=True, autograph=False)
    assert saved(lambda x: compiled(x)) == {"PartitionedCall": "refused with `jit_compile=True`"}


def test_every_table_must_be_used(tf, saved):
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), 0)
    assert saved(lambda x: table.lookup(x), "string", table=table) == {}
    assert saved(lambda x: x * 2, table=table) == {
        "HashTableV2": "refused that the signature doesn't use"
    }
