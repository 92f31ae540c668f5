"""Makes calls for the shape trials from a short description of the inputs."""

import re
from random import Random
from unittest import mock

import numpy as np
import tensorflow as tf
from oracle import shape_trials
from oracle.shape_trials import Call, disagreement, disagreements

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled

TRIALS = 24
REMOVED = (
    "BatchNormWithGlobalNormalization",
    "BatchNormWithGlobalNormalizationGrad",
    "Conv3DBackpropFilter",
    "Conv3DBackpropInput",
    "RandomCrop",
    "TopK",
)
#: Python refuses to read a negative size that the shape function let pass.
NEGATIVE_SIZE = r"Dimension -\d+ must be >= 0$"
#: A rank that we don't know may be one that TensorFlow knows, so it is no ground to refuse.
REFUSED_FOR_UNKNOWN_RANK = r"^missed.*(dims=None.*: ours|must be rank -1)"


class _OldGraph(shape_trials._CapturingGraph):
    """Takes the version of an old file, and with it the ops that were since removed."""

    def __init__(self):
        super().__init__()
        old = tf.compat.v1.GraphDef(versions={"producer": 5}, node=[{"name": "old", "op": "NoOp"}])
        with self.as_default():
            tf.import_graph_def(old)


def faults(op, make, excused=None, *, spoils=True, count=TRIALS, seed=0):
    """The disagreements, but for those that match `excused`: there TensorFlow is in error."""
    graph = _OldGraph if op in REMOVED else shape_trials._CapturingGraph
    with mock.patch.object(shape_trials, "_CapturingGraph", graph):
        if spoils:
            found = list(disagreements(op, make, count, seed))
        else:
            randoms = [Random(f"{seed} {op} {number}") for number in range(count)]
            found = [disagreement(op, make(it, op), it, it.random() < 0.3, True) for it in randoms]
    # In a graph of that age, a scalar placeholder stands for any shape.
    old_scalar = r"^false alarm.*dims=\(\), value=None" if op in REMOVED else None
    excuses = "|".join(filter(None, (NEGATIVE_SIZE, excused, old_scalar)))
    return [it for it in found if it and not re.search(excuses, it, re.DOTALL)]


def call_of(op, *inputs, runs=True, types=None, **attrs):
    """A tuple is the shape of an input of ones, and a list or a number is its value."""
    arrays = {}
    for arg, given in zip(bundled.op(op).inputs, inputs, strict=False):
        if not isinstance(given, np.ndarray):
            given = np.ones(given) if isinstance(given, tuple) else np.array(given)
            default = "int32" if given.dtype.kind == "i" else "float32"
            dtype = arg.dtype or (types or {}).get(arg.type_attr, default)
            given = given.astype(tf.as_dtype(str(dtype)).as_numpy_dtype)
        arrays[arg.name] = given
    # A node takes its op's name by default, which can't start with an underscore.
    return Call(arrays, attrs | {"name": "n"}, runs and op not in REMOVED)


def shapes_like(random, pattern, **sizes):
    """A shape for each word: a letter is a random size, and a full stop a scalar."""
    return [
        tuple(
            int(axis) if axis.isdigit() else sizes.setdefault(axis, random.randint(2, 5))
            for axis in word.strip(".")
        )
        for word in pattern.split()
    ]


def like(pattern, *values, **options):
    """Makes calls whose inputs have the shapes of a pattern, and then these values."""
    return lambda random, op: call_of(op, *shapes_like(random, pattern), *values, **options)


def laid_out(layout, batch, space, channels):
    return (batch, channels, *space) if layout.startswith("NC") else (batch, *space, channels)


def operands(op, *inputs, **attrs):
    """A node with inputs of these shapes or facts."""
    facts = [given if isinstance(given, Fact) else Fact(given) for given in inputs]
    wired = Wired(Node("n", op, attrs=attrs), bundled.op(op))
    wired.output_slots = wired.slots(wired.op.outputs if wired.op else ())
    return Operands(wired, facts)


def outputs_of(node):
    result = shape_rule.by_op[node.op](node)
    return result if isinstance(result, list) else [result]


def cost_of(node):
    return cost_rule.by_op[node.op](node, outputs_of(node))


def ops_of(module):
    """The ops whose shape rules a module registers."""
    return {op for op, rule in shape_rule.by_op.items() if rule.__module__ == module.__name__}


def uniform_attrs(op, axis):
    """The types and ranges of a uniformly quantized product, whose scales lie along `axis`."""
    attrs = {"types": {"Tin": "qint8", "Trhs": "qint8"}, "rhs_quantization_axis": axis}
    for name in bundled.op(op).attrs:
        if name.endswith("_val"):
            attrs[name] = -128 if "min" in name else 127
    if op.endswith("Hybrid"):
        return attrs | {"Tout": tf.float32}
    return attrs | {"Tout": tf.qint32, "output_quantization_axis": 1 if axis >= 0 else -1}
