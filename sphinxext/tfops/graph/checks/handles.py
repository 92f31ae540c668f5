"""What a node asks of the variable or the table that its handle stands for."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from sphinxext.tfops.graph.checks.finding import Loaders, quoted
from sphinxext.tfops.graph.checks.reach import FILL, MAKE, Reach, is_followed
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Verdict
from sphinxext.tfops.graph.loading import ObjectGraph
from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.ops import loaders, traits
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.shapes.inference import MAX_CALL_DEPTH, MAX_EXTRA_STEPS
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.values import DType

#: For each of some tensors, the node that made it, if it is a handle and that is known.
Makers: TypeAlias = tuple[Wired | None, ...]

_LINE_NUMBER, _WHOLE_LINE = -1, -2


def handle_faults(reach: Reach) -> Iterator[Verdict]:
    tracer = _Tracer(reach)
    tracer.trace(reach.program.main, (), reach.importing, reach.importing)
    if reach.rebuilding and (objects := reach.program.graph.loading.object_graph):
        _trace_objects(reach, objects, tracer)
    yield from tracer.verdicts


def _trace_objects(reach: Reach, graph: ObjectGraph, tracer: "_Tracer") -> None:
    """Python makes each table by one function, and fills it by another that has captured it."""
    for index, saved in enumerate(graph.objects):
        table = None
        for function in reach.startup_methods(saved, MAKE):
            table = next(iter(tracer.call(function, (), WHEN_RUN, reach.rebuilding)), None)
        for function in reach.startup_methods(saved, FILL):
            captures = graph.traces[function.name].captures if function.name in graph.traces else ()
            if len(captures) == len(function.signature.inputs):
                given = tuple(table if captured == index else None for captured in captures)
                tracer.call(function, given, WHEN_RUN, reach.rebuilding)


class _Tracer:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._results: dict[tuple[Function, Makers, Loaders, Loaders], Makers] = {}
        self._depth = 0
        self._steps_left = MAX_EXTRA_STEPS
        self.verdicts: list[Verdict] = []

    def trace(
        self, body: Body, arguments: Sequence[Wired | None], inferring: Loaders, caller: Loaders
    ) -> Makers:
        """`inferring` have followed the handles here, and `caller` may run this use of the body."""
        makers = {
            Endpoint(name, 0): it for name, it in zip(body.args, arguments, strict=False) if it
        }
        for wired in body.ordered:
            node = wired.node
            if not wired.inputs and (node.op == traits.HANDLE or traits.TABLES.fullmatch(node.op)):
                makers[Endpoint(node.name, 0)] = wired
            given = tuple(map(makers.get, wired.inputs)) if makers else ()
            passed: Makers = ()
            if callee := body.program.called_function(node):
                following = inferring - self._reach.rebuilding if is_followed(node) else WHEN_RUN
                passed = self.call(callee, given, following, caller & self._reach.running(node))
            elif node.op in loaders.HANDLE_CARRIERS:
                passed = given[:1] * 2 if node.op in traits.SWITCHES else given
            elif given and given[0]:
                self._check(wired, given[0], inferring, caller & self._reach.running(node))
            makers.update({Endpoint(node.name, port): it for port, it in enumerate(passed) if it})
        return tuple(makers.get(endpoint) for _, endpoint in body.returns)

    def call(self, callee: Function, given: Makers, inferring: Loaders, caller: Loaders) -> Makers:
        key = callee, given, inferring, caller
        if key not in self._results and self._steps_left > 0 and self._depth < MAX_CALL_DEPTH:
            self._results[key] = ()
            self._steps_left -= len(callee.nodes) + len(given)
            self._depth += 1
            self._results[key] = self.trace(
                self._reach.program.body(callee), given, inferring, caller
            )
            self._depth -= 1
        return self._results.get(key, ())

    def _check(self, wired: Wired, maker: Wired, inferring: Loaders, running: Loaders) -> None:
        if maker.node.op == traits.HANDLE:
            # A variable takes the type of its first value, so only the importer is sure to object.
            if inferring and (message := _variable_fault(wired, maker)):
                self.verdicts.append(Verdict(wired, inferring, "handle-type", message))
        elif message := next(_table_faults(wired, maker), ""):
            self.verdicts.append(Verdict(wired, running, "handle-type", message))


def _differ(first: object, second: object) -> bool:
    return isinstance(first, DType) and isinstance(second, DType) and first != second


def _variable_fault(wired: Wired, variable: Wired) -> str:
    asked, held = wired.attr("dtype"), variable.attr("dtype")
    if wired.node.op not in loaders.TYPED_ACCESSES or not _differ(asked, held):
        return ""
    return f"Attribute 'dtype' is {asked!s}, but variable {quoted(variable.node.name)} is {held!s}."


def _table_faults(wired: Wired, table: Wired) -> Iterator[str]:
    op = wired.node.op
    for side, types in (("key", ("Tkey", "Tin")), ("value", ("Tval", "Tout"))):
        if not isinstance(held := table.attr(f"{side}_dtype"), DType):
            continue
        but = f"but the {side}s of the table {quoted(table.node.name)} are {held}."
        if op in loaders.TEXT_TABLE_FILLS:
            column = wired.attr(f"{side}_index")
            if column == _LINE_NUMBER and held != "int64":
                yield f"Its {side}s are line numbers, which are int64, {but}"
            elif column == _WHOLE_LINE and not held.startswith(("string", "int", "uint")):
                yield f"Its {side}s are whole lines, which are strings or integers, {but}"
        for attr in types if op in traits.TABLE_FILLS else ():
            if _differ(given := wired.attr(attr), held):
                yield f"Attribute {quoted(attr)} is {given!s}, {but}"
