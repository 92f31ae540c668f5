"""Goes round each TensorFlow 1 loop until its shapes stop changing, and only then on."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce

from sphinxext.tfops.graph import bodies
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.shapes.call import Call
from sphinxext.tfops.graph.shapes.facts import (
    FIRST_FLOW,
    UNKNOWN,
    Fact,
    either,
    renewed,
    symbols_in,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Endpoint, Wired

#: A loop's variable whose shape has changed this often is unknown.
MAX_ROUNDS = 6
#: The oldest tensor arrays give no flow of their own, so it starts as this constant.
_ZERO = Fact((), (0.0,))


@dataclass(slots=True)
class _Variable:
    """What the Merge at the head of a loop has seen in all rounds."""

    entering: list[Endpoint]
    returning: list[Endpoint]
    is_unchanged: bool
    fact: Fact | None = None
    rounds: int = 0
    varying: set[Unknown] = field(default_factory=set)

    def next_round(self, call: Call) -> Fact:
        facts = [*map(call.fact, self.entering)] or [UNKNOWN]
        if self.is_unchanged:
            return reduce(either, facts)
        facts = [FIRST_FLOW if fact == _ZERO else fact._replace(value=None) for fact in facts]
        if self.fact is not None:
            returned = (call.fact(end) for end in self.returning if end.node in call.outputs)
            facts = [self.fact, *facts, *returned]
        fact = reduce(lambda one, other: either(one, other, self.varying), facts)
        self.rounds += self.fact not in (None, fact)
        self.fact = UNKNOWN if self.rounds >= MAX_ROUNDS else fact
        return self.fact


def settle(call: Call, evaluate: Callable[[Call, Wired, Fact | None], bool]) -> None:
    """`evaluate` takes what a loop's Merge gives, and says whether there is time for more."""
    body = call.body
    order = body.in_dependency_order(last=traits.EXITS)
    position = {wired: index for index, wired in enumerate(order)}
    followers: list[list[int]] = [[] for _ in order]
    heads: list[list[int]] = [[] for _ in order]
    variables: dict[int, _Variable] = {}
    for index, wired in enumerate(order):
        entering, returning = bodies.merge_inputs(body, wired)
        if returning:
            is_unchanged = all(
                bodies.source_of(body, end).node == wired.node.name for end in returning
            )
            variables[index] = _Variable(entering, returning, is_unchanged)
        for end in returning:
            heads[position[body.by_name[end.node]]].append(index)
        for producer in body.producers(wired):
            if position[producer] < index and index not in heads[position[producer]][-1:]:
                followers[position[producer]].append(index)

    varying: set[int] = set()
    due, queued, has_time = [*range(len(order))], set(range(len(order))), True
    # The Merges that a round has fed. They wait for its end, so that all go round together.
    fed_back: set[int] = set()
    while due or fed_back:
        if fed_back and (not due or order[due[0]].node.op in traits.EXITS):
            for index in fed_back - queued:
                heapq.heappush(due, index)
            queued |= fed_back
            fed_back.clear()
        queued.discard(index := heapq.heappop(due))
        wired, looped = order[index], None
        name = wired.node.name
        if variable := variables.get(index):
            looped = variable.next_round(call) if has_time else UNKNOWN
            varying.update(size.symbols[0] for size in variable.varying)
        before = _state(call, name)
        has_time = evaluate(call, wired, looped)
        if wired.node.op in traits.EXITS and (facts := call.outputs.get(name)):
            # After the loop, a size that varied is no longer what it was in the last round.
            kept = {symbol: symbol for symbol in symbols_in(facts[0]) - varying}
            call.outputs[name] = [renewed(facts[0], kept)]
        if _state(call, name) != before:
            fed_back.update(heads[index])
            for later in followers[index]:
                if later not in queued:
                    queued.add(later)
                    heapq.heappush(due, later)


def _state(call: Call, name: str) -> tuple[object, ...]:
    """All that a node's followers go by."""
    facts = call.outputs.get(name)
    ports = range(max(len(facts or ()), 2) if call.untaken else 0)
    return facts, *(port for port in ports if call.is_untaken(Endpoint(name, port)))
