"""What the tests of the rules for arrays, arithmetic, reductions and matrices share."""

import re
from random import Random

import numpy as np
import tensorflow as tf
from oracle.shape_trials import Call, _each, _is_false, _ours, _run, disagreements, ints
from tensorflow.python.framework import op_def_library

from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, Fact, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.registry import bundled

#: Where a trial's verdict doesn't count against our rule.
EXCUSED = re.compile(
    # TensorFlow too refuses these sound calls, once a size is hidden.
    r"false alarm: (ParallelConcat|\w+ND).*TensorFlow's (All input shapes must be fully|block_shape must have)"
    # TensorFlow guesses what is hidden from these ops, and so gives wrong shapes.
    r"|(less known|missed): Matrix(Set)?DiagV[23].*(\?|dims=None|dims=\([12]?,?\), value=None).*: ours"
    # TensorFlow takes a hidden axis for the last one.
    r"|(less known|missed): SplitV.*value=None, held=\(\)\)\] \{"
)


def numbers(random, dims, dtype=np.int32, least=-4, most=9):
    values = [random.randint(least, most) for _ in range(int(np.prod(dims)))]
    return ints(values).reshape(dims).astype(dtype)


def axis_of(random, rank):
    return random.randrange(-rank, rank)


def changed(dims, axis, size):
    return [size if index == axis % len(dims) else old for index, old in enumerate(dims)]


def broadcastable(random, dims):
    return [random.choice([size, size, 1]) for size in dims[random.randint(0, len(dims)) :]]


def call(op, *inputs, runs=True, **attrs):
    """Takes the inputs in the op's order, and drops those that this version of it lacks."""
    names = [argument.name for argument in bundled.op(op).inputs]
    return Call(dict(zip(names, inputs, strict=False)), attrs, runs)


class Makers(dict):
    """Called with the names of ops, it is a decorator that makes a function their call maker."""

    def __call__(self, ops):
        return lambda make: self.update(dict.fromkeys(ops.split(), make))


def ops_with_rules_in(prefix):
    rules = shape_rule.by_op.items()
    return {op for op, rule in rules if rule.__module__.rpartition(".")[2].startswith(prefix)}


def faults(op, make, count, seed=0):
    return [found for found in disagreements(op, make, count, seed) if not EXCUSED.match(found)]


def applied(operation, facts):
    """What our rule makes of a node of a TensorFlow graph: its outputs, or a MisfitError."""
    return _ours(operation.type, operation.node_def.attr, facts)


def partly_known(random, array, symbols):
    """Equal sizes often become the same unknown, as they do when a graph reads a shape."""

    def hidden(size):
        return random.choice([symbols.setdefault(size, Unknown()), Unknown()])

    def element(number):
        if random.random() < 0.7:
            return number
        is_size = type(number) is int and 0 <= number < 100
        return hidden(number) if is_size and random.random() < 0.7 else None

    if array.dtype.kind in "ifb" and array.size <= MAX_ELEMENTS and random.random() < 0.8:
        return Fact(array.shape, tuple(map(element, array.ravel().tolist())))
    return Fact(tuple(random.choice([size, hidden(size)]) for size in array.shape))


def false_claims(op, make, count, seed=0):
    """Holds a rule against real runs, with single elements of its inputs hidden."""
    found = []
    for number in range(count):
        random = Random(f"{seed} {op} {number}")
        if not (sound := make(random, op)).runs:
            continue
        attrs = bundled.op(op).attrs
        inferred = {it.type_attr for it in bundled.op(op).inputs}
        unset = {name: None for name in attrs.keys() - inferred if attrs[name].default is not None}
        with tf.Graph().as_default():
            inputs = _each(sound.inputs, tf.constant)
            *_, operation, _ = op_def_library._apply_op_helper(op, **inputs, **unset | sound.attrs)
        arrays = [np.asarray(tf.get_static_value(it)) for it in operation.inputs]
        real = arrays + _run(op, operation.node_def.attr, arrays, len(operation.outputs))
        for _ in range(4):
            symbols, seen = {}, {}
            facts = [partly_known(random, array, symbols) for array in arrays]
            ours = applied(operation, facts)
            if isinstance(ours, MisfitError):
                is_false = "'block_shape' must be known" not in str(ours)
            else:
                is_false = any(
                    _is_false(*pair, seen) for pair in zip(facts + ours, real, strict=True)
                )
            if is_false:
                found.append(f"{op}{facts} {sound.attrs}: {ours!r}, real {real[len(arrays) :]}")
    return found
