"""Moves the elements of small tensors about, for the rules that follow values."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import TypeAlias, cast

from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, Dims, Element, Fact

Grid: TypeAlias = tuple[int, ...]


def small(dims: Dims | None) -> Grid | None:
    """The sizes, if they are all known and leave few enough elements to follow."""
    if dims is None:
        return None
    count = 1
    for size in dims:
        # An empty tensor's other axes must be short too, since they are looped over.
        if not isinstance(size, int) or (count := count * (size or 1)) > MAX_ELEMENTS:
            return None
    return cast(Grid, dims)


def valued(dims: Dims, elements: Iterable[Element]) -> Fact:
    """`elements` is read only if the tensor is small."""
    if small(dims) is None:
        return Fact(dims)
    value = tuple(elements)
    return Fact(dims, None if value and value.count(None) == len(value) else value)


def vector(elements: Sequence[Element]) -> Fact:
    return valued((len(elements),), elements)


def filled(dims: Dims | None, element: Element) -> Fact:
    grid = None if element is None else small(dims)
    return Fact(dims, None if grid is None else (element,) * prod(grid))


def reshaped(source: Fact, dims: Dims | None) -> Fact:
    """The same elements in another shape."""
    grid = None if source.value is None else small(dims)
    fits = grid is not None and prod(grid) == len(source.value or ())
    return Fact(dims, source.value if fits else None)


def entries(fact: Fact, count: int) -> tuple[Element, ...]:
    """The elements of a tensor that has `count` of them, with None for each that isn't known."""
    return fact.value if fact.value is not None and len(fact.value) == count else (None,) * count


def picked(source: Fact, dims: Dims, choices: Iterable[tuple[int, Iterable[Element]]]) -> Fact:
    """A tensor of elements of `source`.

    `choices` names each axis of the source, outermost in the result first, with the positions to
    take along it. It is read only if both tensors are small.
    """
    if not source.value or (grid := small(source.dims)) is None or small(dims) is None:
        return Fact(dims)
    offsets: list[int | None] = [0]
    for axis, positions in choices:
        stride, size = prod(grid[axis + 1 :]), grid[axis]
        steps = [
            it * stride if isinstance(it, int) and 0 <= it < size else None for it in positions
        ]
        offsets = [None if a is None or b is None else a + b for a in offsets for b in steps]
    if len(offsets) != prod(cast(Grid, dims)):
        return Fact(dims)
    return valued(dims, [None if offset is None else source.value[offset] for offset in offsets])


def picked_along(source: Fact, dims: Dims, axis: int, positions: Iterable[Element]) -> Fact:
    """As `picked`, with all other axes taken whole."""
    if not source.value:
        return Fact(dims)
    sizes = enumerate(small(source.dims) or ())
    return picked(source, dims, ((i, positions if i == axis else range(n)) for i, n in sizes))


def stretched(source: Fact, grid: Grid) -> tuple[Element, ...]:
    """The elements of a tensor that is broadcast to a small shape."""
    count = prod(grid)
    if not source.value or source.dims is None or len(source.value) == count:
        return entries(source, count)
    if len(source.value) == 1:
        return source.value * count
    padded = (1,) * (len(grid) - len(source.dims)) + source.dims
    choices = [(i, [0] * n if padded[i] == 1 else range(n)) for i, n in enumerate(grid)]
    return entries(picked(Fact(padded, source.value), grid, choices), count)


def joined(parts: Sequence[Fact], dims: Dims, axis: int) -> Fact:
    """The parts, one after the other along an axis of the result."""
    if (grid := small(dims)) is None or all(part.value is None for part in parts):
        return Fact(dims)
    rows, pieces = prod(grid[:axis]), []
    for part in parts:
        if (own := small(part.dims)) is None:
            return Fact(dims)
        pieces.append((entries(part, prod(own)), prod(own[axis:])))
    value = [it for row in range(rows) for flat, n in pieces for it in flat[row * n : row * n + n]]
    return valued(dims, value)
