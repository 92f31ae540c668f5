"""Compiles and runs with ``jit_compile=True``, on the CPU."""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from runtimes.trials import Probe
from sphinxext.tfops.graph.compat.xla import has_xla_cpu_kernel, lacks_xla_kernel
from sphinxext.tfops.graph.ops.loaders import LOWERED_FOR_XLA
from sphinxext.tfops.graph.ops.traits import PLACEHOLDERS
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.runtimes import fed_case

_BATCH_SIZE, _OTHER_SIZE = 2, 32
_USUAL_SHAPES = ((), (1,), (1, 784), (1, 32, 32, 1), (1, 300, 300, 3))
#: Their examples fail for a string or a stride of their own, which says nothing of other uses.
_ODD_EXAMPLES = ("IdentityN", "TensorStridedSliceUpdate", "UniformQuantizedConvolution")
#: An op that has no kernel needs only one trial.
_refused: set[str] = set()


def version() -> str:
    return f"XLA in TensorFlow {tf.__version__}"


def error_in(function: Callable[..., Any], inputs: Sequence[Any]) -> str:
    """Why XLA can't run it, or nothing."""
    try:
        tf.function(function, jit_compile=True, autograph=False)(*inputs)
    except tf.errors.OpError as error:
        return re.sub(r"__inference\w+|\s+", " ", error.message)[:400]
    return ""


def try_probe(probe: Probe) -> str:
    if probe.op in _ODD_EXAMPLES:
        return "unknown"
    if probe.op in LOWERED_FOR_XLA:
        return _old_control_flow()
    # With nothing fed, the op would fold away before XLA saw it.
    if lacks_xla_kernel(probe.op) and (not probe.inputs or probe.op in _refused):
        return "refused"
    function = probe.function()
    varied = _varied_inputs(function, probe)

    def run(*inputs: Any) -> Any:
        named = zip(probe.inputs, inputs, strict=True)
        return function(*(_from_a_loop(it) if name in varied else it for name, it in named))

    if not error_in(run, [*probe.inputs.values()]):
        return "taken"
    _refused.add(probe.op)
    return "refused"


@functools.cache
def _old_control_flow() -> str:
    """The ops of a TensorFlow 1 loop or branch mean nothing alone."""

    def halve(x: Any) -> Any:
        return [tf.cond(x > 4, lambda: x / 4, lambda: x / 2)]

    traced = tf.function(lambda x: tf.while_loop(lambda it: it > 1, halve, [x]), autograph=False)
    lowered = convert_variables_to_constants_v2(traced.get_concrete_function(tf.TensorSpec(())))
    return "refused" if error_in(lowered, [tf.constant(9.0)]) else "taken"


def _varied_inputs(function: Any, probe: Probe) -> list[str]:
    """The tensors of the one input that this probe feeds, and the usual probe doesn't."""
    operation = next(it for it in function.outputs[0].op.inputs).op
    if operation.type != probe.op:
        return []
    names = (tensor.name for tensor in operation.inputs)
    for arg in operation.op_def.input_arg:
        count = operation.get_attr(arg.number_attr) if arg.number_attr else 1
        count = len(operation.get_attr(arg.type_list_attr)) if arg.type_list_attr else count
        own = [next(names) for _ in range(count)]
        if fed_case(arg.name) == probe.case:
            return own
    return []


def _from_a_loop(tensor: Any) -> Any:
    """The same value, hidden from XLA, which takes any argument for a constant where it must."""

    def step(count: Any, value: Any) -> Any:
        return count + 1, tf.reshape(value, tensor.shape)

    return tf.while_loop(lambda count, _: count < 1, step, (0, tensor))[1]


def more_ops() -> dict[str, str]:
    refused = dict.fromkeys(filter(lacks_xla_kernel, bundled.names()), "refused")
    taken = dict.fromkeys([*filter(has_xla_cpu_kernel, bundled.names()), *PLACEHOLDERS], "taken")
    return refused | taken | dict.fromkeys(LOWERED_FOR_XLA, _old_control_flow())


def try_model(job: Mapping[str, Any]) -> dict[str, str]:
    if "outputs" in job:
        graph_def = tf.compat.v1.GraphDef.FromString(Path(job["path"]).read_bytes())
        function = Probe("", graph_def, dict.fromkeys(job["inputs"]), job["outputs"], "").function()
        error = error_in(function, _fitting_samples(function))
    else:
        model = tf.saved_model.load(job["path"])
        signature = model.signatures["serving_default"]
        specs = signature.structured_input_signature[1]
        error = error_in(lambda given: signature(**given), [tf.nest.map_structure(_sample, specs)])
    return {"standing": "refused", "error": error} if error else {"standing": "taken"}


def _fitting_samples(function: Any) -> list[Any]:
    """Old graphs often don't state their inputs' ranks, so usual shapes are tried in turn."""
    choices = [
        [_sample(it)] if it.shape.rank is not None else [_filled(it, one) for one in _USUAL_SHAPES]
        for it in function.inputs
    ]
    for inputs in itertools.product(*choices):
        with contextlib.suppress(TypeError, ValueError, tf.errors.OpError):
            function(*inputs)
            return [*inputs]
    # Such as a sound file, which XLA refuses for its type.
    return [options[0] for options in choices]


def _sample(spec: Any) -> Any:
    sizes = enumerate(spec.shape.as_list() if spec.shape.rank is not None else ())
    return _filled(spec, [size or (_OTHER_SIZE if axis else _BATCH_SIZE) for axis, size in sizes])


def _filled(spec: Any, shape: Sequence[int]) -> Any:
    return tf.constant("a", shape=shape) if spec.dtype == tf.string else tf.ones(shape, spec.dtype)
