"""Fourier transforms and audio features."""

from sphinxext.tfops.graph.ops.helpers.axes import given_sizes
from sphinxext.tfops.graph.ops.helpers.patterns import matched, written
from sphinxext.tfops.graph.ops.helpers.windows import positions
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Fact, MisfitError, shaped
from sphinxext.tfops.graph.shapes.sizes import MAX_SIZE, Size, Unknown, ceil_div, unknowns


@shape_rule("RFFT", "RFFT2D", "RFFT3D", "IRFFT", "IRFFT2D", "IRFFT3D")
def real_transform(node: Operands) -> Fact:
    rank = int(node.op[-2]) if node.op.endswith("D") else 1
    dims = node.within(0, rank)
    lengths = given_sizes(node, 1, rank)
    if node.op.startswith("RFFT") and lengths[-1] != 0:
        lengths[-1] = lengths[-1] // 2 + 1
    return Fact(dims and (*dims[:-rank], *lengths))


@shape_rule("FFTND", "IFFTND", "RFFTND", "IRFFTND")
def transform_on_axes(node: Operands) -> Fact:
    """TensorFlow claims the input's shape, though the transformed axes may change their sizes."""
    dims, axes = node.within(0, 1), node.constants(2)
    if dims is None:
        return UNKNOWN
    first = min([len(dims) - len(axes), *(axis % len(dims) for axis in axes)]) if axes else 0
    kept = dims[: max(first, 0)]
    return Fact(kept + unknowns(len(dims) - len(kept)))


@shape_rule("DecodeWav")
def decode_wav(node: Operands) -> list[Fact]:
    node.scalars(0)
    wanted = node.integer("desired_samples"), node.integer("desired_channels")
    if min(wanted) < -1:
        raise MisfitError(f"it can't decode {min(wanted)} samples or channels")
    return [shaped(*[Unknown() if size == -1 else size for size in wanted]), SCALAR]


def _frames(samples: Size, window: int, stride: int) -> Size:
    return positions(samples, window, stride, 0, overhang=MAX_SIZE)


@shape_rule("AudioSpectrogram")
def spectrogram(node: Operands) -> Fact:
    (samples, channels), window = node.ranked(0, 2), node.integer("window_size")
    if window < 2:
        raise MisfitError(f"'window_size' must be 2 or more, not {window}")
    transformed = 1 << (window - 1).bit_length()
    return shaped(channels, _frames(samples, window, node.integer("stride")), transformed // 2 + 1)


@shape_rule("Mfcc")
def cepstrum(node: Operands) -> list[Fact]:
    count = node.integer("dct_coefficient_count")
    return written("[c,f,k]", matched(node, "[c,f,?] []", k=count if count >= 0 else Unknown()))


@shape_rule("AudioMicrofrontend")
def microfrontend(node: Operands) -> Fact:
    (samples,), rate = node.ranked(0, 1), node.integer("sample_rate")
    window, step = (node.integer(name) * rate // 1000 for name in ("window_size", "window_step"))
    stacked = 1 + node.integer("left_context") + node.integer("right_context")
    channels, stride = node.integer("num_channels"), node.integer("frame_stride")
    if min(window, step, stacked, channels, stride) < 1:
        raise UnsureError
    return shaped(ceil_div(_frames(samples, window, step), stride), stacked * channels)
