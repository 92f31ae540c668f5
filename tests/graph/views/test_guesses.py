"""What to feed and fetch in a graph that has no signature."""

import pytest
from projects import rows, text_of

MEASURE = "(a loss, metric or summary)"


@pytest.fixture
def v1(tf):
    v1 = tf.compat.v1
    v1.disable_control_flow_v2()
    with tf.Graph().as_default():
        yield v1
    v1.enable_control_flow_v2()


def page_of(project, v1):
    project.write("g.meta", v1.train.export_meta_graph().SerializeToString())
    return project.graph("g.meta", view="model", no_diagram=True)


def guess(project, v1):
    """The inputs, the results and the measures."""
    page = page_of(project, v1)
    found = [], [], []
    for row in page.select(".tf-header .tf-terminal"):
        side = 0 if row["id"].startswith("input") else 1 + (MEASURE in text_of(row))
        found[side].append(row.select_one("code").get_text().removesuffix(":0"))
    return found


def feed(v1, name, width=4):
    return v1.placeholder("float32", [None, width], name)


def dense(v1, x, name, width=4):
    with v1.variable_scope(name, reuse=v1.AUTO_REUSE):
        kernel = v1.get_variable("w", [x.shape[-1], width])
        return v1.add(x @ kernel, v1.get_variable("b", [width]), "out")


def train(v1, loss):
    v1.train.AdamOptimizer().minimize(v1.identity(loss, "goal"))


def test_nothing_inside_a_loop_or_branch_is_an_output(project, v1):
    def step(h):
        v1.negative(v1.abs(v1.abs(v1.abs(h))), name="output")
        return v1.tanh(h)

    x = feed(v1, "x")
    y = v1.while_loop(lambda i, _: i < 3, lambda i, h: (i + 1, step(h)), [0, x])[1]
    v1.identity(v1.cond(v1.reduce_sum(y) > 0, lambda: step(y), lambda: y), "z")
    assert guess(project, v1) == (["x"], ["z"], [])


def test_an_actor_and_its_critic_come_before_their_loss(project, v1):
    hidden = v1.tanh(dense(v1, feed(v1, "s"), "trunk"))
    pi, value = v1.nn.softmax(dense(v1, hidden, "a"), name="pi"), dense(v1, hidden, "v", 1)
    advantage = feed(v1, "r", 1) - value
    log_pi = v1.log(v1.clip_by_value(pi, 1e-9, 1.0))
    gain = v1.reduce_sum(log_pi * feed(v1, "taken") * v1.stop_gradient(advantage))
    train(v1, v1.reduce_sum(advantage**2) - gain + v1.reduce_sum(pi * v1.log(pi + 1e-6)))
    assert guess(project, v1) == (["s"], ["pi", "v/out"], ["goal"])


def test_q_values_need_no_action(project, v1):
    chosen = v1.reduce_sum(dense(v1, feed(v1, "s"), "q") * feed(v1, "a"), 1, keepdims=True)
    train(v1, v1.reduce_mean(v1.square(feed(v1, "y", 1) - chosen)))
    assert guess(project, v1) == (["s"], ["q/out"], ["goal"])


def test_a_gradient_that_is_fed_starts_from_no_loss(project, v1):
    action = v1.multiply(v1.tanh(dense(v1, feed(v1, "s"), "a")), 2.0, "move")
    weights = v1.trainable_variables()
    gradients = v1.gradients(action, weights, feed(v1, "slope"))
    v1.train.AdamOptimizer().apply_gradients(zip(gradients, weights, strict=True))
    assert guess(project, v1) == (["s"], ["move"], [])


def test_an_autoencoder_has_no_labels(project, v1):
    x = feed(v1, "x")
    code = dense(v1, x, "code", 2)
    again = v1.sigmoid(dense(v1, code, "decode"), "again")
    train(v1, v1.reduce_mean(v1.abs(again - x)) + v1.reduce_mean(v1.square(code + 1)))
    assert guess(project, v1) == (["x"], ["again", "code/out"], ["goal"])


def test_a_generator_is_found_behind_its_discriminator(project, v1):
    fake = v1.tanh(dense(v1, feed(v1, "z"), "g"), "fake")
    scores = [v1.reduce_mean(dense(v1, one, "d", 1)) for one in (feed(v1, "real"), fake)]
    train(v1, scores[1] - scores[0])
    _, results, measures = guess(project, v1)
    assert "fake" in results
    assert measures == ["goal"]


def test_an_optimizer_that_assigns_and_labels_from_the_same_iterator(project, v1):
    pair = v1.data.Dataset.from_tensors(([[1.0] * 4], [[1.0] * 4]))
    x, labels = v1.data.make_initializable_iterator(pair).get_next()
    log_p = v1.nn.log_softmax(dense(v1, x, "head"))
    loss = v1.negative(v1.reduce_sum(log_p * labels), "goal")
    weights = v1.trainable_variables()
    for weight, gradient in zip(weights, v1.gradients(loss, weights), strict=True):
        weight.assign(weight - 0.1 * gradient)
    assert guess(project, v1) == (["IteratorGetNext"], ["head/out"], ["goal"])


def test_a_sampling_rnn_gives_back_the_state_that_it_is_fed(project, v1):
    x, kernel = feed(v1, "x"), v1.get_variable("k", [4, 4])

    def step(i, state, total):
        return i + 1, v1.tanh(state @ kernel + x), total + state

    _, state, y = v1.while_loop(lambda i, *_: i < 3, step, [0, feed(v1, "state"), x * 0])
    for number in range(9):
        y = dense(v1, y, f"d{number}")
    v1.nn.softmax(y, name="p")
    assert guess(project, v1)[1] == ["p", state.op.name]


@pytest.mark.parametrize("encoding", ["JPEG", "PNG"])
def test_a_stored_image_stands_for_an_input(project, v1, encoding):
    v1.cast(getattr(v1.io, f"decode_{encoding.lower()}")(b"sample", name="photo"), "float32", "y")
    assert rows(page_of(project, v1), ".tf-header .tf-terminal")[0] == (
        f"input photo/contents:0 string[] (as {encoding}; if not fed, the graph uses a stored value)"
    )


def test_counters_and_what_is_only_waited_for_are_no_parameters(project, v1):
    step, rate = v1.train.get_or_create_global_step(), v1.get_variable("rate", [])
    seen = v1.get_local_variable("seen", [4])
    with v1.control_dependencies([rate + 0]):
        y = dense(v1, feed(v1, "x"), "d")
    v1.add(y * v1.cast(step, "float32"), seen, "y")
    assert "size 20 parameters" in text_of(page_of(project, v1))


def test_a_conditional_generator_comes_first_without_its_label(project, v1):
    label = feed(v1, "label")
    fake = v1.tanh(dense(v1, v1.concat([feed(v1, "z"), label], 1), "g"), "fake")
    joined = [v1.concat([one, label], 1) for one in (feed(v1, "real"), fake)]
    real_score, fake_score = (v1.sigmoid(dense(v1, one, "d", 1)) for one in joined)
    train(v1, -v1.reduce_mean(v1.log(real_score) + v1.log(1 - fake_score)))
    assert guess(project, v1)[1] == ["fake", "Sigmoid_1", "Sigmoid"]


def test_a_last_normalisation_is_no_loss_and_a_serving_head_comes_first(project, v1):
    hidden = dense(v1, feed(v1, "x"), "a")
    mean, variance = v1.nn.moments(hidden, [1], keep_dims=True)
    hidden = v1.get_variable("gain", [4]) * ((hidden - mean) / (variance + 1e-6) ** 0.5)
    items = v1.get_variable("items", [9, 4])
    seen, offered = (v1.gather(items, v1.placeholder("int32", [None], n)) for n in "so")
    v1.matmul(hidden, offered, transpose_b=True, name="ranking")
    train(v1, -v1.reduce_sum(v1.log(v1.sigmoid(v1.reduce_sum(hidden * seen, 1)))))
    inputs, results, measures = guess(project, v1)
    assert ("o" in inputs, results[0], measures) == (True, "ranking", ["goal"])


def test_a_decoder_that_only_a_metric_reads_is_the_answer(project, v1):
    scores = v1.reshape(dense(v1, feed(v1, "x"), "a"), [-1, 1, 4], "frames")
    labels, lengths = v1.sparse_placeholder("int32"), v1.placeholder("int32", [1], "n")
    train(v1, v1.reduce_mean(v1.nn.ctc_loss(labels, scores, lengths)))
    (decoded,), _ = v1.nn.ctc_beam_search_decoder(scores, lengths)
    v1.reduce_mean(v1.edit_distance(v1.cast(decoded, "int32"), labels), name="rate")
    inputs, results, measures = guess(project, v1)
    assert (inputs, results[0], measures) == (["x", "n"], "CTCBeamSearchDecoder", ["goal", "rate"])


def test_shapes_and_the_steps_of_updates_are_no_results(project, v1):
    x = feed(v1, "x")
    hidden = dense(v1, x, "a")
    v1.tanh(hidden, "y")
    v1.add(v1.shape(hidden)[0], 1, "rows")
    v1.tanh(dense(v1, v1.random_normal([v1.shape(x)[0], 4]), "b"), "drawn")
    average = v1.get_variable("average", [4])
    v1.assign_sub(average, (average - v1.reduce_mean(hidden, 0)) * 0.1)
    assert sorted(guess(project, v1)[1]) == ["drawn", "y"]


def test_the_only_result_may_be_stored_too(project, v1):
    state = v1.get_variable("state", [1, 4])
    v1.assign(state, v1.tanh(feed(v1, "x") + state, "y"))
    assert guess(project, v1)[1] == ["y"]


def test_a_last_layer_in_a_scope_named_loss_gives_the_prediction(project, v1):
    hidden = dense(v1, feed(v1, "x"), "body")
    with v1.variable_scope("loss"):
        logits = v1.nn.bias_add(hidden @ v1.get_variable("w", [4, 2]), v1.get_variable("b", [2]))
        v1.nn.softmax(logits)
        loss = -v1.reduce_sum(feed(v1, "labels", 2) * v1.nn.log_softmax(logits))
    train(v1, loss)
    assert guess(project, v1)[1] == ["loss/Softmax"]


def test_a_loss_that_normalises_the_probabilities_again_is_not_the_model(project, v1):
    probabilities = v1.nn.softmax(dense(v1, feed(v1, "x"), "head"), name="probabilities")
    with v1.name_scope("Crossentropy"):
        shares = probabilities / v1.reduce_sum(probabilities, 1, keepdims=True)
        logarithms = v1.log(v1.clip_by_value(shares, 1e-9, 1.0))
    train(v1, -v1.reduce_sum(feed(v1, "y") * logarithms))
    assert guess(project, v1) == (["x"], ["probabilities"], ["goal"])
