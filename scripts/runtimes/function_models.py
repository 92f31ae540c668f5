"""Small modules of plain TensorFlow code, saved as their authors would save them."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf

WRITERS: dict[str, Callable[[Path], None]] = {}
_Function = Callable[..., Any]


class _Module(tf.Module):  # type: ignore[misc]
    def kept(self, name: str, make: Callable[[], Any]) -> Any:
        if not hasattr(self, name):
            with tf.init_scope():
                setattr(self, name, make())
        return getattr(self, name)

    def weights(self, *shape: int) -> Any:
        return self.kept(f"weights_{shape}", lambda: tf.Variable(tf.random.normal(shape, seed=1)))


def _of(dtype: str, *shape: int | None) -> Any:
    return tf.TensorSpec(shape, dtype)


def _floats(*shape: int | None) -> Any:
    return _of("float32", *shape)


def _takes(*specs: Any) -> Callable[[_Function], None]:
    """A function with one more parameter than it has inputs gets its module first."""

    def register(function: _Function) -> None:
        def write(path: Path) -> None:
            module = _Module()
            first = [module] if len(inspect.signature(function).parameters) > len(specs) else []
            named = [tf.TensorSpec(it.shape, it.dtype, f"x{n}") for n, it in enumerate(specs)]
            module.serve = tf.function(lambda *inputs: function(*first, *inputs))
            signature = module.serve.get_concrete_function(*named)
            tf.saved_model.save(module, str(path), signatures=signature)

        WRITERS[function.__name__] = write

    return register


@_takes(_floats(None, 512))
def spectrogram(audio: Any) -> Any:
    return tf.abs(tf.signal.stft(audio, 128, 64))


@_takes(_floats(1, 512))
def cepstrum(audio: Any) -> Any:
    bands = tf.signal.linear_to_mel_weight_matrix(8, 65, 8000)
    mel = tf.tensordot(tf.abs(tf.signal.stft(audio, 128, 64)), bands, 1)
    return tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(mel + 1e-6))


@_takes(_floats(1, 512))
def denoiser(m: Any, audio: Any) -> Any:
    mask = tf.cast(tf.sigmoid(m.weights(65)), tf.complex64)
    return tf.signal.inverse_stft(tf.signal.stft(audio, 128, 64) * mask, 128, 64)


@_takes(_floats(None, 8, 8))
def fourier_mixing(x: Any) -> Any:
    return tf.math.real(tf.signal.fft2d(tf.cast(x, tf.complex64)))


@_takes(_floats(20, 4), _floats(20))
def suppression(boxes: Any, scores: Any) -> Any:
    return tf.gather(boxes, tf.image.non_max_suppression(boxes, scores, 5))


@_takes(_floats(1, 20, 1, 4), _floats(1, 20, 3))
def combined_suppression(boxes: Any, scores: Any) -> Any:
    return tf.image.combined_non_max_suppression(boxes, scores, 5, 5)[:3]


@_takes(_floats(None, 4), _floats(None))
def soft_suppression(boxes: Any, scores: Any) -> Any:
    return tf.image.non_max_suppression_with_scores(boxes, scores, 5, soft_nms_sigma=0.5)


@_takes(_floats(1, 16, 16, 3), _floats(4, 4))
def region_crops(image: Any, boxes: Any) -> Any:
    return tf.image.crop_and_resize(image, boxes, tf.zeros(4, tf.int32), (4, 4))


@_takes(_floats(None, 4), _floats(None))
def confident_boxes(boxes: Any, scores: Any) -> Any:
    return tf.clip_by_value(tf.boolean_mask(boxes, scores > 0.5), 0.0, 1.0)


@_takes(_floats(1, 8, 8, 3))
def heatmap_peaks(heat: Any) -> Any:
    peaks = tf.where(tf.equal(heat, tf.nn.max_pool2d(heat, 3, 1, "SAME")), heat, 0.0)
    scores, places = tf.math.top_k(tf.reshape(peaks, (1, -1)), 5)
    return scores, places // 3, places % 3


@_takes(_of("string"))
def jpeg_classifier(m: Any, data: Any) -> Any:
    image = tf.image.resize(tf.io.decode_jpeg(data, 3), (8, 8))
    return tf.reshape(image, (1, -1)) @ m.weights(192, 2)


@_takes(_of("string", None))
def png_batch(data: Any) -> Any:
    def decode(one: Any) -> Any:
        return tf.image.resize(tf.io.decode_png(one, 3), (8, 8))

    return tf.map_fn(decode, data, fn_output_signature=tf.float32)


@_takes(_floats(None, 8, 8, 3))
def colours(image: Any) -> Any:
    return tf.image.rgb_to_hsv(tf.image.adjust_contrast(image, 2.0))


@_takes(_floats(None, 8, 8, 3))
def patches(m: Any, image: Any) -> Any:
    cut = tf.image.extract_patches(image, (1, 4, 4, 1), (1, 4, 4, 1), (1, 1, 1, 1), "VALID")
    return tf.einsum("bhwc,cd->bhwd", cut, m.weights(48, 4))


@_takes(_floats(1, None, None, 3))
def super_resolution(m: Any, image: Any) -> Any:
    padded = tf.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    return tf.nn.depth_to_space(tf.nn.conv2d(padded, m.weights(3, 3, 3, 12), 1, "VALID"), 2)


@_takes(_floats(1, 8, 8, 1))
def edges(image: Any) -> Any:
    return tf.image.sobel_edges(tf.image.per_image_standardization(image))


@_takes(_floats(1, 8, 8, 1))
def morphology(image: Any) -> Any:
    ones = (1, 1, 1, 1)
    return tf.nn.dilation2d(image, tf.zeros((3, 3, 1)), ones, "SAME", "NHWC", ones)


@_takes(_of("string", None))
def parsed_examples(m: Any, records: Any) -> Any:
    features = {"x": tf.io.FixedLenFeature([4], tf.float32)}
    return tf.io.parse_example(records, features)["x"] @ m.weights(4, 1)


@_takes(_of("string", None))
def csv_rows(lines: Any) -> Any:
    return tf.stack(tf.io.decode_csv(lines, [0.0, 0.0]), 1)


@_takes(_floats(None, 3))
def labelled(scores: Any) -> Any:
    return tf.gather(tf.constant(["cat", "dog", "bird"]), tf.argmax(scores, 1))


@_takes(_of("string", None))
def joined_words(words: Any) -> Any:
    return tf.strings.join([tf.strings.upper(words), "!"])


@_takes(_of("int64", None))
def remapped_ids(m: Any, ids: Any) -> Any:
    def table() -> Any:
        keys = tf.constant([1, 5], tf.int64)
        return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, ["a", "b"]), "")

    return m.kept("table", table).lookup(ids)


@_takes(_of("int64", None))
def cache(m: Any, ids: Any) -> Any:
    table = m.kept("table", lambda: tf.lookup.experimental.MutableHashTable("int64", "float32", 0))
    table.insert(ids, tf.cast(ids, tf.float32))
    return table.lookup(ids + 1)


@_takes(_floats(4))
def newton(x: Any) -> Any:
    root = x + 1
    while tf.reduce_max(tf.abs(root * root - x)) > 0.01:
        root = (root + x / root) / 2
    return root


@_takes(_floats(None, 4))
def branches(m: Any, x: Any) -> Any:
    return tf.cond(tf.reduce_sum(x) > 0, lambda: x @ m.weights(4, 4), lambda: -x)


@_takes(_floats(2, 4), _of("int32"))
def experts(x: Any, choice: Any) -> Any:
    return tf.switch_case(choice, [lambda: tf.sin(x), lambda: tf.cos(x), lambda: x * x])


@_takes(_floats(None, 4))
def mapped_rows(x: Any) -> Any:
    return tf.map_fn(lambda row: row / tf.reduce_max(row), x)


@_takes(_floats(6, 4))
def moving_average(x: Any) -> Any:
    return tf.scan(lambda mean, row: 0.9 * mean + 0.1 * row, x)


@_takes(_floats(1, 4))
def greedy_decoder(m: Any, state: Any) -> Any:
    tokens = tf.TensorArray(tf.int64, size=0, dynamic_size=True)
    weights = m.weights(4, 4)
    for step in tf.range(8):
        state = tf.tanh(state @ weights)
        tokens = tokens.write(step, tf.argmax(state, 1))
        if tf.reduce_max(state) > 0.99:
            break
    return tokens.stack()


@_takes(_floats(1, 4))
def fixed_decoder(m: Any, state: Any) -> Any:
    states = tf.TensorArray(tf.float32, size=5, element_shape=(1, 4))
    weights = m.weights(4, 4)
    for step in tf.range(5):
        state = tf.tanh(state @ weights)
        states = states.write(step, state)
    return states.stack()


@_takes(_floats(1, 4))
def growing_sequence(x: Any) -> Any:
    return tf.while_loop(
        lambda step, _: step < 4,
        lambda step, rows: (step + 1, tf.concat([rows, rows[-1:] * 2], 0)),
        (0, x),
        shape_invariants=(tf.TensorShape(()), tf.TensorShape((None, 4))),
    )[1]


@_takes(_floats(None, 4))
def asserted(x: Any) -> Any:
    tf.debugging.assert_non_negative(x, "a negative input")
    return tf.sqrt(x)


@_takes(_floats(None, 4))
def checked(x: Any) -> Any:
    return tf.debugging.check_numerics(tf.exp(x), "overflow")


@_takes(_floats(None, 4))
def printing(x: Any) -> Any:
    tf.print("mean", tf.reduce_mean(x))
    return x + 1


@_takes(_floats(None, 6))
def sparse_product(m: Any, x: Any) -> Any:
    return tf.sparse.sparse_dense_matmul(tf.sparse.from_dense(x), m.weights(6, 2))


@_takes(_of("int64", None, 3))
def sparse_embedding(m: Any, ids: Any) -> Any:
    return tf.nn.embedding_lookup_sparse(m.weights(9, 2), tf.sparse.from_dense(ids), None)


@_takes(_of("int32", None, 5))
def ragged_mean(m: Any, ids: Any) -> Any:
    rows = tf.RaggedTensor.from_tensor(ids, padding=0)
    return tf.reduce_mean(tf.gather(m.weights(9, 2), rows), 1)


@_takes(_floats(None), _of("int64", None))
def ragged_padding(values: Any, rows: Any) -> Any:
    return tf.RaggedTensor.from_value_rowids(values, rows, validate=False).to_tensor()


@_takes(_floats(5, 4), _of("int32", 7), _of("int32", 7))
def message_passing(m: Any, nodes: Any, sources: Any, targets: Any) -> Any:
    return tf.math.unsorted_segment_sum(tf.gather(nodes, sources) @ m.weights(4, 4), targets, 5)


@_takes(_of("int32", None))
def distinct(ids: Any) -> Any:
    return tf.unique(ids).y


@_takes(_floats(3, 3), _floats(3, 1))
def gaussian_process(kernel: Any, y: Any) -> Any:
    factor = tf.linalg.cholesky(tf.matmul(kernel, kernel, transpose_b=True) + tf.eye(3))
    return tf.linalg.cholesky_solve(factor, y)


@_takes(_floats(6, 3))
def principal_components(x: Any) -> Any:
    return x @ tf.linalg.svd(x - tf.reduce_mean(x, 0))[2]


@_takes(_floats(2, 2), _floats(2, 1))
def kalman_gain(covariance: Any, error: Any) -> Any:
    return covariance @ tf.linalg.inv(covariance + tf.eye(2)) @ error


@_takes(_floats(None, 3, 3))
def volume(x: Any) -> Any:
    return tf.linalg.det(x)


@_takes(_floats(None, 4))
def nearest(m: Any, query: Any) -> Any:
    return tf.argsort(tf.norm(query[:, None] - m.weights(9, 4), axis=-1))[:, :3]


@_takes(_floats(1, None, 4))
def causal_attention(x: Any) -> Any:
    length = tf.shape(x)[1]
    mask = tf.linalg.band_part(tf.ones((length, length)), -1, 0)
    return tf.nn.softmax(tf.matmul(x, x, transpose_b=True) - 1e9 * (1 - mask)) @ x


@_takes(_floats(1, 8, 8, 2))
def shifted_windows(x: Any) -> Any:
    windows = tf.reshape(tf.roll(x, (-2, -2), (1, 2)), (1, 2, 4, 2, 4, 2))
    return tf.transpose(windows, (0, 1, 3, 2, 4, 5))


@_takes(_floats(None, 9))
def sampled_token(logits: Any) -> Any:
    return tf.random.categorical(tf.math.top_k(logits, 4).values, 1)


@_takes(_floats(None, 4))
def reparameterized(mean: Any) -> Any:
    return mean + tf.random.normal(tf.shape(mean))


@_takes(_floats(2, 4))
def seeded_noise(m: Any, x: Any) -> Any:
    return x + m.kept("generator", lambda: tf.random.Generator.from_seed(1)).uniform((2, 4))


@_takes(_floats(None, 4))
def shuffled(x: Any) -> Any:
    return tf.random.shuffle(x)


@_takes(_floats(4))
def poisson_counts(rate: Any) -> Any:
    return tf.random.poisson((), tf.nn.softplus(rate))


@_takes(_floats(4))
def running_total(m: Any, x: Any) -> Any:
    return m.weights(4).assign_add(x) + 0


@_takes(_floats(2, 4), _floats(2, 1))
def training_step(m: Any, x: Any, y: Any) -> Any:
    weights = m.weights(4, 1)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.nn.relu(x @ weights) - y))
    weights.assign_sub(0.1 * tape.gradient(loss, weights))
    return loss


@_takes(_floats(1, 8, 8, 1))
def saliency(m: Any, image: Any) -> Any:
    weights = m.weights(3, 3, 1, 2)
    with tf.GradientTape() as tape:
        tape.watch(image)
        score = tf.nn.max_pool2d(tf.nn.conv2d(image, weights, 1, "SAME"), 2, 2, "SAME")
    return tape.gradient(score, image)


@_takes(_floats(6, 4), _floats(1, 4), _of("int32"))
def updated_rows(rows: Any, row: Any, place: Any) -> Any:
    return tf.tensor_scatter_nd_update(rows, [[place]], row)


@_takes(_floats(6, 1, 5))
def ctc_greedy(logits: Any) -> Any:
    return tf.sparse.to_dense(tf.nn.ctc_greedy_decoder(logits, [6])[0][0])


@_takes(_floats(6, 1, 5))
def ctc_beams(logits: Any) -> Any:
    return tf.sparse.to_dense(tf.nn.ctc_beam_search_decoder(logits, [6], 3)[0][0])


@_takes(_of("int32", None))
def bit_fields(x: Any) -> Any:
    return tf.bitwise.bitwise_and(tf.bitwise.right_shift(x, 4), 15)


@_takes(_of("float16", None, 4))
def half_precision(m: Any, x: Any) -> Any:
    return tf.nn.relu(x @ tf.cast(m.weights(4, 2), tf.float16))


@_takes(_of("bfloat16", 2, 4))
def brain_floats(x: Any) -> Any:
    return tf.nn.softmax(x * x)


@_takes(_floats(None, 4))
def log_density(x: Any) -> Any:
    return tf.math.lgamma(x + 1) - tf.math.log1p(x) + tf.math.erf(x)


@_takes(_floats(None, 3))
def angles(x: Any) -> Any:
    return tf.atan2(x[:, 0], x[:, 1]), tf.cumsum(x, 1)


@_takes(_floats(None))
def histogram(x: Any) -> Any:
    return tf.histogram_fixed_width(x, (0.0, 1.0), 5)


@_takes(_floats(None, 4))
def fake_quantized(m: Any, x: Any) -> Any:
    return tf.quantization.fake_quant_with_min_max_vars(x @ m.weights(4, 2), -6.0, 6.0)


@_takes(_of("int32", None))
def length_mask(lengths: Any) -> Any:
    return tf.sequence_mask(lengths, dtype=tf.float32)


@_takes(_floats(None, 4), _of("int32", None))
def stretched(frames: Any, durations: Any) -> Any:
    return tf.repeat(frames, durations, 0)


@_takes(_floats(None, 9), _of("int32"))
def best_few(scores: Any, count: Any) -> Any:
    return tf.math.top_k(scores, count).indices
