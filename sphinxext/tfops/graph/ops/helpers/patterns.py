"""Shapes written as patterns, for the ops whose axes have fixed roles.

A signature such as ``[*a,b,b] [] -> [*a,b]`` has a pattern for each input and output argument.

``b``, ``3``, ``?``
    One axis: of the same size wherever the name occurs, of this size, of any size.
``*a``, ``~a``, ``*``
    A run of axes: the same wherever the name occurs, broadcast together, any at all.
``[*]<2``
    The rank is below 2.
``[]=b``, ``[?]=*a``
    The input's value gives the size ``b``, or the sizes ``a``.
``@[*a]``
    The shape of the variable that the input is a handle to.
``[b]+``
    Each tensor of a list.
"""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from sphinxext.tfops.graph.ops.operands import Operands, UnsureError, each_output
from sphinxext.tfops.graph.ops.table import ShapeRule
from sphinxext.tfops.graph.shapes.facts import (
    MAX_RANK,
    SCALAR,
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    broadcast,
    dims_text,
    same_dims,
    same_size,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown

Term: TypeAlias = int | str
_PATTERN = re.compile(r"(@?)\[(.*)\](?:<(\d+))?(?:=(\*?\w+))?(\+?)")


class Pattern(NamedTuple):
    terms: tuple[Term, ...]
    #: Where the first run of axes stands among the terms. An input has one at most.
    run: int | None
    least: int
    most: int
    gives: str
    is_held: bool
    is_list: bool


def is_run(term: Term) -> bool:
    return isinstance(term, str) and term[0] in "*~"


def _pattern(text: str) -> Pattern:
    match = _PATTERN.fullmatch(text)
    assert match, text
    held, inside, below, gives, plus = match.groups("")
    terms = tuple(int(term) if term.isdigit() else term for term in inside.split(",") if term)
    runs = [index for index, term in enumerate(terms) if is_run(term)]
    least = len(terms) - len(runs)
    most = int(below) - 1 if below else MAX_RANK if runs else least
    return Pattern(terms, runs[0] if runs else None, least, most, gives, bool(held), bool(plus))


@cache
def _patterns(text: str) -> tuple[Pattern, ...]:
    return tuple(map(_pattern, text.split()))


def patterns(signature: str) -> tuple[list[Pattern], list[Pattern]]:
    """Those of the inputs, and those of the outputs."""
    inputs, outputs = signature.split("->")
    return [*_patterns(inputs)], [*_patterns(outputs)]


class _Names:
    """What the names of a signature stand for, in one node."""

    __slots__ = ("runs", "sizes")

    def __init__(self, sizes: dict[str, Size]) -> None:
        self.sizes = sizes
        self.runs: dict[Term, Dims | None] = {}

    def read(self, node: Operands, index: int, pattern: Pattern) -> None:
        terms, run, least, most, gives, is_held, _ = pattern
        dims = node.variable_dims(index) if is_held else node.inputs[index].dims
        if dims is not None and not least <= len(dims) <= most:
            if is_held:
                raise MisfitError(f"{node.name_of(index)} can't be {dims_text(dims)}")
            node.within(index, least, most)
        if run is None:
            if dims:
                self._read_sizes(terms, dims)
        elif dims is None or not least:
            self._read_run(terms[run], dims)
        else:
            end = len(dims) - least + run
            self._read_run(terms[run], dims[run:end])
            self._read_sizes(terms[:run] + terms[run + 1 :], dims[:run] + dims[end:])
        if gives.startswith("*"):
            self._read_run(gives, node.target(index))
        elif gives:
            self._read_sizes([gives], [node.size(index)])

    def _read_sizes(self, terms: Iterable[Term], dims: Iterable[Size]) -> None:
        for term, size in zip(terms, dims, strict=True):
            if isinstance(term, int):
                same_size(size, term)
            elif term != "?":
                self.sizes[term] = same_size(self.sizes.get(term, size), size)

    def _read_run(self, term: Term, dims: Dims | None) -> None:
        if term in self.runs:
            join = broadcast if str(term)[0] == "~" else same_dims
            self.runs[term] = join(self.runs[term], dims)
        elif term != "*":
            self.runs[term] = dims

    def write(self, pattern: Pattern) -> Fact:
        dims: list[Size] = []
        for term in pattern.terms:
            if isinstance(term, int):
                dims.append(term)
            elif term == "?":
                dims.append(Unknown())
            elif not is_run(term):
                dims.append(self.sizes.setdefault(term, Unknown()))
            elif (run := self.runs.get(term)) is None:
                return UNKNOWN
            else:
                dims += run
        return Fact(tuple(dims)) if dims else SCALAR


def matched(node: Operands, inputs: str, **sizes: Size) -> dict[str, Size]:
    """`sizes` with each named size in patterns that the node's first inputs must fit."""
    wanted, names = _patterns(inputs), _Names(sizes)
    if len(wanted) > len(node.inputs):
        raise UnsureError
    for index, pattern in enumerate(wanted):
        names.read(node, index, pattern)
    terms = (term for pattern in wanted for term in pattern.terms if isinstance(term, str))
    return {term: Unknown() for term in terms if term.isalpha()} | sizes


def written(outputs: str, sizes: dict[str, Size]) -> list[Fact]:
    """The tensors of patterns. A name that `sizes` lacks is added, as a new unknown."""
    return [*map(_Names(sizes).write, _patterns(outputs))]


# The two commonest signatures, without the cost of matching.
_SHORTCUTS: dict[str, ShapeRule] = {
    "[*a] -> [*a]": lambda node: Fact(node.inputs[0].dims),
    "[~a] [~a] -> [~a]": lambda node: Fact(broadcast(node.inputs[0].dims, node.inputs[1].dims)),
}


@cache
def signature_rule(signature: str) -> ShapeRule:
    inputs, outputs = patterns(signature)
    takes_lists, gives_lists = (any(it.is_list for it in side) for side in (inputs, outputs))

    def rule(node: Operands) -> list[Fact]:
        wired, flat, names = node.wired, inputs, _Names({})
        if takes_lists and wired.op and len(wired.op.inputs) == len(inputs):
            slots = wired.slots(wired.op.inputs, len(node.inputs))
            flat = []
            for pattern, slot in zip(inputs, slots, strict=True):
                flat += [pattern] * min(slot.length or 0, len(node.inputs))
        if len(flat) != len(node.inputs):  # The project defines the op in another way.
            raise UnsureError
        for index, pattern in enumerate(flat):
            names.read(node, index, pattern)
        if gives_lists:
            return each_output(node, [partial(names.write, pattern) for pattern in outputs])
        return [names.write(pattern) for pattern in outputs]

    return _SHORTCUTS.get(signature, rule)
