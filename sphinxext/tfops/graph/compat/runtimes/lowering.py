"""What is left of branches and loops once they are lowered into the graph around them."""

from collections.abc import Iterator

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.loop_arguments import loop_ports
from sphinxext.tfops.graph.views.model import Edge, Entry, View
from sphinxext.tfops.graph.walks import reach

#: Stands for a node that runs though none of its outputs is used.
_EFFECT = -1


def still_needed(view: View, entries: list[Entry]) -> list[Entry]:
    """Without the nodes that only compute an unused result of a branch or a loop."""
    carried = {it: Edge(loop, port) for loop in entries for it, port in loop_ports(loop).items()}

    def before(edge: Edge) -> Iterator[Edge]:
        entry, port = edge
        if entry in carried:
            yield carried[entry]
        elif port == _EFFECT:
            yield from _always_needed(entry)
        else:
            yield Edge(entry, _EFFECT)
            if entry.op in traits.LOOPS:
                yield from entry.inputs[port : port + 1]
            for block in entry.blocks if _is_lowered(entry) else ():
                yield from (returned for _, returned in block.returns[port : port + 1])

    returned = {edge.source for it in entries for block in it.blocks for _, edge in block.returns}
    awaited = {other for entry in entries for other in entry.controls}
    start = [edge for terminal in view.outputs for edge in terminal.edges]
    start += (
        Edge(entry, _EFFECT)
        for entry in entries
        if entry in awaited or not (entry.consumers or entry in returned)
    )
    needed = {edge.source for edge in reach(start, before)}
    return [entry for entry in entries if entry in needed]


def _is_lowered(entry: Entry) -> bool:
    return bool(entry.blocks) and (entry.op in traits.LOOPS or entry.op in traits.BRANCHES)


def _always_needed(entry: Entry) -> list[Edge]:
    if not _is_lowered(entry):
        return [*entry.inputs, *(edge for block in entry.blocks for _, edge in block.returns)]
    if entry.op in traits.LOOPS:
        return [edge for _, edge in entry.blocks[0].returns]
    return entry.inputs[:1]
