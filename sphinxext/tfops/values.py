"""Attribute values, as op definitions and graphs share them."""

import math
from dataclasses import dataclass, field
from typing import TypeAlias


class DType(str):
    """An element type under its Python name: ``float32``, or ``float32_ref`` for a reference."""

    __slots__ = ()

    @property
    def is_ref(self) -> bool:
        return self.endswith("_ref")

    @property
    def base(self) -> "DType":
        return DType(self.removesuffix("_ref")) if self.is_ref else self


@dataclass(frozen=True, slots=True)
class Shape:
    #: None when even the rank is unknown; -1 for an unknown size.
    dims: tuple[int, ...] | None

    @property
    def size(self) -> int | None:
        """The number of elements, if it is known."""
        if self.dims is None or min(self.dims, default=0) < 0:
            return None
        return math.prod(self.dims)

    def __str__(self) -> str:
        if self.dims is None:
            return "[…]"
        return "[" + ",".join("?" if dim < 0 else str(dim) for dim in self.dims) + "]"


Element: TypeAlias = bool | int | float | complex | bytes


@dataclass(frozen=True, slots=True)
class Tensor:
    dtype: DType
    shape: Shape
    #: The first elements, in row-major order; all of them for a small tensor.
    head: tuple[Element, ...]
    #: The file gives one value for all elements.
    uniform: bool = False
    #: The length of ``tensor_content`` in the file; 0 when it has none, or wasn't measured.
    content_bytes: int = 0
    #: The length of all its strings together; 0 when they were skipped, as in a text file.
    string_bytes: int = field(default=0, compare=False)

    @property
    def is_complete(self) -> bool:
        return len(self.head) == self.shape.size


@dataclass(frozen=True, slots=True)
class Blob:
    """A string attribute too long to keep, such as a serialized module or engine."""

    size: int


@dataclass(frozen=True, slots=True)
class Func:
    name: str
    attrs: tuple[tuple[str, "Value"], ...] = ()


@dataclass(frozen=True, slots=True)
class AttrRef:
    """In a function's body, stands for the value of one of the function's own attributes."""

    name: str


Scalar: TypeAlias = bytes | Blob | bool | int | float | DType | Shape | Tensor | Func | AttrRef
#: A tuple is a list attribute. None is an AttrValue with no field set.
Value: TypeAlias = Scalar | tuple[Scalar, ...] | None


def text_of(value: Value) -> str:
    """A string attribute as text, and nothing for any other value."""
    return value.decode(errors="replace") if isinstance(value, bytes) else ""


def clipped(text: str, length: int = 300) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-length // 2 :]}"


def byte_size(size: float) -> str:
    """``512 bytes``, ``97.8 MiB``."""
    if size < 1024:
        return counted(int(size), "byte")
    for unit in ("KiB", "MiB", "GiB"):
        size /= 1024
        if size < 1024:
            return f"{size:.1f} {unit}"
    return f"{min(size / 1024, 1e18):,.1f} TiB"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def and_more(count: int, shown: int) -> str:
    """What follows the first `shown` of a list's `count` items."""
    return f" and {count - shown:,} more" if count > shown else ""


def rounded_count(number: int) -> str:
    """``9,472``, ``118 M``, ``3.86 G``: as papers give a model's work."""
    if number < 1_000_000:
        return f"{number:,}"
    rounded = float(f"{min(number, 10**30):.3g}")
    units = ((1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"))
    scaled, unit = next((rounded / size, unit) for size, unit in units if rounded >= size)
    return f"{scaled:,.{2 if scaled < 10 else 1 if scaled < 100 else 0}f} {unit}"
