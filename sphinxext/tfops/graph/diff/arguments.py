"""The axes and sizes that a layer's nodes are given, by the names of their arguments."""

from collections.abc import Iterator

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.ops import layer_parts
from sphinxext.tfops.graph.ops.explain import AXIS_ARGS
from sphinxext.tfops.graph.views.model import Edge, Entry

AXIS = "axis"


def integer_arguments(step: Entry) -> Iterator[tuple[str, Edge, tuple[int, ...]]]:
    """Those whose every element is known without a run."""
    wired = step.wired
    if not (wired and wired.op) or step.op in layer_parts.ELEMENTWISE:
        return
    for slot in wired.slots(wired.op.inputs, len(step.inputs)):
        if slot.arg.is_list or slot.start >= len(step.inputs):
            continue
        edge = step.inputs[slot.start]
        if "int" in (edge.dtype or "") and (numbers := _numbers(edge)):
            yield AXIS if slot.arg.name in AXIS_ARGS else slot.arg.name, edge, numbers


def _numbers(edge: Edge) -> tuple[int, ...]:
    elements = edge.fact.value or ()
    numbers = tuple(it for it in elements if isinstance(it, int))
    return numbers if len(numbers) == len(elements) else ()


def softmax_axis(leaf: Layer) -> int | None:
    """The op works on the last axis, so another is moved there first."""
    for step in leaf.steps:
        if step.op == layer_parts.SOFTMAX and step.inputs:
            before = step.inputs[0].source
            if before.op != layer_parts.TRANSPOSE or before not in leaf.steps:
                return -1
            order = _numbers(before.inputs[-1]) if before.inputs else ()
            if order:
                return -1 if order[-1] == len(order) - 1 else order[-1]
    return None
