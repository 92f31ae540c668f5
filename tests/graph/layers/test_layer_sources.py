"""Which layers a layer takes its data from, through loops and branches."""

from layer_graphs import view_of

from sphinxext.tfops.graph.layers.model import Layer


def sources(tf, tmp_path, function):
    traced = tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec([3, 4]))
    (tmp_path / "g.pb").write_bytes(traced.graph.as_graph_def().SerializeToString())
    leaves = (leaf for layer in view_of(tmp_path / "g.pb").layers.top for leaf in layer.leaves())
    return {
        leaf.steps[0].op: {it.steps[0].op if isinstance(it, Layer) else "x" for it in leaf.sources}
        for leaf in leaves
    }


def dense(tf, x):
    with tf.name_scope("head"):
        return x @ tf.ones([4, 4])


def test_what_a_loop_only_reads_does_not_pass_through_it(tf, tmp_path):
    found = sources(tf, tmp_path, lambda x: dense(tf, tf.map_fn(tf.sin, x)))
    assert found == {"Sin": {"x"}, "MatMul": {"Sin"}}


def test_a_state_that_only_later_rounds_use_reaches_the_result(tf, tmp_path):
    def step(count, one, other):
        return count + 1, tf.sin(other), one @ tf.ones([4, 4])

    def model(x):
        return tf.cos(tf.while_loop(lambda count, *_: count < 3, step, (0, x, x))[1])

    assert sources(tf, tmp_path, model)["Cos"] == {"Sin", "MatMul"}


def test_each_result_of_a_branch_has_its_own_sources(tf, tmp_path):
    def model(x):
        flag = tf.random.uniform([]) > 0.5
        one, other = tf.cond(flag, lambda: (dense(tf, x), x), lambda: (x, x))
        return tf.sin(one), tf.cos(other)

    found = sources(tf, tmp_path, model)
    assert (found["Sin"], found["Cos"]) == ({"MatMul", "x"}, {"x"})


def test_a_branch_is_listed_after_its_condition(tf, tmp_path):
    def model(x):
        x = dense(tf, x)
        return tf.cond(tf.reduce_sum(x) > 0, lambda: tf.sin(x), lambda: x)

    assert [*sources(tf, tmp_path, model)] == ["MatMul", "Sum", "Greater", "Sin"]
