"""Sizes that the graph states, but the TensorFlow Lite converter can't work out for itself."""

from sphinxext.tfops.graph.compat.runtimes.work import Work
from sphinxext.tfops.graph.ops.runtimes import tflite
from sphinxext.tfops.graph.views.model import Edge

_MAX_STEPS_BACK = 20


def loses_channels(work: Work, edge: Edge) -> bool:
    """Padding by a computed amount leaves every size open, until something restates it."""
    channels = _sizes(edge)[-1:]
    for _ in range(_MAX_STEPS_BACK):
        entry = edge.source
        if entry.op in tflite.PADS and not all(map(work.is_constant, entry.inputs[1:2])):
            return True
        givers = [it for it in entry.inputs if _sizes(it)[-1:] == channels]
        if len(givers) != 1 or entry.op in tflite.RESTATE_SIZES:
            break
        [edge] = givers
    return False


def open_size_count(work: Work, edge: Edge) -> int:
    sizes = _sizes(edge)
    loses_frames = len(sizes) > 2 and sizes[-2] is not None and _is_framed(work, edge)
    return sizes.count(None) + loses_frames


def _is_framed(work: Work, edge: Edge) -> bool:
    """Whether its rows are the frames that `tf.signal.frame` cut from a tensor of open size."""
    rows = _sizes(edge)[:-1]
    for _ in range(_MAX_STEPS_BACK):
        entry = edge.source
        if entry.op == tflite.RESHAPE:
            parts = [part for shape in entry.inputs[1:] for part in shape.source.inputs]
            is_split = any(part.source.op == tflite.SHAPE_SPLIT for part in parts)
            return is_split and not work.is_constant(entry.inputs[1])
        givers = [it for it in entry.inputs if _sizes(it)[:-1] == rows]
        if not givers:
            break
        edge = givers[0]
    return False


def _sizes(edge: Edge) -> list[int | None]:
    return [size if isinstance(size, int) else None for size in edge.fact.dims or ()]
