"""Follows a tensor back to its constants, through calls, branches, loops and variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from sphinxext.tfops.graph.model import Function, Node
from sphinxext.tfops.graph.ops.traits import BRANCHES, IDENTITIES, LOOPS, OVERWRITES
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.wiring import Endpoint, Wired

Located: TypeAlias = tuple[Body, Endpoint]


def constants_behind(program: Program, tensors: Iterable[Located]) -> set[Node]:
    """The constants from which these tensors may be computed, at any call of their functions."""
    steps = _Steps(program)
    seen = set(tensors)
    pending = [*seen]
    while pending:
        for earlier in steps.before(*pending.pop()):
            if earlier not in seen:
                seen.add(earlier)
                pending.append(earlier)
    reached = (body.by_name.get(end.node) for body, end in seen)
    return {wired.node for wired in reached if wired and wired.constant}


class _Steps:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.callers: dict[Function, list[tuple[Body, Wired]]] = defaultdict(list)
        self.assigned: dict[Located, list[Located]] = defaultdict(list)
        #: Of each function's arguments.
        self.positions: dict[Body, dict[str, int]] = {}
        for body in (program.main, *map(program.body, program.graph.functions)):
            self.positions[body] = {name: index for index, name in enumerate(body.args)}
            for wired in body.nodes:
                for function in program.callees(wired.node):
                    self.callers[function].append((body, wired))
                if wired.node.op in OVERWRITES and len(wired.inputs) == 2:
                    self.assigned[body, wired.inputs[0]].append((body, wired.inputs[1]))

    def before(self, body: Body, end: Endpoint) -> Iterator[Located]:
        yield from self.assigned.get((body, end), ())
        if wired := body.by_name.get(end.node):
            yield from self._before_output(body, wired, end.port)
        elif body.function and end.node in body.args:
            yield from self._passed(body.function, self.positions[body][end.node] - len(body.args))

    def _before_output(self, body: Body, wired: Wired, port: int) -> Iterator[Located]:
        is_loop, is_matched = wired.node.op in LOOPS, self._passes_in_order(wired)
        condition = wired.node.attrs.get("cond") if is_loop else None
        for function in self.program.callees(wired.node):
            if function.name != getattr(condition, "name", None):
                callee = self.program.body(function)
                results = callee.returns[port : port + 1] if is_matched else callee.returns
                yield from ((callee, end) for _, end in results)
        if is_loop or wired.node.op == IDENTITIES:
            yield from ((body, end) for end in wired.inputs[port : port + 1])
        elif not is_matched:
            yield from ((body, end) for end in wired.inputs)

    def _passed(self, function: Function, index: int) -> Iterator[Located]:
        """`index` is negative: a branch's first input, which picks it, is no argument."""
        for body, caller in self.callers[function]:
            if not self._passes_in_order(caller) or -index > len(caller.inputs):
                yield from ((body, end) for end in caller.inputs)
            elif caller.node.op in LOOPS:
                # A loop variable has the values that the loop may put out.
                yield body, Endpoint(caller.node.name, len(caller.inputs) + index)
            else:
                yield body, caller.inputs[index]
        # No node need call a saved function.
        saved = self.program.graph.saved
        captures = saved.captures.get(function.name, ())
        if -index <= len(captures) and captures[index] in saved.nodes:
            yield self.program.main, Endpoint(saved.nodes[captures[index]], 0)

    def _passes_in_order(self, wired: Wired) -> bool:
        node = wired.node
        return node.op in LOOPS or node.op in BRANCHES or bool(self.program.called_function(node))
