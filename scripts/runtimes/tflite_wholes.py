"""Small whole models, for the ops of which a one-op probe tells TensorFlow Lite nothing."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

_Build = Callable[[Any, Any], Any]
_RAW = tf.raw_ops


def _after(effect: Any, x: Any) -> Any:
    with tf.control_dependencies([effect]):
        return x + 1


def _index(x: Any) -> Any:
    return tf.cast(x, tf.int32)


def _pushed(x: Any) -> Any:
    typed = {"element_shape": [3], "element_dtype": tf.float32}
    empty = _RAW.EmptyTensorList(max_num_elements=-1, **typed)
    pushed = _RAW.TensorListPushBack(input_handle=empty, tensor=x)
    return _RAW.TensorListStack(input_handle=pushed, **typed)


def _resized(x: Any) -> Any:
    made = _RAW.TensorListFromTensor(tensor=x[:, None], element_shape=[1])
    resized = _RAW.TensorListResize(input_handle=made, size=_index(x)[0])
    return _RAW.TensorListLength(input_handle=resized)


def _segments(op: str) -> _Build:
    return lambda _, x: getattr(_RAW, op)(data=x, segment_ids=[0, 0, 1], num_segments=2)


def _normalized(op: str) -> _Build:
    given = {name: [1.0, 2, 3] for name in ("scale", "offset", "mean", "variance")}
    return lambda _, x: getattr(_RAW, op)(x=x[None, None, None], is_training=False, **given)[0]


def _scattered(op: str) -> _Build:
    return lambda m, x: _after(
        getattr(_RAW, op)(resource=m.v.handle, indices=[0], updates=x[:1]), x
    )


#: By the ops that each is there to try. Each takes a module with a variable `v`, a `table` and
#: a `generator`, and three floats.
FUNCTIONS: dict[str, _Build] = {
    "VarHandleOp ReadVariableOp AssignVariableOp": lambda m, x: m.v.assign(m.v * x),
    "AssignAddVariableOp AssignSubVariableOp": lambda m, x: m.v.assign_add(x) + m.v.assign_sub(x),
    "ResourceGather": lambda m, x: tf.gather(m.v, _index(x)),
    "VariableShape": lambda m, x: _index(x) + _RAW.VariableShape(input=m.v.handle),
    **{op: _scattered(op) for op in ("ResourceScatterUpdate", "ResourceScatterAdd")},
    "HashTableV2 LookupTableImportV2 LookupTableFindV2 LookupTableSizeV2": lambda m, x: (
        m.table.lookup(tf.cast(x, tf.int64)),
        m.table.size(),
    ),
    "StatelessIf": lambda _, x: tf.cond(x[0] > 0, lambda: x * x, lambda: -x),
    "If": lambda m, x: tf.cond(x[0] > 0, lambda: x * m.v, lambda: -x),
    "StatelessCase": lambda _, x: tf.switch_case(_index(x)[0], [lambda: x * x, lambda: -x]),
    "Case": lambda m, x: tf.switch_case(_index(x)[0], [lambda: x * m.v, lambda: -x]),
    "StatelessWhile": lambda _, x: tf.while_loop(lambda y: y[0] < 9, lambda y: [y * x], [x]),
    "While": lambda m, x: tf.while_loop(lambda y: y[0] < 9, lambda y: [y * m.v], [x]),
    "PartitionedCall StatefulPartitionedCall": lambda _, x: tf.function(tf.tanh)(x),
    "TensorListFromTensor TensorListReserve TensorListGetItem TensorListSetItem TensorListStack": (
        lambda _, x: tf.map_fn(tf.tanh, x)
    ),
    "EmptyTensorList TensorListPushBack": lambda _, x: _pushed(x),
    "TensorListResize TensorListLength": lambda _, x: _resized(x),
    "Assert NoOp": lambda _, x: _after(tf.group(_RAW.Assert(condition=x[0] > 0, data=[x])), x),
    "StopGradient": lambda _, x: tf.stop_gradient(x) + 1,
    "RngReadAndSkip": lambda m, x: x + m.generator.normal([3]),
    "ToBool": lambda _, x: _RAW.ToBool(input=x[0] > 0),
    "PrintV2": lambda _, x: _after(tf.print(x), x),
    "PyFunc": lambda _, x: tf.numpy_function(abs, [x], tf.float32),
    "PyFuncStateless": lambda _, x: tf.numpy_function(abs, [x], tf.float32, stateful=False),
    "EagerPyFunc": lambda _, x: tf.py_function(abs, [x], tf.float32),
    "AccumulateNV2": lambda _, x: _RAW.AccumulateNV2(inputs=[x, -x * x], shape=[3]),
    **{f"Segment{it}V2": _segments(f"Segment{it}V2") for it in ("Sum", "Prod", "Min", "Max")},
    "Placeholder Const": lambda _, x: x + 1,
    # Its example has fewer axes than an image.
    "SpaceToBatchND": lambda _, x: tf.space_to_batch(x[None, :, None, None], [3, 1], [[0, 0]] * 2),
    # Their examples have several diagonals, on which the converter fails or crashes.
    "MatrixDiagV3": lambda _, x: tf.linalg.diag(x),
    "MatrixSetDiagV3": lambda _, x: tf.linalg.set_diag(x[:, None] * x, -x),
    # Their probes fetch the statistics too, as only training does.
    **{op: _normalized(op) for op in ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")},
}
#: The same in TensorFlow 1's terms. They take no module.
GRAPHS: dict[str, _Build] = {
    "Switch Merge Enter Exit NextIteration LoopCond": FUNCTIONS["StatelessWhile"],
    "VariableV2": lambda _, x: x * tf.compat.v1.Variable([1.0, 2, 3], use_resource=False),
}


def save_function(build: _Build, path: str) -> None:
    module = tf.Module()
    module.v = tf.Variable([1.0, 2, 3])
    module.generator = tf.random.Generator.from_seed(1)
    entries = tf.lookup.KeyValueTensorInitializer(tf.constant([1], tf.int64), ["one"])
    module.table = tf.lookup.StaticHashTable(entries, "")
    traced = tf.function(lambda x: build(module, x), [tf.TensorSpec([3])], autograph=False)
    tf.saved_model.save(module, path, signatures=traced)


def save_graph(build: _Build, path: str) -> None:
    tf.compat.v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            x = tf.compat.v1.placeholder(tf.float32, [3])
            y = tf.identity(*tf.nest.flatten(build(None, x)))
            session.run(tf.compat.v1.global_variables_initializer())
            tf.compat.v1.saved_model.simple_save(session, path, {"x": x}, {"y": y})
    finally:
        tf.compat.v1.enable_control_flow_v2()
