"""What is known of one tensor, and how two such facts combine."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from sphinxext.tfops.graph.shapes.sizes import Size, Unknown
from sphinxext.tfops.values import Shape

Dims: TypeAlias = tuple[Size, ...]
#: None is any number at all; an Unknown is the size of some axis, and so not negative.
Element: TypeAlias = int | float | Unknown | None

#: The most elements that a tensor may have for its value to be followed.
MAX_ELEMENTS = 64
#: TensorFlow's own limit.
MAX_RANK = 254


class Fact(NamedTuple):
    #: None when even the rank is unknown.
    dims: Dims | None = None
    #: Every element in row-major order, for a small tensor of which some are known.
    value: tuple[Element, ...] | None = None
    #: For a handle, what it stands for: a variable's value, or the components of a dataset.
    held: tuple["Fact", ...] = ()

    @property
    def shape(self) -> Shape | None:
        if self.dims is None:
            return None
        return Shape(tuple([size if isinstance(size, int) else -1 for size in self.dims]))

    def is_constant(self) -> bool:
        """Whether every element is a known number."""
        return self.value is not None and all(isinstance(it, int | float) for it in self.value)

    def says_more_than(self, other: "Fact") -> bool:
        if self.dims is None or other.dims is None or self.dims == other.dims:
            return other.dims is None and self.dims is not None
        return [*map(type, self.dims)].count(int) > [*map(type, other.dims)].count(int)


UNKNOWN = Fact()
SCALAR = Fact(())
#: Stands in `held` for the elements of a list to which nothing was written yet.
UNWRITTEN = Fact(None, ())
#: The number that orders the writes to a tensor array, before the first of them.
FIRST_FLOW = Fact((), None, (UNWRITTEN,))


class MisfitError(Exception):
    """A node's inputs can't fit its op. The message completes "Its inputs don't fit: …"."""

    def __init__(self, reason: str, *, only_when_run: bool = False) -> None:
        super().__init__(reason)
        #: TensorFlow's shape function lets this pass, and only the kernel objects.
        self.only_when_run = only_when_run


def shaped(*dims: Size) -> Fact:
    return Fact(dims)


def dims_of(shape: Shape | None) -> Dims | None:
    if shape is None or shape.dims is None:
        return None
    if shape.dims and min(shape.dims) < 0:
        return tuple([Unknown() if size < 0 else size for size in shape.dims])
    return shape.dims


def dims_text(dims: Dims | None) -> str:
    return "of unknown rank" if dims is None else f"[{','.join(map(repr, dims[:12]))}]"


def same_size(first: Size, *others: Size) -> Size:
    """The one size that all of these must be."""
    for other in others:
        if isinstance(other, int):
            if isinstance(first, int) and first != other:
                raise MisfitError(f"the sizes {first} and {other} must be equal")
            first = other
    return first


def same_dims(first: Dims | None, *others: Dims | None) -> Dims | None:
    """The one shape that all of these must be."""
    for other in others:
        if first is None:
            first = other
        elif other is not None and other != first:
            if len(other) != len(first):
                raise MisfitError(f"the ranks {len(first)} and {len(other)} must be equal")
            first = tuple(map(same_size, first, other))
    return first


def broadcast(first: Dims | None, second: Dims | None) -> Dims | None:
    if first is None or second is None:
        return None
    if first == second or not second:
        return first
    pairs = zip_longest(reversed(first), reversed(second), fillvalue=1)
    return tuple([_broadcast_size(*pair) for pair in pairs][::-1])


def _broadcast_size(first: Size, second: Size) -> Size:
    if first == second or second == 1:
        return first
    if first == 1:
        return second
    if isinstance(first, Unknown) and isinstance(second, Unknown):
        return Unknown()
    if isinstance(first, int) and isinstance(second, int):
        raise MisfitError(f"the sizes {first} and {second} can't be broadcast together")
    return same_size(first, second)


def either(first: Fact, second: Fact, varying: set[Unknown] | None = None) -> Fact:
    """What holds of a tensor that is one or the other, as after a branch.

    `varying` collects the sizes that stand for several. Those in `first` then cover any size of
    `second`, so that a loop's variables stop changing after a few rounds.
    """
    if first == second or second == UNWRITTEN:
        return first
    if first == UNWRITTEN:
        return second

    def either_size(one: Size, other: Size) -> Size:
        if one == other or (varying is not None and one in varying):
            return one
        size = Unknown()
        if varying is not None:
            varying.add(size)
        return size

    dims: Dims | None = None
    held: tuple[Fact, ...] = ()
    if first.dims is not None and second.dims is not None and len(first.dims) == len(second.dims):
        dims = tuple(map(either_size, first.dims, second.dims))
    if len(first.held) == len(second.held):
        held = tuple(either(*pair, varying) for pair in zip(first.held, second.held, strict=True))
    is_same_value = first.value == second.value and first.dims == second.dims
    return Fact(dims, first.value if is_same_value else None, held)


def renewed(fact: Fact, replaced: dict[int, int]) -> Fact:
    """`fact` with new unknowns, but for the symbols that `replaced` maps to others.

    Two reads of one variable, or two calls of one function, needn't give the same unknown size.
    """
    if not any(fact):
        return fact

    def renew(size: Unknown) -> Unknown:
        for symbol in size.symbols:
            if symbol not in replaced:
                replaced[symbol] = Unknown().symbols[0]
        return Unknown(size.factor, tuple(sorted(replaced[symbol] for symbol in size.symbols)))

    dims, value, held = fact
    return Fact(
        dims and tuple([renew(it) if isinstance(it, Unknown) else it for it in dims]),
        value and tuple([renew(it) if isinstance(it, Unknown) else it for it in value]),
        tuple([renewed(inner, replaced) for inner in held]),
    )


def numbered(facts: Sequence[Fact]) -> tuple[tuple[Fact, ...], list[int]]:
    """A key for all facts that differ only in their symbols, and those symbols in order."""
    numbers: dict[int, int] = {}
    for fact in facts:
        for symbol in sorted(symbols_in(fact)):
            numbers.setdefault(symbol, len(numbers))
    return tuple([renewed(fact, numbers) for fact in facts] if numbers else facts), [*numbers]


def symbols_in(fact: Fact) -> set[int]:
    found: set[int] = set()
    for size in (*(fact.dims or ()), *(fact.value or ())):
        if isinstance(size, Unknown):
            found.update(size.symbols)
    for inner in fact.held:
        found |= symbols_in(inner)
    return found
