"""Holds one op's shape rule against TensorFlow's shape function, and against a real run.

A trial starts from a sound call with concrete inputs. It hides some sizes, ranks and values, and
sometimes spoils a shape, a value or an attribute first.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np
import tensorflow as tf
from oracle.old_graphs import make_old_enough
from oracle.real_runs import is_true_of
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_library

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, UNKNOWN, Fact, MisfitError
from sphinxext.tfops.graph.shapes.nodes import rule_of
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.attrs import attrs_from_proto
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.signature import governing_attrs


@dataclass(frozen=True)
class Call:
    """The arguments of ``tf.raw_ops``, under the registry's names."""

    #: An array, or a list of arrays for a list argument.
    inputs: dict[str, Any]
    attrs: dict[str, Any] = field(default_factory=dict)
    #: False for an op that has no CPU kernel, or that needs a handle or a file.
    runs: bool = True


#: Makes a random, sound call of the op that it is given.
MakeCall = Callable[[Random, str], Call]


def floats(*dims: int) -> Any:
    return np.ones(dims, np.float32)


def ints(values: Any, dtype: Any = np.int32) -> Any:
    return np.array(values, dtype)


def sizes(random: Random, least: int = 0, most: int = 4) -> list[int]:
    """A random shape of a rank between these."""
    return [random.randint(1, 5) for _ in range(random.randint(least, most))]


def _each(inputs: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    return {
        name: [*map(change, given)] if isinstance(given, list) else change(given)
        for name, given in inputs.items()
    }


def _spoiled(random: Random, call: Call) -> Call:
    numeric = [
        name
        for name, value in call.attrs.items()
        if type(value) is int or (isinstance(value, list) and {*map(type, value)} == {int})
    ]
    if numeric and (random.random() < 0.25 or not call.inputs):
        name = random.choice(numeric)
        value = _spoiled_values(random, ints(call.attrs[name], np.int64)).tolist()
        return replace(call, attrs={**call.attrs, name: value}, runs=False)
    arrays: list[Any] = []
    _each(call.inputs, arrays.append)
    victim: Any = random.choice(arrays) if arrays else None

    def spoil(array: Any) -> Any:
        if id(array) != id(victim):
            return array
        if array.dtype.kind == "i" and array.size and random.random() < 0.5:
            return _spoiled_values(random, array)
        dims = list(array.shape)
        choice = random.randrange(3) if dims else 0
        if choice == 0:
            dims.insert(random.randint(0, len(dims)), random.randint(1, 2))
        elif choice == 1:
            del dims[random.randrange(len(dims))]
        else:
            dims[random.randrange(len(dims))] += 1
        return np.resize(array, dims)

    return replace(call, inputs=_each(call.inputs, spoil), runs=False)


def _spoiled_values(random: Random, array: Any) -> Any:
    copy = array.copy()
    copy.flat[random.randrange(copy.size)] = random.choice([-7, -2, -1, 0, 1, 2, 3, 9])
    return copy


def _blurred(random: Random, array: Any, is_exact: bool, source: str) -> tuple[Any, Fact]:
    """A constant or a placeholder that the array could be fed to, and what we know of it."""
    is_followed = array.dtype.kind in "iufb" and array.size <= MAX_ELEMENTS
    if is_followed and (is_exact or random.random() < (0.7 if array.dtype.kind == "i" else 0.3)):
        return tf.constant(array), Fact(array.shape, tuple(array.ravel().tolist()))
    dims = [size if is_exact or random.random() < 0.75 else None for size in array.shape]
    dtype = tf.convert_to_tensor(array).dtype
    placeholder = getattr(tf.raw_ops, source)
    if not is_exact and random.random() < 0.12:
        return placeholder(dtype=dtype, shape=None), UNKNOWN
    fact = Fact(tuple(Unknown() if size is None else size for size in dims))
    return placeholder(dtype=dtype, shape=dims), fact


class _CapturingGraph(tf.Graph):
    """Keeps a node's attributes and inputs, even where its shape function refuses them."""

    last: tuple[str, Sequence[Any], Any] | None = None

    def _create_op_internal(self, op_type: str, inputs: Any, *rest: Any, **named: Any) -> Any:
        self.last = op_type, inputs, named.get("attrs")
        return super()._create_op_internal(op_type, inputs, *rest, **named)


def _ours(op: str, attrs: Any, inputs: Sequence[Fact]) -> list[Fact] | MisfitError:
    node_def = new_message("NodeDef")
    for name, value in attrs.items():
        node_def.attr[name].ParseFromString(value.SerializeToString())
    definition = bundled.op(op)
    rule = rule_of(op)
    assert definition and rule, f"{op} has no rule"
    wired = Wired(Node("n", op, attrs=attrs_from_proto(node_def.attr)), definition)
    wired.output_slots = wired.slots(definition.outputs)
    try:
        result = rule(Operands(wired, inputs))
    except MisfitError as misfit:
        return misfit
    except UnsureError:
        return [UNKNOWN] * wired.output_count
    return result if isinstance(result, list) else [result]


def _run(op: str, attrs: Any, arrays: Sequence[Any], output_count: int) -> list[Any]:
    flat = []
    for name, value in attrs.items():
        flat += [name, _plain(value)]
    tensors = [*map(tf.convert_to_tensor, arrays)]
    return list(execute.execute(op.encode(), output_count, tensors, tuple(flat), context.context()))


def _plain(value: Any) -> Any:
    """An AttrValue as eager execution takes it."""

    def item(kind: str, one: Any) -> Any:
        if kind == "shape":
            return None if one.unknown_rank else [dim.size for dim in one.dim]
        return one

    kind = value.WhichOneof("value")
    if kind not in ("list", None):
        return item(kind, getattr(value, kind))
    return [item(field.name, one) for field, items in value.list.ListFields() for one in items]


def _stated(tensor: Any) -> Any:
    """Python won't read a negative size that a shape function let pass, so it counts as unknown."""
    dims, is_unknown = tensor._shape
    return tf.TensorShape(None if is_unknown else [None if (it or 0) < 0 else it for it in dims])


def _less_known(ours: Fact, shape: Any) -> bool:
    if shape.rank is None:
        return False
    mine = ours.shape.dims if ours.shape else None
    if mine is None or len(mine) != shape.rank:
        return True
    return any(size not in (None, own) for own, size in zip(mine, shape, strict=True))


def _are_true(facts: Sequence[Fact], real: Sequence[Any]) -> bool:
    seen: dict[Unknown, int] = {}
    return all(is_true_of(fact, it.shape, it, seen) for fact, it in zip(facts, real, strict=True))


def made_node(op: str, inputs: dict[str, Any], attrs: dict[str, Any]) -> Any:
    """Adds a node to the current graph, also of an op that ``tf.raw_ops`` lacks."""
    definition = bundled.op(op)
    assert definition
    optional = {name for name, attr in definition.attrs.items() if attr.default is not None}
    defaults = dict.fromkeys(optional - governing_attrs(definition, inputs_only=True))
    # A node takes its op's name by default, which can't start with an underscore.
    *_, made, _ = op_def_library._apply_op_helper(op, "n", **inputs, **defaults | attrs)
    return made


def disagreement(op: str, call: Call, random: Random, is_exact: bool, is_sound: bool) -> str:
    """How our rule fails on the call with some sizes and values hidden; nothing if it holds."""
    known: dict[Any, tuple[Any, Fact]] = {}

    def blur(array: Any) -> Any:
        tensor, fact = _blurred(random, array, is_exact, source)
        known[tensor.ref()] = array, fact
        return tensor

    definition = bundled.op(op)
    assert definition
    graph = _CapturingGraph()
    source = make_old_enough(graph, definition)
    with graph.as_default():
        inputs = _each(call.inputs, blur)
        try:
            made = made_node(op, inputs, call.attrs)
            theirs, refusal = [*map(_stated, made.outputs)], ""
        except (ValueError, TypeError, tf.errors.OpError) as error:
            theirs, refusal = [], str(error)
    is_captured = graph.last is not None and graph.last[0] == op
    if is_sound and refusal and (is_exact or not is_captured):
        return f"the call is not sound: {refusal}"
    if not graph.last or not is_captured:  # Python refused an attribute.
        return ""
    _, tensors, attrs = graph.last
    arrays, facts = zip(*(known[it.ref()] for it in tensors), strict=True) if tensors else ((), ())
    ours = _ours(op, attrs, facts)
    case = f"{op}{list(facts)} {call.attrs}: ours {ours!r}, TensorFlow's {refusal[:150] or theirs}"

    def run() -> list[Any]:
        if not definition.deprecation:
            return _run(op, attrs, arrays, len(theirs))
        # Eager execution has no old version.
        with tf.compat.v1.Session(graph=graph) as session:
            return list(session.run(made.outputs, dict(zip(tensors, arrays, strict=True))))

    if isinstance(ours, MisfitError):
        if refusal:  # It may refuse a sound call too, once a size is hidden.
            return f"too mild: {case}" if ours.only_when_run else ""
        if is_sound or not ours.only_when_run:
            return f"false alarm: {case}"
        if is_exact:
            with suppress(tf.errors.OpError):
                run()
                return f"it runs: {case}"
        return ""
    if refusal:
        return f"missed: {case}"
    if len(ours) != len(theirs):
        return f"wrong count: {case}"
    if call.runs:
        real = [*arrays, *run()]
        if not _are_true([*facts, *ours], real):
            return f"false: {case}, real {[it.shape for it in real[len(arrays) :]]}"
    is_less = is_sound and any(map(_less_known, ours, theirs))
    return f"less known: {case}" if is_less else ""


def disagreements(op: str, make: MakeCall, count: int) -> Iterator[str]:
    for number in range(count):
        random = Random(f"0 {op} {number}")
        call, is_sound = make(random, op), number % 3 != 2
        call = call if is_sound else _spoiled(random, call)
        if found := disagreement(op, call, random, number % 4 == 0, is_sound):
            yield found


def applied(operation, facts):
    """What our rule makes of a node of a TensorFlow graph: its outputs, or a MisfitError."""
    return _ours(operation.type, operation.node_def.attr, facts)


def _partly_known(random, array, symbols):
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


def false_claims(op, make, count):
    """Holds a rule against real runs, with single elements of its inputs hidden."""
    found, runs = [], 0
    for number in range(count):
        random = Random(f"0 {op} {number}")
        if not (sound := make(random, op)).runs:
            continue
        runs += 1
        with tf.Graph().as_default():
            operation = made_node(op, _each(sound.inputs, tf.constant), sound.attrs)
        arrays = [np.asarray(tf.get_static_value(it)) for it in operation.inputs]
        real = arrays + _run(op, operation.node_def.attr, arrays, len(operation.outputs))
        for _ in range(4):
            symbols = {}
            facts = [_partly_known(random, array, symbols) for array in arrays]
            ours = applied(operation, facts)
            if isinstance(ours, MisfitError):
                # TensorFlow's shape function makes the same demand.
                is_true = "'block_shape' must be known" in str(ours)
            else:
                is_true = _are_true(facts + ours, real)
            if not is_true:
                found.append(f"{op}{facts} {sound.attrs}: {ours!r}, real {real[len(arrays) :]}")
    assert runs, f"no call of {op} can be run"
    return found
