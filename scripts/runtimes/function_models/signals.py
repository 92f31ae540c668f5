"""Models of sounds and images."""

from typing import Any

import tensorflow as tf

from runtimes.function_models.saving import floats, spec, takes


@takes(floats(None, 512))
def spectrogram(audio: Any) -> Any:
    return tf.abs(tf.signal.stft(audio, 128, 64))


@takes(floats(1, 512))
def cepstrum(audio: Any) -> Any:
    bands = tf.signal.linear_to_mel_weight_matrix(8, 65, 8000)
    mel = tf.tensordot(tf.abs(tf.signal.stft(audio, 128, 64)), bands, 1)
    return tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(mel + 1e-6))


@takes(floats(1, 512))
def denoiser(m: Any, audio: Any) -> Any:
    mask = tf.cast(tf.sigmoid(m.weights(65)), tf.complex64)
    return tf.signal.inverse_stft(tf.signal.stft(audio, 128, 64) * mask, 128, 64)


@takes(floats(None, 8, 8))
def fourier_mixing(x: Any) -> Any:
    return tf.math.real(tf.signal.fft2d(tf.cast(x, tf.complex64)))


@takes(floats(20, 4), floats(20))
def suppression(boxes: Any, scores: Any) -> Any:
    return tf.gather(boxes, tf.image.non_max_suppression(boxes, scores, 5))


@takes(floats(1, 20, 1, 4), floats(1, 20, 3))
def combined_suppression(boxes: Any, scores: Any) -> Any:
    return tf.image.combined_non_max_suppression(boxes, scores, 5, 5)[:3]


@takes(floats(None, 4), floats(None))
def soft_suppression(boxes: Any, scores: Any) -> Any:
    return tf.image.non_max_suppression_with_scores(boxes, scores, 5, soft_nms_sigma=0.5)


@takes(floats(1, 16, 16, 3), floats(4, 4))
def region_crops(image: Any, boxes: Any) -> Any:
    return tf.image.crop_and_resize(image, boxes, tf.zeros(4, tf.int32), (4, 4))


@takes(floats(None, 4), floats(None))
def confident_boxes(boxes: Any, scores: Any) -> Any:
    return tf.clip_by_value(tf.boolean_mask(boxes, scores > 0.5), 0.0, 1.0)


@takes(floats(1, 8, 8, 3))
def heatmap_peaks(heat: Any) -> Any:
    peaks = tf.where(tf.equal(heat, tf.nn.max_pool2d(heat, 3, 1, "SAME")), heat, 0.0)
    scores, places = tf.math.top_k(tf.reshape(peaks, (1, -1)), 5)
    return scores, places // 3, places % 3


@takes(spec("string"))
def jpeg_classifier(m: Any, data: Any) -> Any:
    image = tf.image.resize(tf.io.decode_jpeg(data, 3), (8, 8))
    return tf.reshape(image, (1, -1)) @ m.weights(192, 2)


@takes(spec("string", None))
def png_batch(data: Any) -> Any:
    def decode(one: Any) -> Any:
        return tf.image.resize(tf.io.decode_png(one, 3), (8, 8))

    return tf.map_fn(decode, data, fn_output_signature=tf.float32)


@takes(floats(None, 8, 8, 3))
def colours(image: Any) -> Any:
    return tf.image.rgb_to_hsv(tf.image.adjust_contrast(image, 2.0))


@takes(floats(None, 8, 8, 3))
def patches(m: Any, image: Any) -> Any:
    cut = tf.image.extract_patches(image, (1, 4, 4, 1), (1, 4, 4, 1), (1, 1, 1, 1), "VALID")
    return tf.einsum("bhwc,cd->bhwd", cut, m.weights(48, 4))


@takes(floats(1, None, None, 3))
def super_resolution(m: Any, image: Any) -> Any:
    padded = tf.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    return tf.nn.depth_to_space(tf.nn.conv2d(padded, m.weights(3, 3, 3, 12), 1, "VALID"), 2)


@takes(floats(1, 8, 8, 1))
def edges(image: Any) -> Any:
    return tf.image.sobel_edges(tf.image.per_image_standardization(image))


@takes(floats(1, 8, 8, 1))
def morphology(image: Any) -> Any:
    ones = (1, 1, 1, 1)
    return tf.nn.dilation2d(image, tf.zeros((3, 3, 1)), ones, "SAME", "NHWC", ones)
