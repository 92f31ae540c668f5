"""Shapes written as short patterns, for the ops whose axes have fixed roles.

A pattern has a word for each tensor and a character for each axis, as in ``bc b``. A letter names
a size, a digit is one, and ``_`` is any. The word ``.`` is a scalar, and ``*`` any tensor.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Dims, Fact, MisfitError, same_size
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown


def matched(node: Operands, pattern: str, **sizes: Size) -> dict[str, Size]:
    """`sizes` with each letter of a pattern that the node's first inputs must fit."""
    words = pattern.split()
    if len(words) > len(node.inputs):
        raise UnsureError
    for index, word in enumerate(words):
        if word == "*":
            continue
        axes = word.strip(".")
        for axis, size in zip(axes, node.ranked(index, len(axes)), strict=True):
            if axis.isdigit():
                same_size(size, int(axis))
            elif axis != "_":
                sizes[axis] = same_size(sizes.get(axis, size), size)
    return sizes


def filled(pattern: str, sizes: dict[str, Size]) -> list[Fact]:
    """The tensors of a pattern. A letter that `sizes` lacks is added, as a new unknown."""

    def size_of(axis: str) -> Size:
        if axis.isdigit():
            return int(axis)
        return Unknown() if axis == "_" else sizes.setdefault(axis, Unknown())

    return [
        UNKNOWN if word == "*" else SCALAR if word == "." else Fact(tuple(map(size_of, word)))
        for word in pattern.split()
    ]


def are_known(dims: Dims) -> bool:
    return all(isinstance(size, int) for size in dims)


@contextmanager
def when_run(*, unless: bool = False) -> Iterator[None]:
    """For the checks that only the kernel makes. They must follow all the others."""
    try:
        yield
    except MisfitError as misfit:
        misfit.only_when_run = not unless
        raise


def scalar_size(node: Operands, index: int) -> Size:
    """The size in an input whose rank TensorFlow checks only where it knows the value."""
    if node.constants(index) is not None:
        node.scalars(index)
    return node.size(index)


def given_sizes(node: Operands, index: int, count: int, least: int = 0) -> list[Size]:
    """The sizes in a vector whose length TensorFlow checks, and whose values only the kernel."""
    same_size(*node.ranked(index, 1), count)
    sizes: list[Size] = []
    for element in node.elements(index) or [None] * count:
        if isinstance(element, int) and element < least:
            raise MisfitError(f"{node.name_of(index)} holds the size {element}", only_when_run=True)
        sizes.append(element if isinstance(element, int | Unknown) else Unknown())
    return sizes
