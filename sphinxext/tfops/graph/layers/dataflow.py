"""Tells the nodes that work on a model's data from those that only serve them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from sphinxext.tfops.graph.ops import layer_parts, traits
from sphinxext.tfops.graph.views.loop_arguments import loop_ports
from sphinxext.tfops.graph.views.model import Block, Edge, Entry
from sphinxext.tfops.graph.walks import in_order, reach

#: Bounds on what one node can lead to through serving nodes, which keep the work linear.
_MAX_SEARCHED, _MAX_SOURCES = 100, 64


def _goes_round(edge: Edge) -> bool:
    return edge.source.op in traits.NEXT_ITERATIONS


class Dataflow:
    def __init__(
        self,
        main: Block,
        inputs: Iterable[Entry],
        outputs: Sequence[Edge],
        weights: Container[Entry],
    ) -> None:
        self.entries = [*main.walk()]
        self.inputs = dict.fromkeys(inputs)
        self._weights = weights
        #: The tensors whose values each entry needs. No edge here goes round a loop.
        self.feeds: dict[Entry, list[Edge]] = defaultdict(list)
        self._fed_back: dict[Entry, list[Edge]] = defaultdict(list)
        #: For each entry of a branch, the tensor that decides whether it runs.
        self.conditions: dict[Entry, Edge] = {}
        for entry in self.entries:
            if entry not in self.inputs:
                self._connect(entry)
        self.results = {edge.source for edge in outputs}
        self.data = self._data(self.results)
        position = {entry: index for index, entry in enumerate(self.entries)}
        ordered = in_order(
            sorted(self.data, key=lambda entry: position.get(entry, -1)),
            lambda entry: (edge.source for edge in self.feeds[entry]),
        )
        #: For each data entry, the nearest steps and inputs that it takes data from.
        self.sources: dict[Entry, list[Entry]] = {}
        self._port_sources: dict[Edge, list[Entry]] = {}
        self.users: dict[Entry, list[Entry]] = defaultdict(list)
        #: The data entries that do more than carry a tensor along, in order.
        self.steps: list[Entry] = []
        self._is_step: set[Entry] = set()
        for entry in ordered:
            self._place(entry)
        self.position = {step: index for index, step in enumerate(self.steps)}
        self._weights_of = {step: self.weights_in(step.inputs) for step in self.steps}
        #: The steps that are the heart of a layer: a product, lookup or the like, with weights.
        self.anchors = {
            step for step in self.steps if step.op in layer_parts.ANCHORS and self.weights_of(step)
        }

    def _connect(self, entry: Entry) -> None:
        op, edges = entry.op, entry.inputs
        if op in traits.SHAPE_READERS:
            return
        if op in traits.MERGES:
            self._fed_back[entry] = [*filter(_goes_round, edges)]
            edges = [edge for edge in edges if not _goes_round(edge)]
        elif op in traits.SWITCHES:
            edges = edges[:1]
        elif op in traits.EXITS and edges and edges[0].source.inputs:
            merge = edges[0].source.inputs[0].source
            edges = [*edges, *filter(_goes_round, merge.inputs[:2])]
        elif entry.blocks:
            edges = self._connect_bodies(entry)
        self.feeds[entry] = edges

    def _connect_bodies(self, owner: Entry) -> list[Edge]:
        """An owner of bodies follows them: its inputs go to their arguments."""
        is_loop, ports = owner.op in traits.LOOPS, loop_ports(owner)
        for argument in (argument for block in owner.blocks for argument in block.arguments):
            place = ports.get(argument, 0)
            self.feeds[argument] = owner.inputs[place : place + 1]
            if is_loop:
                returned = owner.blocks[-1].returns[place : place + 1]
                self._fed_back[argument] = [edge for _, edge in returned]
        if owner.op in traits.BRANCHES and owner.inputs:
            inside = (entry for block in owner.blocks for entry in block.entries)
            self.conditions.update(dict.fromkeys(inside, owner.inputs[0]))
        returns = [edge for block in owner.blocks for _, edge in block.returns]
        return returns if is_loop else [*owner.inputs[:1], *returns]

    def _before(self, entry: Entry) -> list[Entry]:
        return [edge.source for edge in (*self.feeds[entry], *self._fed_back.get(entry, ()))]

    def deciding(self) -> set[Entry]:
        """The data that only chooses a branch. Where a Switch does that, this is no data."""

        def values(entry: Entry) -> list[Entry]:
            is_branch = entry.op in traits.BRANCHES and entry.blocks and entry.inputs
            return self._before(entry)[1:] if is_branch else self._before(entry)

        return self.data - reach(self.results, values)

    def _data(self, results: set[Entry]) -> set[Entry]:
        needed = reach(results, self._before)
        after: dict[Entry, list[Entry]] = defaultdict(list)
        for entry in needed:
            for source in self._before(entry):
                after[source].append(entry)
        # A table of positions is looked up without any input, and is a layer all the same.
        starts = [
            entry
            for entry in needed
            if entry in self.inputs or (entry.op in layer_parts.ANCHORS and self._looks_up(entry))
        ]
        data = reach(starts, after.__getitem__)
        if data.isdisjoint(results):
            return {entry for entry in needed if entry in results or not entry.is_stored}
        return data | results

    def _looks_up(self, entry: Entry) -> bool:
        return any(edge.source in self._weights for edge in entry.inputs[:2]) and any(
            not edge.source.is_stored for edge in entry.inputs[:2]
        )

    def _place(self, entry: Entry) -> None:
        self.sources[entry] = sources = self._behind(self.feeds[entry])
        if entry.blocks and entry not in self.inputs:
            for port, found in enumerate(self._sources_by_port(entry)):
                self._port_sources[Edge(entry, port)] = found
        is_own_work = entry.wired and not (entry.blocks or entry.folded or entry in self.inputs)
        if is_own_work and not layer_parts.is_carrier(entry.op):
            self.steps.append(entry)
            self._is_step.add(entry)
            for source in sources:
                self.users[source].append(entry)

    def _sources_by_port(self, owner: Entry) -> Iterator[list[Entry]]:
        """A result comes from what the bodies return for it, and from what steers them."""
        if owner.op in traits.LOOPS:
            bodies = owner.blocks[-1:]
            steering = [edge for block in owner.blocks[:-1] for _, edge in block.returns[:1]]
            # A state that nothing takes after the loop is there for the later rounds.
            steering += [
                last
                for port, (first, (_, last)) in enumerate(
                    zip(owner.inputs, bodies[0].returns, strict=False)
                )
                if port not in owner.consumers and self.origins(first) != self.origins(last)
            ]
        else:
            bodies, steering = owner.blocks, owner.inputs[:1]
        shared = self._behind(steering)[:_MAX_SOURCES]
        for returned in zip(*(block.returns for block in bodies), strict=False):
            yield [*dict.fromkeys([*self._behind(edge for _, edge in returned), *shared])]

    def _behind(self, edges: Iterable[Edge]) -> list[Entry]:
        return [*{it: None for edge in edges for it in self.origins(edge)[:_MAX_SOURCES]}]

    def origins(self, edge: Edge) -> list[Entry]:
        """Its source if that is a step or an input, else those whose data it carries."""
        entry = edge.source
        if entry in self._is_step or entry in self.inputs:
            return [entry]
        return self._port_sources.get(edge) or self.sources.get(entry, [])

    def serving(self, edges: Iterable[Edge], data: Container[Entry] | None = None) -> list[Entry]:
        """The entries that these tensors are made of, as far as no data goes into them."""
        data = self.data if data is None else data
        found = dict.fromkeys(edge.source for edge in edges if edge.source not in data)
        pending = [*found][::-1]
        while pending and len(found) < _MAX_SEARCHED:
            for source, _ in self.feeds.get(pending.pop(), ()):
                if source not in found and source not in data:
                    found[source] = None
                    pending.append(source)
        return [*found]

    def weights_in(self, edges: Iterable[Edge]) -> list[Entry]:
        return [entry for entry in self.serving(edges) if entry in self._weights]

    def weights_of(self, step: Entry) -> list[Entry]:
        return self._weights_of[step]
