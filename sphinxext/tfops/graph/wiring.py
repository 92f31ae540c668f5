"""Joins a node with its op's definition: which ports each argument takes, of what type."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.traits import CONSTANTS
from sphinxext.tfops.registry.model import Arg, Op
from sphinxext.tfops.values import DType, Tensor, Value


class Endpoint(NamedTuple):
    """An output of a node, or a function's argument. The node may be missing."""

    node: str
    port: int


class Slot(NamedTuple):
    """The run of ports that one argument takes."""

    arg: Arg
    start: int
    #: None when the attribute that would tell is missing or of the wrong kind.
    length: int | None

    def label(self, port: int) -> str:
        """``x``, or ``values[2]`` within a list."""
        return f"{self.arg.name}[{port - self.start}]" if self.arg.is_list else self.arg.name


@dataclass(slots=True, eq=False)
class Wired:
    node: Node
    op: Op | None
    output_slots: tuple[Slot, ...] = ()
    inputs: list[Endpoint] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    _outputs_by_name: dict[str, Slot] | None = None

    def attr(self, name: str) -> Value:
        """The node's value for an attribute, else the op's default."""
        value = self.node.attrs.get(name)
        if value is None and self.op and name in self.op.attrs:
            declared = self.op.attrs[name]
            if name in self.node.attrs and declared.kind.startswith("list("):
                return ()
            return declared.default
        return value

    def slots(self, args: Sequence[Arg], total: int | None = None) -> tuple[Slot, ...]:
        """With `total` ports in all, a single list of unknown length takes what is left."""
        lengths = [*map(self._length, args)]
        if total is not None and lengths.count(None) == 1:
            lengths[lengths.index(None)] = max(total - sum(filter(None, lengths)), 0)
        slots, start = [], 0
        for arg, length in zip(args, lengths, strict=True):
            slots.append(Slot(arg, start, length))
            start += length or 0
        return tuple(slots)

    def _length(self, arg: Arg) -> int | None:
        if arg.number_attr:
            number = self.attr(arg.number_attr)
            return number if type(number) is int and number >= 0 else None
        if arg.type_list_attr:
            types = self.attr(arg.type_list_attr)
            return len(types) if isinstance(types, tuple) else None
        return 1

    def dtype_in(self, slot: Slot, port: int) -> DType | None:
        arg = slot.arg
        dtype: Value = arg.dtype
        if arg.type_attr:
            dtype = self.attr(arg.type_attr)
        elif arg.type_list_attr:
            types, index = self.attr(arg.type_list_attr), port - slot.start
            dtype = types[index] if isinstance(types, tuple) and index < len(types) else None
        if not isinstance(dtype, DType):
            return None
        return DType(f"{dtype.base}_ref") if arg.is_ref else dtype

    @property
    def output_count(self) -> int:
        slots = self.output_slots
        return slots[-1].start + (slots[-1].length or 0) if slots else 0

    def output_named(self, name: str) -> Slot | None:
        if self._outputs_by_name is None:
            self._outputs_by_name = {slot.arg.name: slot for slot in reversed(self.output_slots)}
        return self._outputs_by_name.get(name)

    def output_slot(self, port: int) -> Slot | None:
        slots = self.output_slots
        # A function can have thousands of outputs, each a single tensor.
        if port < len(slots) and slots[port].start == port and slots[port].length:
            return slots[port]
        for slot in slots:
            if slot.start <= port and (slot.length is None or port < slot.start + slot.length):
                return slot
        return None

    def output_dtype(self, port: int) -> DType | None:
        slot = self.output_slot(port)
        return self.dtype_in(slot, port) if slot else None

    @property
    def constant(self) -> Tensor | None:
        value = self.node.attrs.get("value") if self.node.op in CONSTANTS else None
        return value if isinstance(value, Tensor) else None
