"""Cycles. Only the edge from a NextIteration to a Merge may close one."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from sphinxext.tfops.graph.checks.finding import through
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.ops.traits import MERGES
from sphinxext.tfops.graph.program import Body, is_back_edge
from sphinxext.tfops.graph.wiring import Wired

_Item = TypeVar("_Item")


def first_cycle(awaited: Mapping[_Item, Iterable[_Item]]) -> list[_Item]:
    """The members of one cycle, each awaited by the next; nothing if there is no cycle."""
    try:
        TopologicalSorter(awaited).prepare()
    except CycleError as error:
        return list(error.args[1][:-1])
    return []


def check_cycles(scope: Scope) -> None:
    """Reports one cycle of the body, if it has any."""
    body = scope.body
    if _is_in_order(body):
        return
    if cycle := first_cycle({wired: _awaited(body, wired) for wired in body.nodes}):
        first, *others = cycle
        message = f"The node feeds itself{through([wired.node.name for wired in others])}"
        message += "; only an edge from 'NextIteration' to 'Merge' may close a loop."
        scope.report(scope.building, "cycle", message, first)


def _is_in_order(body: Body) -> bool:
    """Whether each node could be put after its inputs: a quick proof of no cycle."""
    seen = set(body.args)
    for wired in body.ordered:
        for name, _ in wired.inputs:
            if name not in seen:
                return False
        if not seen.issuperset(wired.controls):
            return False
        seen.add(wired.node.name)
    return True


def _awaited(body: Body, wired: Wired) -> list[Wired]:
    """The nodes that must be there before this one can be."""
    awaited = [body.by_name[name] for name in wired.controls if name in body.by_name]
    for name, _ in wired.inputs:
        producer = body.by_name.get(name)
        # A data input from a node with no outputs makes no edge.
        has_outputs = producer and (producer.output_slots or not producer.op)
        if producer and has_outputs and not is_back_edge(producer.node, wired.node):
            awaited.append(producer)
    return awaited


def check_loop_entries(scope: Scope) -> None:
    by_name = scope.body.by_name

    def comes_back(name: str, merge: Wired) -> bool:
        return name in by_name and is_back_edge(by_name[name].node, merge.node)

    for wired in scope.body.nodes:
        if wired.node.op not in MERGES:
            continue
        entries = sum(not comes_back(name, wired) for name, _ in wired.inputs)
        if entries not in (1, len(wired.inputs)):
            message = "A loop's 'Merge' needs one input that is not from 'NextIteration'"
            scope.report(scope.building, "loop-entry", f"{message}, but has {entries:,}.", wired)
        elif any(comes_back(name, wired) for name in wired.controls):
            message = "A 'Merge' can't have a control input from 'NextIteration'."
            scope.report(scope.building, "loop-entry", message, wired)
