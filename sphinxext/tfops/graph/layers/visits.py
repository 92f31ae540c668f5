"""Splits a scope that a model enters more than once, so that layers form no false cycle."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.graph.walks import reach


def visits(flow: Dataflow, groups: Sequence[list[Entry]]) -> Iterator[tuple[int, list[Entry]]]:
    """Each group's number with its steps: in several pieces if data leaves it and comes back."""
    group_of = {step: number for number, steps in enumerate(groups) for step in steps}
    #: For each step, its users in other groups.
    takers: dict[Entry, list[Entry]] = {}
    for step, number in group_of.items():
        for source in flow.sources[step]:
            if group_of.get(source, number) != number:
                takers.setdefault(source, []).append(step)
    step_waits = Counter(step for users in takers.values() for step in users)
    group_waits = Counter(group_of[step] for users in takers.values() for step in users)
    left = [*map(deque, groups)]
    ready = [number for number in range(len(groups)) if not group_waits[number]]
    givers = sorted(takers, key=flow.position.__getitem__)
    # With no whole group ready, the first step that another waits for is ready all the same.
    forced = (group_of[giver] for giver in givers if giver in takers)
    while (number := ready.pop() if ready else next(forced, -1)) >= 0:
        steps, piece = left[number], []
        while steps and not step_waits[steps[0]]:
            piece.append(steps.popleft())
        if piece:
            yield number, piece
        for user in (user for step in piece for user in takers.pop(step, ())):
            step_waits[user] -= 1
            group_waits[group_of[user]] -= 1
            if not group_waits[group_of[user]]:
                ready.append(group_of[user])
    # Only a cycle of nodes leaves any.
    yield from ((number, [*steps]) for number, steps in enumerate(left) if steps)


def calls(flow: Dataflow, steps: list[Entry]) -> list[list[Entry]]:
    """Keras 2 traces all calls of a shared layer into one scope: copies that no edge joins."""
    uses = Counter(weight for step in steps for weight in flow.weights_of(step))
    if min(uses.values(), default=0) < 2:
        return [steps]
    near: dict[Entry, list[Entry]] = {step: [] for step in steps}
    for step in steps:
        for source in filter(near.__contains__, flow.sources[step]):
            near[step].append(source)
            near[source].append(step)
    copies: list[list[Entry]] = []
    seen: set[Entry] = set()
    for step in steps:
        if step not in seen:
            seen |= (joined := reach([step], near.__getitem__))
            copies.append(sorted(joined, key=flow.position.__getitem__))
    made_of = {frozenset((it.op, *flow.weights_of(it)) for it in copy) for copy in copies}
    # The branches for training and for inference are alike too, but take the same data.
    inputs = {tuple(flow.sources[copy[0]]) for copy in copies}
    return copies if len(made_of) == 1 and len(inputs) == len(copies) else [steps]
