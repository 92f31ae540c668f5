"""A node as a rule sees it: its attributes, and what is known of its inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar, cast

from sphinxext.tfops.graph.shapes.facts import MAX_RANK, Dims, Element, Fact, MisfitError, dims_of
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, unknowns
from sphinxext.tfops.graph.wiring import Slot, Wired
from sphinxext.tfops.values import DType, Shape, text_of

T = TypeVar("T")
#: A node whose attribute asks for more outputs than this is left unknown.
MAX_OUTPUTS = 1 << 14


class UnsureError(Exception):
    """The rule can say nothing of this node, as when an attribute is of the wrong kind."""


class Operands:
    """Inputs are counted flat, with each tensor of a list on its own; -1 is the last."""

    __slots__ = ("by_name", "inputs", "op", "producer", "wired")

    def __init__(
        self,
        wired: Wired,
        inputs: Sequence[Fact],
        producer: int | None = None,
        by_name: Mapping[str, Wired] | None = None,
    ) -> None:
        self.wired = wired
        self.op = wired.node.op
        self.inputs = inputs
        #: The graph's GraphDef version; None for the newest.
        self.producer = producer
        #: The other nodes of its body.
        self.by_name = by_name

    # Attributes. `default` serves the ops of a rule that lack the attribute.

    def _attr(self, name: str, kind: type[T], default: T | None) -> T:
        value = self.wired.attr(name)
        if type(value) is kind:
            return value
        if value is None and default is not None:
            return default
        raise UnsureError

    def _items(self, name: str, kind: type[T], default: tuple[T, ...] | None) -> tuple[T, ...]:
        items = self._attr(name, tuple, default)
        if any(type(item) is not kind for item in items):
            raise UnsureError
        return items

    def integer(self, name: str, default: int | None = None) -> int:
        return self._attr(name, int, default)

    def count(self, name: str) -> int:
        """An attribute that says how many outputs there are."""
        if not 0 <= (count := self.integer(name)) <= MAX_OUTPUTS:
            raise UnsureError
        return count

    def number(self, name: str, default: float | None = None) -> float:
        return self._attr(name, float, default)

    def flag(self, name: str, default: bool | None = None) -> bool:
        return self._attr(name, bool, default)

    def text(self, name: str, default: str | None = None) -> str:
        return text_of(self._attr(name, bytes, None if default is None else default.encode()))

    def dtype(self, name: str) -> DType:
        return self._attr(name, DType, None)

    def integers(self, name: str, default: tuple[int, ...] | None = None) -> tuple[int, ...]:
        return self._items(name, int, default)

    def numbers(self, name: str) -> tuple[float, ...]:
        return self._items(name, float, None)

    def texts(self, name: str) -> list[str]:
        return [*map(text_of, self._items(name, bytes, None))]

    def shape(self, name: str) -> Dims | None:
        return dims_of(self._attr(name, Shape, None))

    def shapes(self, name: str) -> list[Dims | None]:
        return [*map(dims_of, self._items(name, Shape, None))]

    # The inputs' shapes.

    def _slots(self) -> Sequence[Slot]:
        return self.wired.slots(self.wired.op.inputs, len(self.inputs)) if self.wired.op else ()

    def argument(self, name: str) -> Sequence[Fact]:
        """The tensors of the input argument of this name."""
        for arg, start, length in self._slots():
            if arg.name == name and length is not None:
                return self.inputs[start : start + length]
        raise UnsureError

    def dims(self, index: int) -> Dims | None:
        return self.inputs[index].dims

    def variable_dims(self, index: int) -> Dims | None:
        """The shape of the variable that an input is a handle to."""
        held = self.inputs[index].held
        return held[0].dims if held else None

    def ranked(self, index: int, rank: int) -> Dims:
        """The shape of an input that must have this rank."""
        dims = self.within(index, rank, rank)
        return of_rank(rank) if dims is None else dims

    def within(self, index: int, least: int, most: int = MAX_RANK) -> Dims | None:
        """The shape of an input whose rank must lie between these."""
        dims = self.inputs[index].dims
        if dims is not None and not least <= len(dims) <= most:
            wanted = f"{least} or more" if len(dims) < least else f"{most} or less"
            wanted = str(least) if least == most else wanted
            raise MisfitError(f"{self.name_of(index)} must have rank {wanted}, not {len(dims)}")
        return dims

    def scalars(self, *indices: int) -> None:
        """Demands that these inputs be scalars."""
        for index in indices:
            self.within(index, 0, 0)

    def name_of(self, index: int) -> str:
        """The input's name in quotes, for a message."""
        port = index % len(self.inputs)
        for slot in self._slots():
            if slot.start <= port < slot.start + (slot.length or 0):
                return f"'{slot.label(port)}'"
        return f"input {port}"

    # The inputs' values.

    def elements(self, index: int) -> tuple[Element, ...] | None:
        """An input's elements in row-major order, of which some may be unknown."""
        return self.inputs[index].value

    def constants(self, index: int) -> tuple[int, ...] | None:
        """An input's elements, if all are known integers."""
        value = self.inputs[index].value
        if value is None or any(type(element) is not int for element in value):
            return None
        return cast(tuple[int, ...], value)

    def numbers_in(self, name: str) -> tuple[int, ...]:
        """The elements of the input of this name, which must be known integers, and not none."""
        for arg, start, _ in self._slots():
            if arg.name == name and (numbers := self.constants(start)):
                return numbers
        raise UnsureError

    def strings(self, index: int) -> tuple[bytes, ...]:
        """The first elements of an input that is a constant of strings; otherwise none."""
        ends = self.wired.inputs[index : index + 1]
        source = self.by_name.get(ends[0].node) if ends and self.by_name else None
        head = source.constant.head if source and source.constant else ()
        return tuple([item for item in head if isinstance(item, bytes)])

    def constant(self, index: int) -> int | None:
        """The value of an input that is one known integer, whatever its rank."""
        value = self.constants(index)
        return value[0] if value and len(value) == 1 else None

    def size(self, index: int) -> Size:
        """The size that an input of one element gives."""
        value = self.inputs[index].value
        return self._as_size(index, value[0], 0) if value and len(value) == 1 else Unknown()

    def target(self, index: int) -> Dims | None:
        """The shape that a vector of sizes gives, in which -1 stands for any size."""
        (length,) = self.ranked(index, 1)
        if (value := self.inputs[index].value) is not None:
            return tuple([self._as_size(index, element, -1) for element in value])
        return of_rank(length) if isinstance(length, int) else None

    def _as_size(self, index: int, element: Element, least: int) -> Size:
        if isinstance(element, int) and element < least:
            raise MisfitError(f"{self.name_of(index)} holds the negative size {element}")
        return Unknown() if (size := as_size(element)) is None else size


def as_size(element: Element) -> Size | None:
    is_size = isinstance(element, Unknown) or (isinstance(element, int) and element >= 0)
    return cast(Size, element) if is_size else None


def of_rank(rank: int) -> Dims:
    """Unknown sizes, where a number from the file says how many."""
    if not 0 <= rank <= MAX_RANK:
        raise UnsureError
    return unknowns(rank)


def axis_within(axis: int, rank: int) -> int:
    """An axis that may count from the end, counted from the start."""
    if not -rank <= axis < rank:
        raise MisfitError(f"there is no axis {axis} among {rank}")
    return axis % rank


def each_output(node: Operands, makers: Sequence[Callable[[], Fact]]) -> list[Fact]:
    """All outputs, from a function for each output argument that makes one of its tensors."""
    slots = node.wired.output_slots
    lengths = [slot.length for slot in slots if slot.length is not None]
    if not len(slots) == len(lengths) == len(makers) or sum(lengths) > MAX_OUTPUTS:
        raise UnsureError
    return [make() for make, length in zip(makers, lengths, strict=True) for _ in range(length)]
