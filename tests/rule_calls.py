"""Makes calls and nodes for the tests of ops' rules, and holds the rules against TensorFlow."""

import re
from random import Random

import numpy as np
import tensorflow as tf
from shape_trials import Call, disagreement, disagreements, ints

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.attrs import attrs_from_proto
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry import bundled

TRIALS = 24
#: A rank that we don't know may be one that TensorFlow knows, so it is no ground to refuse.
REFUSED_FOR_UNKNOWN_RANK = r"^missed.*(dims=None.*: ours|must be rank -1)"


def numbers(random, dims, dtype=np.int32, least=-4, most=9):
    values = [random.randint(least, most) for _ in range(int(np.prod(dims)))]
    return ints(values).reshape(dims).astype(dtype)


def axis_of(random, rank):
    return random.randrange(-rank, rank)


def changed(dims, axis, size):
    return [size if index == axis % len(dims) else old for index, old in enumerate(dims)]


def broadcastable(random, dims):
    return [random.choice([size, size, 1]) for size in dims[random.randint(0, len(dims)) :]]


def call_of(op, *inputs, runs=True, types=None, **attrs):
    """Takes the inputs in the op's order, and drops those that this version of it lacks.

    A tuple is the shape of an input of ones, and a list or a number is its value.
    """
    arrays = {}
    for arg, given in zip(bundled.op(op).inputs, inputs, strict=False):
        if not arg.is_list and not isinstance(given, np.ndarray | np.generic):
            given = np.ones(given) if isinstance(given, tuple) else np.array(given)
            default = "int32" if given.dtype.kind == "i" else "float32"
            dtype = arg.dtype or (types or {}).get(arg.type_attr, default)
            given = given.astype(tf.as_dtype(str(dtype)).as_numpy_dtype)
        arrays[arg.name] = given
    return Call(arrays, attrs, runs)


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


def operands_of(operation, inputs):
    """The same for a node of a TensorFlow graph."""
    node_def = new_message("NodeDef").FromString(operation.node_def.SerializeToString())
    return operands(operation.type, *inputs, **attrs_from_proto(node_def.attr))


def outputs_of(node):
    result = shape_rule.by_op[node.op](node)
    return result if isinstance(result, list) else [result]


def cost_of(node):
    return cost_rule.by_op[node.op](node, outputs_of(node))


class Makers(dict):
    """Called with the names of ops, it is a decorator that makes a function their call maker."""

    def __call__(self, ops):
        return lambda make: self.update(dict.fromkeys(ops.split(), make))


def ops_of(prefix):
    """The ops whose shape rules are in the files of `rules` with names that start so."""
    rules = shape_rule.by_op.items()
    return {op for op, rule in rules if rule.__module__.rpartition(".")[2].startswith(prefix)}


def uniform_attrs(op, axis):
    """The types and ranges of a uniformly quantized product, whose scales lie along `axis`."""
    attrs = {"types": {"Tin": "qint8", "Trhs": "qint8"}, "rhs_quantization_axis": axis}
    for name in bundled.op(op).attrs:
        if name.endswith("_val"):
            attrs[name] = -128 if "min" in name else 127
    if op.endswith("Hybrid"):
        return attrs | {"Tout": tf.float32}
    return attrs | {"Tout": tf.qint32, "output_quantization_axis": 1 if axis >= 0 else -1}


def faults(op, make, excused=None, *, spoils=True):
    """The disagreements, but for those that match `excused`: there TensorFlow is in error."""
    if spoils:
        found = list(disagreements(op, make, TRIALS))
    else:
        randoms = [Random(f"0 {op} {number}") for number in range(TRIALS)]
        found = [disagreement(op, make(it, op), it, it.random() < 0.3, True) for it in randoms]
    return [it for it in found if it and not (excused and re.search(excused, it, re.DOTALL))]
