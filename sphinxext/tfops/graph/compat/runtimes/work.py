"""What a converter has to deal with: the nodes that run, less those that fold into constants."""

from collections.abc import Callable, Iterable

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Edge, Entry, Terminal, View
from sphinxext.tfops.graph.walks import in_order


class Work:
    def __init__(self, view: View, entries: list[Entry], can_fold: Callable[[Entry], bool]) -> None:
        """`entries` are the model's own, with its calls followed and its bodies nested.

        `can_fold` says whether the converter works a node out, once all its inputs are constant.
        """
        self.view = view
        self.entries = entries
        self._fed = sources_of(view.inputs)
        self._written = {
            entry.inputs[0].source
            for entry in entries
            if entry.inputs and traits.WRITERS.fullmatch(entry.op)
        }
        self._constants: set[Entry] = set()
        for entry in in_order(with_sources(entries), lambda it: [one.source for one in it.inputs]):
            if entry.is_stored:
                if entry not in self._written:
                    self._constants.add(entry)
            elif self._is_decided(entry) and can_fold(entry):
                self._constants.add(entry)
        gone = self._constants | self._fed
        #: The nodes that are left to run, in order.
        self.steps = dict.fromkeys(it for it in entries if it.wired and it not in gone)

    def is_constant(self, edge: Edge) -> bool:
        """A variable that the model never writes counts: converters freeze it."""
        source = edge.source
        return source in self._constants or (edge.fact.is_constant() and source not in self._fed)

    def _is_decided(self, entry: Entry) -> bool:
        """Whether its inputs are all constant, or else its results follow from their shapes."""
        wired = entry.wired
        if not wired or not wired.op or entry in self._fed or entry.blocks or not entry.inputs:
            return False
        if wired.op.is_stateful and entry.op != traits.READ:
            return False
        if all(map(self.is_constant, entry.inputs)):
            return True
        ports = range(wired.output_count)
        return bool(ports) and all(Edge(entry, port).fact.is_constant() for port in ports)


def sources_of(terminals: Iterable[Terminal]) -> set[Entry]:
    return {edge.source for terminal in terminals for edge in terminal.edges}


def with_sources(entries: list[Entry]) -> list[Entry]:
    """Adds the constants, variables and arguments, which a view shows only as inputs."""
    return [*dict.fromkeys([*entries, *(edge.source for it in entries for edge in it.inputs)])]
