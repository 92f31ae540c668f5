"""The size of one axis: a number, or an unknown that keeps its identity through arithmetic."""

from collections.abc import Iterable
from itertools import count
from typing import TypeAlias

_symbols = count()


class Unknown:
    """A size that only a run will tell, as a factor times some symbols. It is never negative.

    ``Unknown()`` equals nothing else. Products are tracked so that reshaping ``[b*16, 4]`` to
    ``[b, -1]`` gives ``[b, 64]``. Any result that can't be tracked is a new unknown.
    """

    __slots__ = ("factor", "symbols")

    def __init__(self, factor: int = 1, symbols: tuple[int, ...] = ()) -> None:
        self.factor = factor
        self.symbols = symbols or (next(_symbols),)

    def __eq__(self, other: object) -> bool:
        return type(other) is Unknown and (self.factor, self.symbols) == (
            other.factor,
            other.symbols,
        )

    def __hash__(self) -> int:
        return hash((self.factor, self.symbols))

    def __repr__(self) -> str:
        return "?"

    def __mul__(self, other: "Size") -> "Size":
        if isinstance(other, int):
            return _tracked(self.factor * other, self.symbols) if other else 0
        return _tracked(self.factor * other.factor, tuple(sorted(self.symbols + other.symbols)))

    def __add__(self, other: "Size") -> "Size":
        if isinstance(other, Unknown) and other.symbols == self.symbols:
            return _tracked(self.factor + other.factor, self.symbols)
        return self if other == 0 else Unknown()

    def __sub__(self, other: "Size") -> "Size":
        return self if other == 0 else Unknown()

    def __floordiv__(self, other: "Size") -> "Size":
        factor, symbols = (other, ()) if isinstance(other, int) else (other.factor, other.symbols)
        left = list(self.symbols)
        for symbol in symbols:
            if symbol not in left:
                return Unknown()
            left.remove(symbol)
        if factor <= 0 or self.factor % factor:
            return Unknown()
        return Unknown(self.factor // factor, tuple(left)) if left else self.factor // factor

    def __rsub__(self, other: int) -> "Size":
        return Unknown()

    __rmul__ = __mul__
    __radd__ = __add__
    __rfloordiv__ = __rsub__


Size: TypeAlias = int | Unknown
#: TensorFlow keeps sizes in 64 bits.
MAX_SIZE = (1 << 63) - 1
_MAX_SYMBOLS = 8


def _tracked(factor: int, symbols: tuple[int, ...]) -> Unknown:
    # Without the limits, squaring a size again and again would take exponential time.
    is_trackable = 0 < factor <= MAX_SIZE and len(symbols) <= _MAX_SYMBOLS
    return Unknown(factor, symbols) if is_trackable else Unknown()


def unknowns(rank: int) -> tuple[Size, ...]:
    return tuple([Unknown() for _ in range(rank)])


def product(sizes: Iterable[Size]) -> Size:
    result: Size = 1
    for size in sizes:
        result = result * size
    return result


def total(sizes: Iterable[Size]) -> Size:
    result: Size = 0
    for size in sizes:
        result = result + size
    return result


def ceil_div(size: Size, divisor: int) -> Size:
    return -(-size // divisor) if isinstance(size, int) else size // divisor
