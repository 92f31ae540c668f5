"""Finds layers among steps that no scope holds together."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.kinds import kind_of
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.run import Run
from sphinxext.tfops.graph.layers.summary import main_ops
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Entry

MAX_RUN = 14
#: The most times that a spelled-out activation or normalisation takes its input.
_MAX_USES = 4


def loose_runs(flow: Dataflow, loose: Sequence[Entry]) -> Iterator[tuple[list[Entry], Kind]]:
    """From each step that is left, the longest run that is a known layer; else the step alone."""
    free = set(loose)
    for first in loose:
        if first not in free:
            continue
        for steps in (*reversed([*_closed_runs(flow, first, free)]), [first]):
            if kind := kind_of(Run(flow, steps)):
                break
        free.difference_update(steps)
        yield steps, kind or main_ops(steps)


def _closed_runs(flow: Dataflow, first: Entry, free: Container[Entry]) -> Iterator[list[Entry]]:
    """The runs from a step that only their last step's output leaves, the shortest first."""
    known = {first}
    if first not in flow.anchors:
        sources = flow.sources[first]
        if len(sources) != 1 or not 1 < len(flow.users[sources[0]]) <= _MAX_USES:
            return
        known.add(sources[0])

    def can_follow(step: Entry) -> bool:
        is_open = step in free and step not in known and step.op not in parts.ANCHORS
        return is_open and all(source in known for source in flow.sources[step])

    def is_used_up(step: Entry) -> bool:
        return 0 < uses[step] == len(flow.users[step]) and step not in flow.results

    # No run can hold a step that has this many sources, so none closes around what feeds it.
    if any(len(flow.sources[user]) > MAX_RUN for user in flow.users[first][:MAX_RUN]):
        return
    steps = [first]
    uses: Counter[Entry] = Counter()
    pending = [user for source in known for user in flow.users[source][:MAX_RUN]]
    pending.sort(key=flow.position.__getitem__)
    while len(steps) < MAX_RUN and (step := next(filter(can_follow, pending), None)):
        steps.append(step)
        known.add(step)
        pending += flow.users[step][:MAX_RUN]
        uses.update(flow.sources[step])
        if step.op not in parts.LAYOUT and all(map(is_used_up, steps[:-1])):
            yield [*steps]
