import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import call_of, faults, operands, ops_of, outputs_of
from shape_trials import floats, sizes

from sphinxext.tfops.graph.shapes.facts import Fact


def real_transform(random, op):
    rank = int(op[-2]) if op.endswith("D") else 1
    dims = (*sizes(random, 0, 2), *[6] * rank)
    return call_of(op, dims, sizes(random, rank, rank), types={"Tcomplex": "complex64"})


def wav(random, op):
    encoded = np.array(tf.audio.encode_wav(floats(9, 2), 8000).numpy(), object)
    return call_of(
        op,
        encoded,
        desired_channels=random.choice([-1, 1, 2]),
        desired_samples=random.choice([-1, 4, 20]),
    )


def spectrogram(random, op):
    audio = random.randint(1, 40), random.randint(1, 2)
    return call_of(op, audio, window_size=random.randint(2, 17), stride=random.randint(1, 5))


ON_AXES = ("FFTND", "IFFTND", "RFFTND", "IRFFTND")
CALLS = {
    **dict.fromkeys(("RFFT", "RFFT2D", "RFFT3D", "IRFFT", "IRFFT2D", "IRFFT3D"), real_transform),
    "DecodeWav": wav,
    "AudioSpectrogram": spectrogram,
    "Mfcc": lambda random, op: call_of(
        op, (*sizes(random, 2, 2), 257), 16000, dct_coefficient_count=random.randint(1, 13)
    ),
}


@pytest.mark.parametrize("op", ON_AXES)
def test_a_transform_keeps_the_axes_that_it_leaves_alone(op):
    node = operands(op, (2, 3, 8, 8), (2,), Fact((2,), (-2, -1)))
    assert outputs_of(node)[0].shape.dims == (2, 3, -1, -1)


@pytest.mark.parametrize(
    ("samples", "stride"), [(100, 1), (400, 1), (1000, 1), (1200, 2), (1200, 4)]
)
def test_the_microfrontend_has_the_frames_of_a_real_run(samples, stride):
    from tensorflow.lite.experimental.microfrontend.python.ops import audio_microfrontend_op

    attrs = {"frame_stride": stride, "left_context": 2, "num_channels": 8}
    real = audio_microfrontend_op.audio_microfrontend(tf.ones(samples, tf.int16), **attrs)
    assert outputs_of(operands("AudioMicrofrontend", (samples,), **attrs))[0].dims == real.shape


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []


def test_every_rule_is_tried():
    assert ops_of("signal") == {*CALLS, *ON_AXES, "AudioMicrofrontend"}
