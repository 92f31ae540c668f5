"""Models of sparse data, linear algebra, chance, training and unusual types."""

from typing import Any

import tensorflow as tf

from runtimes.function_models.saving import floats, spec, takes


@takes(floats(None, 6))
def sparse_product(m: Any, x: Any) -> Any:
    return tf.sparse.sparse_dense_matmul(tf.sparse.from_dense(x), m.weights(6, 2))


@takes(spec("int64", None, 3))
def sparse_embedding(m: Any, ids: Any) -> Any:
    return tf.nn.embedding_lookup_sparse(m.weights(9, 2), tf.sparse.from_dense(ids), None)


@takes(spec("int32", None, 5))
def ragged_mean(m: Any, ids: Any) -> Any:
    rows = tf.RaggedTensor.from_tensor(ids, padding=0)
    return tf.reduce_mean(tf.gather(m.weights(9, 2), rows), 1)


@takes(floats(None), spec("int64", None))
def ragged_padding(values: Any, rows: Any) -> Any:
    return tf.RaggedTensor.from_value_rowids(values, rows, validate=False).to_tensor()


@takes(floats(5, 4), spec("int32", 7), spec("int32", 7))
def message_passing(m: Any, nodes: Any, sources: Any, targets: Any) -> Any:
    return tf.math.unsorted_segment_sum(tf.gather(nodes, sources) @ m.weights(4, 4), targets, 5)


@takes(spec("int32", None))
def distinct(ids: Any) -> Any:
    return tf.unique(ids).y


@takes(floats(3, 3), floats(3, 1))
def gaussian_process(kernel: Any, y: Any) -> Any:
    factor = tf.linalg.cholesky(tf.matmul(kernel, kernel, transpose_b=True) + tf.eye(3))
    return tf.linalg.cholesky_solve(factor, y)


@takes(floats(6, 3))
def principal_components(x: Any) -> Any:
    return x @ tf.linalg.svd(x - tf.reduce_mean(x, 0))[2]


@takes(floats(2, 2), floats(2, 1))
def kalman_gain(covariance: Any, error: Any) -> Any:
    return covariance @ tf.linalg.inv(covariance + tf.eye(2)) @ error


@takes(floats(None, 3, 3))
def volume(x: Any) -> Any:
    return tf.linalg.det(x)


@takes(floats(None, 4))
def nearest(m: Any, query: Any) -> Any:
    return tf.argsort(tf.norm(query[:, None] - m.weights(9, 4), axis=-1))[:, :3]


@takes(floats(1, None, 4))
def causal_attention(x: Any) -> Any:
    length = tf.shape(x)[1]
    mask = tf.linalg.band_part(tf.ones((length, length)), -1, 0)
    return tf.nn.softmax(tf.matmul(x, x, transpose_b=True) - 1e9 * (1 - mask)) @ x


@takes(floats(1, 8, 8, 2))
def shifted_windows(x: Any) -> Any:
    windows = tf.reshape(tf.roll(x, (-2, -2), (1, 2)), (1, 2, 4, 2, 4, 2))
    return tf.transpose(windows, (0, 1, 3, 2, 4, 5))


@takes(floats(None, 9))
def sampled_token(logits: Any) -> Any:
    return tf.random.categorical(tf.math.top_k(logits, 4).values, 1)


@takes(floats(None, 4))
def reparameterized(mean: Any) -> Any:
    return mean + tf.random.normal(tf.shape(mean))


@takes(floats(2, 4))
def seeded_noise(m: Any, x: Any) -> Any:
    return x + m.kept("generator", lambda: tf.random.Generator.from_seed(1)).uniform((2, 4))


@takes(floats(None, 4))
def shuffled(x: Any) -> Any:
    return tf.random.shuffle(x)


@takes(floats(4))
def poisson_counts(rate: Any) -> Any:
    return tf.random.poisson((), tf.nn.softplus(rate))


@takes(floats(4))
def running_total(m: Any, x: Any) -> Any:
    return m.weights(4).assign_add(x) + 0


@takes(floats(2, 4), floats(2, 1))
def training_step(m: Any, x: Any, y: Any) -> Any:
    weights = m.weights(4, 1)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.nn.relu(x @ weights) - y))
    weights.assign_sub(0.1 * tape.gradient(loss, weights))
    return loss


@takes(floats(1, 8, 8, 1))
def saliency(m: Any, image: Any) -> Any:
    weights = m.weights(3, 3, 1, 2)
    with tf.GradientTape() as tape:
        tape.watch(image)
        score = tf.nn.max_pool2d(tf.nn.conv2d(image, weights, 1, "SAME"), 2, 2, "SAME")
    return tape.gradient(score, image)


@takes(floats(6, 4), floats(1, 4), spec("int32"))
def updated_rows(rows: Any, row: Any, place: Any) -> Any:
    return tf.tensor_scatter_nd_update(rows, [[place]], row)


@takes(floats(6, 1, 5))
def ctc_greedy(logits: Any) -> Any:
    return tf.sparse.to_dense(tf.nn.ctc_greedy_decoder(logits, [6])[0][0])


@takes(floats(6, 1, 5))
def ctc_beams(logits: Any) -> Any:
    return tf.sparse.to_dense(tf.nn.ctc_beam_search_decoder(logits, [6], 3)[0][0])


@takes(spec("int32", None))
def bit_fields(x: Any) -> Any:
    return tf.bitwise.bitwise_and(tf.bitwise.right_shift(x, 4), 15)


@takes(spec("float16", None, 4))
def half_precision(m: Any, x: Any) -> Any:
    return tf.nn.relu(x @ tf.cast(m.weights(4, 2), tf.float16))


@takes(spec("bfloat16", 2, 4))
def brain_floats(x: Any) -> Any:
    return tf.nn.softmax(x * x)


@takes(floats(None, 4))
def log_density(x: Any) -> Any:
    return tf.math.lgamma(x + 1) - tf.math.log1p(x) + tf.math.erf(x)


@takes(floats(None, 3))
def angles(x: Any) -> Any:
    return tf.atan2(x[:, 0], x[:, 1]), tf.cumsum(x, 1)


@takes(floats(None))
def histogram(x: Any) -> Any:
    return tf.histogram_fixed_width(x, (0.0, 1.0), 5)


@takes(floats(None, 4))
def fake_quantized(m: Any, x: Any) -> Any:
    return tf.quantization.fake_quant_with_min_max_vars(x @ m.weights(4, 2), -6.0, 6.0)


@takes(spec("int32", None))
def length_mask(lengths: Any) -> Any:
    return tf.sequence_mask(lengths, dtype=tf.float32)


@takes(floats(None, 4), spec("int32", None))
def stretched(frames: Any, durations: Any) -> Any:
    return tf.repeat(frames, durations, 0)


@takes(floats(None, 9), spec("int32"))
def best_few(scores: Any, count: Any) -> Any:
    return tf.math.top_k(scores, count).indices
