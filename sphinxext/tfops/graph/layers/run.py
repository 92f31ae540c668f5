"""Some steps that may be one layer, with what a recogniser asks of them."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.ops import layer_parts
from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.values import counted


class Run:
    def __init__(
        self,
        flow: Dataflow,
        steps: Sequence[Entry],
        label: str = "",
        loops: int = 0,
        is_in_loop: bool = False,
    ) -> None:
        self.flow = flow
        self.steps = steps
        self.ops = Counter([step.op for step in steps])
        #: The name of its scope; nothing for loose nodes.
        self.label = label
        self.loops = loops
        self.is_in_loop = is_in_loop

    @cached_property
    def weights(self) -> list[Entry]:
        return [*{weight: None for step in self.steps for weight in self.flow.weights_of(step)}]

    @cached_property
    def anchors(self) -> list[Entry]:
        return [step for step in self.steps if step in self.flow.anchors]

    @cached_property
    def computing(self) -> list[Entry]:
        return [step for step in self.steps if step.op not in layer_parts.LAYOUT]

    @cached_property
    def serving_ops(self) -> set[str]:
        return {it.op for step in self.steps for it in self.flow.serving(step.inputs)}

    def of(self, ops: Container[str]) -> list[Entry]:
        return [step for step in self.steps if step.op in ops]

    def has(self, ops: Container[str]) -> bool:
        return any(op in ops for op in self.ops)

    def weighted(self, ops: Container[str]) -> list[Entry]:
        return [step for step in self.of(ops) if self.flow.weights_of(step)]

    def is_named(self, pattern: str) -> bool:
        """Keras's default names settle a choice between kinds that have the same ops."""
        return re.search(rf"(^|_){pattern}(_\d+)*$", self.label[-100:].lower()) is not None

    @property
    def output(self) -> Edge:
        return Edge(self.steps[-1], 0)

    @cached_property
    def input(self) -> Edge | None:
        """The first tensor of data that it takes."""
        return next((edge for edge in self.steps[0].inputs if edge.source in self.flow.data), None)


def dims_of(edge: Edge | None) -> tuple[int, ...]:
    """With -1 for an unknown size; nothing for an unknown rank."""
    shape = edge.shape if edge else None
    return (shape.dims or ()) if shape else ()


def weight_dims(weight: Entry) -> tuple[int, ...]:
    shape = weight.stored_type[1]
    return (shape.dims or ()) if shape else ()


def is_quantized(weight: Entry) -> bool:
    return "int" in (weight.stored_type[0] or "")


def integers(step: Entry, name: str) -> tuple[int, ...]:
    value = step.wired.attr(name) if step.wired else None
    return tuple(it for it in value if type(it) is int) if isinstance(value, tuple) else ()


def constants(step: Entry, index: int) -> tuple[int, ...]:
    value = step.inputs[index].fact.value if index < len(step.inputs) else None
    numbers = tuple(it for it in value or () if type(it) is int)
    return numbers if len(numbers) == len(value or ()) else ()


def counted_setting(name: str, number: int) -> tuple[tuple[str, str], ...]:
    """Nothing for an unknown size."""
    return ((name, counted(number, name.removesuffix("s"))),) if number > 0 else ()
