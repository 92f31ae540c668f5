"""Small steps on shapes, and on inputs that hold sizes."""

from collections.abc import Iterator
from contextlib import contextmanager

from sphinxext.tfops.graph.ops.operands import Operands, UnsureError, of_rank
from sphinxext.tfops.graph.shapes.facts import Dims, MisfitError, same_dims, same_size
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown


def known(dims: Dims | None) -> Dims:
    """Ends a rule that can't go on without the rank."""
    if dims is None:
        raise UnsureError
    return dims


def with_size(dims: Dims, axis: int, size: Size) -> Dims:
    return (*dims[:axis], size, *dims[axis + 1 :])


def without_axis(dims: Dims, axis: int) -> Dims:
    return dims[:axis] + dims[axis + 1 :]


def with_rank(node: Operands, index: int, rank: Size) -> Dims:
    """The shape of an input whose rank is the length of another."""
    if not isinstance(rank, int):
        return known(node.dims(index))
    dims = node.within(index, rank, rank)
    return of_rank(rank) if dims is None else dims


def are_known(dims: Dims) -> bool:
    return all(isinstance(size, int) for size in dims)


def divided(size: Size, parts: Size, what: str = "") -> Size:
    """One of so many equal parts. `what` says what the size counts, for a message."""
    is_uneven = isinstance(size, int) and isinstance(parts, int) and (parts <= 0 or size % parts)
    if parts == 0 or is_uneven:
        subject = f"{size} {what}" if what else f"the size {size}"
        raise MisfitError(f"{subject} can't be divided by {parts}")
    return size // parts


def shortened(size: Size, cut: Size) -> Size:
    if isinstance(size, int) and isinstance(cut, int) and cut > size:
        raise MisfitError(f"{cut} can't be taken from the size {size}")
    return 0 if size == cut else size - cut


def shorter(first: Size, second: Size) -> Size:
    if isinstance(first, int) and isinstance(second, int):
        return min(first, second)
    if first == 0 or second == 0:
        return 0
    return first if first == second else Unknown()


def sizes_in(node: Operands, index: int, count: int, least: int = 0) -> Dims:
    """The `count` elements of an input, of which none may be below `least`."""
    value = node.elements(index)
    if value is None or len(value) != count:
        return tuple([Unknown() for _ in range(count)])
    for element in value:
        if isinstance(element, int) and element < least:
            size = "negative size" if element < 0 else "size"
            raise MisfitError(f"{node.name_of(index)} holds the {size} {element}")
    return tuple([it if isinstance(it, int | Unknown) else Unknown() for it in value])


def given_sizes(node: Operands, index: int, count: int, least: int = 0) -> list[Size]:
    """The sizes in a vector whose length TensorFlow checks, and whose values only the kernel."""
    same_size(*node.ranked(index, 1), count)
    with left_to_kernel():
        return [*sizes_in(node, index, count, least)]


def exact_target(node: Operands, index: int) -> Dims:
    """The shape that a vector of sizes gives, where -1 is no size."""
    dims = known(node.target(index))
    return sizes_in(node, index, len(dims)) if -1 in (node.elements(index) or ()) else dims


def scalar_if_known(node: Operands, index: int) -> None:
    """For an input whose rank TensorFlow checks only when it reads the value."""
    if node.constants(index) is not None:
        node.scalars(index)


def scalar_size(node: Operands, index: int) -> Size:
    scalar_if_known(node, index)
    return node.size(index)


def after_prefix(dims: Dims | None, prefix: Dims | None) -> Dims | None:
    """What is left of a shape that must start with another."""
    if dims is None or prefix is None:
        return None
    same_dims(dims[: len(prefix)], prefix)
    return dims[len(prefix) :]


@contextmanager
def left_to_kernel(is_left: bool = True) -> Iterator[None]:
    """For checks that TensorFlow's shape function skips. They must follow all the others."""
    try:
        yield
    except MisfitError as misfit:
        misfit.only_when_run |= is_left
        raise
