"""What a converter has to deal with: the nodes that run, less those that fold into constants."""

from collections.abc import Callable
from functools import cached_property

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Edge, Entry, View
from sphinxext.tfops.graph.walks import in_order


class Work:
    def __init__(self, view: View, entries: list[Entry], can_fold: Callable[[Entry], bool]) -> None:
        """`entries` are the model's own, with its calls followed and its bodies nested.

        `can_fold` says whether the converter works a node out, once all its inputs are constant.
        """
        self.view = view
        self.entries = entries
        self._can_fold = can_fold
        self._fed = {edge.source for one in view.inputs for edge in one.edges}
        self._passed = {
            argument: edge
            for owner in entries
            for argument, edge in _unchanging_arguments(owner).items()
        }
        self._written = {
            self.origin(entry.inputs[0]).source
            for entry in entries
            if entry.inputs and traits.WRITERS.fullmatch(entry.op)
        }
        self._constants: set[Entry] = set()
        # Constants, variables and arguments are not among the entries.
        sources = (edge.source for entry in entries for edge in entry.inputs)
        for entry in in_order([*dict.fromkeys([*entries, *sources])], self._before):
            if self._folds(entry):
                self._constants.add(entry)

    @cached_property
    def steps(self) -> list[Entry]:
        """The nodes that are left to run."""
        gone = self._constants | self._fed
        return [entry for entry in self.entries if entry.wired and entry not in gone]

    def is_constant(self, edge: Edge) -> bool:
        """A variable that the model never writes counts: converters freeze it."""
        value = edge.fact.value
        is_known = value is not None and all(isinstance(it, int | float) for it in value)
        return edge.source in self._constants or (is_known and edge.source not in self._fed)

    def origin(self, edge: Edge) -> Edge:
        """The tensor outside, for an argument of a body that never changes."""
        while edge.source in self._passed:
            edge = self._passed[edge.source]
        return edge

    def _before(self, entry: Entry) -> list[Entry]:
        edges = [self._passed[entry]] if entry in self._passed else entry.inputs
        return [edge.source for edge in edges]

    def _folds(self, entry: Entry) -> bool:
        if entry in self._passed:
            return self.is_constant(self._passed[entry])
        if entry.is_stored:
            return entry not in self._written
        wired = entry.wired
        if not wired or not wired.op or entry in self._fed or entry.blocks or not entry.inputs:
            return False
        if "is_stateful" in wired.op.flags and entry.op != traits.READ:
            return False
        is_sized = all(self.is_constant(Edge(entry, port)) for port in range(wired.output_count))
        is_fixed = all(map(self.is_constant, entry.inputs))
        return (is_fixed or (is_sized and wired.output_count > 0)) and self._can_fold(entry)


def _unchanging_arguments(owner: Entry) -> dict[Entry, Edge]:
    found = {}
    is_loop = owner.op in traits.LOOPS
    given = owner.inputs[1:] if owner.op in traits.BRANCHES else owner.inputs
    for block in owner.blocks if is_loop or owner.op in traits.BRANCHES else ():
        for argument in block.arguments:
            place = _place(argument)
            if place < len(given) and (not is_loop or _is_handed_on(owner, place)):
                found[argument] = given[place]
    return found


def _place(argument: Entry) -> int:
    return [*argument.body.args].index(argument.local_name)


def _is_handed_on(loop: Entry, place: int) -> bool:
    returned = [edge.source for _, edge in loop.blocks[-1].returns[place : place + 1]]
    return all(it.is_argument and _place(it) == place for it in returned)
