"""Finds the faults in attributes that an op's shape function notices.

The importer doesn't validate the nodes of a function that it follows, but it does infer their
shapes. So a node is put in such a function, and imported once sound and once with a fault.
"""

from collections.abc import Iterator
from itertools import islice, takewhile
from random import Random
from typing import Any

import tensorflow as tf

from maintain.shape_probes import INTEGERS, Given, Probe, Prober, dtypes_of, make_attrs, serialized
from sphinxext.tfops.graph.ops.shape_attrs import Known
from sphinxext.tfops.registry.model import Attr, Op

_SOUND_NODES = 24
_MAX_DRAWS = 1500


def spoiling_values(attr: Attr) -> dict[str, Any]:
    """By each rule of the checks that the attribute can break, a value that breaks it."""
    value = tf.compat.v1.AttrValue
    values = {"attr-kind": value(i=1) if attr.kind == "float" else value(f=0.5)}
    if attr.kind == "string" and attr.allowed:
        values["attr-value"] = value(s=b"?")
    if attr.kind == "int" and attr.minimum is not None:
        values["attr-minimum"] = value(i=attr.minimum - 1)
    if attr.kind == "list(int)" and attr.minimum:
        values["attr-minimum"] = value(list={"i": [1] * (attr.minimum - 1)})
    return values


def _attrs(random: Random, op: Op) -> dict[str, Any]:
    """Choices vary, but numbers stay plain: an odd one may abort the shape function."""
    attrs, axes = make_attrs(op, None, random.randint(1, 3)), random.randint(1, 5)
    for name, attr in op.attrs.items():
        if attr.kind == "list(int)" and attr.default is None:
            attrs[name] = [1] * max(axes, attr.minimum or 0)
        elif attr.kind == "bool" or (attr.kind == "string" and attr.allowed):
            attrs[name] = random.choice(attr.allowed or (False, True))
    return attrs


def _drawn(random: Random, op: Op, known: Known) -> Probe:
    """A node of which TensorFlow knows that much, and no more."""
    attrs, usual_rank = _attrs(random, op), random.randint(0, 5)

    def given(dtype: str, may_be_constant: bool) -> Given:
        if known is Known.NOTHING:
            return Given()
        if known is Known.VALUES and may_be_constant and dtype in INTEGERS:
            return Given((1,) * random.randint(0, 1), (random.randint(0, 1),))
        return Given((None,) * random.choice([usual_rank, usual_rank, random.randint(0, 5)]))

    inputs = [
        [given(dtype, index > 0 and not arg.is_ref) for dtype in dtypes_of(arg, attrs)]
        for index, arg in enumerate(op.inputs)
    ]
    return Probe(op, attrs, inputs)


def _in_a_function(probe: Probe) -> Any:
    """A GraphDef whose one function ends with the node."""
    op, attrs, inputs = probe
    graph_def = tf.compat.v1.GraphDef()
    graph_def.versions.producer = (
        op.deprecation.version - 1 if op.deprecation else tf.version.GRAPH_DEF_VERSION
    )
    function = graph_def.library.function.add(signature={"name": "Holder"})
    graph_def.node.add(name="call", op="Holder")
    sources: list[str] = []
    for arg, tensors in zip(op.inputs, inputs, strict=True):
        for given, dtype in zip(tensors, dtypes_of(arg, attrs), strict=True):
            source = function.node_def.add(name=f"input_{len(sources)}")
            source.attr["dtype"].ParseFromString(serialized("type", dtype))
            if given.value is None:
                source.op = "VariableV2" if arg.is_ref else "Placeholder"
                source.attr["shape"].ParseFromString(serialized("shape", given.dims))
            else:
                source.op = "Const"
                tensor = tf.make_tensor_proto(given.value, dtype, given.dims)
                source.attr["value"].tensor.CopyFrom(tensor)
            sources.append(f"{source.name}:{'ref' if arg.is_ref else 'output'}:0")
    node = function.node_def.add(name="probed", op=op.name, input=sources)
    for name, it in attrs.items():
        value = tuple(it) if isinstance(it, list) else it
        node.attr[name].ParseFromString(serialized(op.attrs[name].kind, value))
    return graph_def


def _imports(graph_def: Any) -> bool:
    with tf.Graph().as_default():
        try:
            tf.graph_util.import_graph_def(graph_def)
        except (ValueError, tf.errors.OpError):
            return False
    return True


def _sound_graphs(op: Op, known: Known, seed: int) -> Iterator[Any]:
    prober, random = Prober(op), Random(f"{seed} {op.name} {known}")
    for _ in range(_MAX_DRAWS):
        probe = _drawn(random, op, known)
        # The prober only saves time: most draws of ranks don't fit.
        if prober.infer(probe) is not None and _imports(graph_def := _in_a_function(probe)):
            yield graph_def


def _is_refused(sound: Any, attr: str, value: Any) -> bool:
    spoiled = tf.compat.v1.GraphDef.FromString(sound.SerializeToString())
    spoiled.library.function[0].node_def[-1].attr[attr].CopyFrom(value)
    return not _imports(spoiled)


def least_to_notice(op: Op, attr: str, rule: str, seed: int) -> Known | None:
    """The least knowledge of the inputs with which every node that has the fault is refused."""
    value = spoiling_values(op.attrs[attr])[rule]
    for known in Known:
        graphs = islice(_sound_graphs(op, known, seed), _SOUND_NODES)
        refused = takewhile(lambda sound: _is_refused(sound, attr, value), graphs)
        if len([*refused]) == _SOUND_NODES:
            return known
    return None
