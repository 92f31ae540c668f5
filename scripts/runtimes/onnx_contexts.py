"""Small whole models, for the ops that tf2onnx freezes, inlines, drops or rewrites as a pattern."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import tensorflow as tf
from tensorflow.python.ops import control_flow_util

#: What the models below are meant to try.
OPS = frozenset(
    """
    VarHandleOp ReadVariableOp ResourceGather ResourceGatherNd VariableV2 Assert PrintV2
    PartitionedCall StatefulPartitionedCall If StatelessIf While StatelessWhile
    Switch Merge Enter Exit NextIteration LoopCond TensorArrayV3 TensorArrayReadV3
    TensorArrayWriteV3 TensorArrayScatterV3 TensorArrayGatherV3 TensorArraySizeV3
    PlaceholderWithDefault RFFT RFFT2D FFT ComplexAbs TensorListLength
    """.split()
)


def write_models(folder: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    """The job of each, and the GraphDef of what it runs."""
    weights = tf.Variable(tf.ones([3, 3]))

    def checked(x: Any) -> Any:
        tf.raw_ops.Assert(condition=x[0] > 0, data=[x])
        tf.print("checked")
        return x + x

    def looked_up(x: Any) -> Any:
        places = tf.cast(x, tf.int32)
        return weights.sparse_read(places) + weights.gather_nd(places[:, None])

    def weighed(x: Any) -> Any:
        return x * weights[0]

    def measured(x: Any) -> Any:
        items = tf.raw_ops.TensorListFromTensor(tensor=x[x > 0], element_shape=-1)
        return tf.raw_ops.TensorListLength(input_handle=items)

    functions = {
        "measured": measured,
        "real_spectrum": lambda x: tf.abs(tf.signal.rfft(x[None])),
        "plane_spectrum": lambda x: tf.abs(tf.signal.rfft2d(x * weights[None])),
        "spectrum": lambda x: tf.abs(tf.signal.fft(tf.cast(x[None], tf.complex64))),
        "checked": checked,
        "looked_up": looked_up,
        "called": lambda x: tf.function(weighed)(x) + tf.function(tf.tanh)(x),
        "steered": lambda x: _steered(x, tf.tanh),
        "steered_with_state": lambda x: _steered(x, weighed),
    }
    for name, function in functions.items():
        concrete = tf.function(function).get_concrete_function(tf.TensorSpec([3]))
        root = tf.Module()
        root.weights = weights
        tf.saved_model.save(root, folder / name, concrete)
        yield {"path": folder / name}, concrete.graph.as_graph_def()
    with (
        mock.patch.object(control_flow_util, "ENABLE_CONTROL_FLOW_V2", False),
        tf.Graph().as_default() as graph,
        tf.compat.v1.Session() as session,
    ):
        x = tf.compat.v1.placeholder(tf.float32, [None])
        x_or_less = x * tf.compat.v1.placeholder_with_default(0.5, [])
        scale = tf.compat.v1.Variable(2.0, use_resource=False)
        y = _scanned(tf.cond(x[0] > 0, lambda: x_or_less, lambda: -x) * scale)
        session.run(scale.initializer)
        tf.compat.v1.saved_model.simple_save(session, str(folder / "frames"), {"x": x}, {"y": y})
    yield {"path": folder / "frames"}, graph.as_graph_def()


def _steered(x: Any, step: Any) -> Any:
    chosen = tf.cond(x[0] > 0, lambda: step(x), lambda: -x)
    return tf.while_loop(lambda it: it[0] < 9, lambda it: [step(it)], [chosen])[0]


def _scanned(x: Any) -> Any:
    count = tf.shape(x)[0]
    rows = tf.TensorArray(x.dtype, count).unstack(x)
    _, results = tf.while_loop(
        lambda place, _: place < count,
        lambda place, so_far: (place + 1, so_far.write(place, tf.tanh(rows.read(place)))),
        (0, tf.TensorArray(x.dtype, count, dynamic_size=True)),
    )
    return results.stack()
