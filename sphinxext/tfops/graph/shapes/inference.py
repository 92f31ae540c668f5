"""Infers every tensor's shape, following calls, branches and loops. The one owner of shapes."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from sphinxext.tfops.graph import bodies
from sphinxext.tfops.graph.model import Function, ShapesByNode
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes import nodes
from sphinxext.tfops.graph.shapes.call import Call, Misfit, Route
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    dims_of,
    dims_text,
    either,
    numbered,
    renewed,
    same_dims,
    symbols_in,
)
from sphinxext.tfops.graph.shapes.frames import MAX_ROUNDS, settle
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Endpoint, Wired

#: Past either limit, calls are no longer followed, and their results are what the file says.
MAX_CALL_DEPTH = 60
MAX_EXTRA_STEPS = 200_000


class Shapes:
    def __init__(
        self,
        program: Program,
        fed: Mapping[Endpoint, Dims | None] | None = None,
        told: ShapesByNode | None = None,
    ) -> None:
        """`fed` has the top-level tensors that a caller supplies, and `told` TensorFlow's word."""
        self.program = program
        self.fed = fed or {}
        self.told = told or {}
        self._calls: dict[tuple[Function, tuple[Fact, ...]], tuple[Call, list[int]]] = {}
        self._routes: dict[Route, Call] = {}
        self._active: set[Function] = set()
        self._steps_left = MAX_EXTRA_STEPS + 4 * sum(1 for _ in program.graph.all_nodes())

    @cached_property
    def main(self) -> Call:
        call = self._run(Call(self.program.main), ())
        # Resizing one variable may resize another that is assigned its value.
        for _ in range(MAX_ROUNDS):
            if not (resized := nodes.resized_variables(call)):
                break
            call = self._run(Call(call.body, resized={**call.resized, **resized}), ())
        return call

    def feeding(self, fed: Mapping[Endpoint, Dims | None]) -> "Shapes":
        shapes = Shapes(self.program, {**self.fed, **fed}, self.told)
        # A call depends only on its arguments, so one that the feeds don't reach stays as it is.
        shapes._calls = dict(self._calls)
        return shapes

    def is_run(self, route: Route | None, wired: Wired) -> bool:
        """False for a node in a branch that a constant condition rules out."""
        if wired.node.name in self.along(route).untaken:
            return False
        while route:
            untaken = self.along(route.caller).untaken
            if not untaken.isdisjoint([route.wired.node.name, (route.wired, route.function)]):
                return False
            route = route.caller
        return True

    def alone(self, function: Function) -> Call:
        """A function with only what it states of its own arguments."""
        return self._call(function, ())[0]

    def inner(self, call: Call, wired: Wired, function: Function) -> Call:
        """The use that a node makes of a function."""
        if (wired, function) not in call.inner:
            bound: Mapping[str, Endpoint] = {}
            for _, one, arguments in bodies.nested_bodies(self.program, wired):
                bound = arguments if one is function else bound
            names = self.program.body(function).args if bound and self._steps_left > 0 else ()
            # Whatever runs the function may cut or join its arguments, but not its variables.
            held = [call.fact(bound[name]).held if name in bound else () for name in names]
            call.inner[wired, function], _ = self._call(function, [Fact(held=one) for one in held])
        return call.inner[wired, function]

    def along(self, route: Route | None) -> Call:
        steps = []
        while route and route not in self._routes:
            steps.append(route)
            route = route.caller
        call = self._routes[route] if route else self.main
        for step in reversed(steps):
            call = self._routes[step] = self.inner(call, step.wired, step.function)
        return call

    def reached(
        self, *starts: Call, untaken: bool, through: Container[Wired] | None = None
    ) -> Iterator[Call]:
        """`starts`, and each use of a function that they lead to, once."""
        seen, pending = {*starts}, [*reversed(starts)]
        while pending:
            yield (call := pending.pop())
            for wired in call.body.callers:
                if through is not None and wired not in through:
                    continue
                for function in self.program.callees(wired.node):
                    if untaken or call.untaken.isdisjoint([wired.node.name, (wired, function)]):
                        inner = self.inner(call, wired, function)
                        pending += [] if inner in seen else [inner]
                        seen.add(inner)

    def in_every_use(self, function: Function) -> Call:
        """What holds of a function's tensors wherever the graph uses it."""
        first, *others = self._uses.get(function) or [self.alone(function)]
        if not others:
            return first
        outputs = dict(first.outputs)
        for call in others:
            for name, facts in call.outputs.items():
                outputs[name] = [*map(either, outputs.get(name, ()), facts)]
        return Call(first.body, outputs)

    @cached_property
    def _uses(self) -> dict[Function, list[Call]]:
        uses = defaultdict(list)
        for call in self.reached(self.main, untaken=True):
            if call.body.function:
                uses[call.body.function].append(call)
        return uses

    def _call(
        self, function: Function, arguments: Sequence[Fact]
    ) -> tuple[Call, dict[int, int] | None]:
        """For a call that was made before, also which symbols now stand in place of its own."""
        pattern, symbols = numbered(arguments)
        if known := self._calls.get((function, pattern)):
            return known[0], dict(zip(known[1], symbols, strict=True))
        self._active.add(function)
        call = self._run(Call(self.program.body(function)), arguments)
        self._active.discard(function)
        self._calls[function, pattern] = call, symbols
        return call, None

    def _results(
        self, call: Call, wired: Wired, function: Function | None, arguments: Sequence[Fact]
    ) -> list[Fact]:
        """Follows a node into a function. Nothing if it can't."""
        is_too_far = self._steps_left <= 0 or len(self._active) >= MAX_CALL_DEPTH
        if function is None or function in self._active or is_too_far:
            if function:  # An earlier round of a loop may have followed it, with other shapes.
                call.inner.pop((wired, function), None)
            return []
        self._steps_left -= (len(arguments) + len(function.signature.outputs)) // 4
        inner, replaced = self._call(function, arguments)
        call.inner[wired, function] = inner
        results = inner.results()
        return results if replaced is None else [renewed(fact, replaced) for fact in results]

    def _run(self, call: Call, arguments: Sequence[Fact]) -> Call:
        body = call.body
        for index, (name, argument) in enumerate(body.args.items()):
            fact = arguments[index] if index < len(arguments) else UNKNOWN
            stated = dims_of(body.function.arg_shapes.get(name)) if body.function else None
            if argument.dtype == "resource":  # Some releases state the shape of its variable.
                stated = stated and None
            try:
                call.outputs[name] = [fact._replace(dims=same_dims(fact.dims, stated))]
            except MisfitError:
                call.outputs[name] = [fact]
                message = f"The argument has the shape {dims_text(fact.dims)}"
                message += f", but its function states {dims_text(stated)}."
                call.misfit_arguments[name] = Misfit(message, is_stated=True)
        if body.has_back_edges:
            settle(call, self._evaluate)
        else:
            for wired in body.ordered:
                self._evaluate(call, wired)
        return call

    def _evaluate(self, call: Call, wired: Wired, looped: Fact | None = None) -> bool:
        """`looped` is what a loop's Merge has seen in all rounds. False past the limit of steps."""
        self._steps_left -= 1
        node = wired.node
        if call.untaken:
            # What was constant in a loop's first round may not be in the next.
            call.untaken.discard(node.name)
            if not nodes.is_run(call, wired):
                call.untaken.add(node.name)
        if call.misfits:
            call.misfits.pop(wired, None)
        if looped:
            facts = [looped, SCALAR]
        elif node.op in traits.STEERING or node.op in self.program.functions:
            facts = self._steer(call, wired)
        else:
            facts = nodes.by_rule(self.program, call, wired)
        facts = nodes.with_stated(call, wired, facts, self.told.get(node))
        if self.fed and call.body.function is None and node.name in self._fed_ports:
            facts = nodes.as_fed(wired, facts, self._fed_ports[node.name])
        # Where a name is used twice, the first node has it.
        if call.body.by_name[node.name] is wired:
            call.outputs[node.name] = [call.resized[wired]] if wired in call.resized else facts
        return self._steps_left > 0

    @cached_property
    def _fed_ports(self) -> dict[str, dict[int, Dims | None]]:
        ports: dict[str, dict[int, Dims | None]] = defaultdict(dict)
        for (name, port), dims in self.fed.items():
            ports[name][port] = dims
        return dict(ports)

    def _steer(self, call: Call, wired: Wired) -> list[Fact]:
        """The outputs of a node that calls, branches, loops or joins."""
        op = wired.node.op
        if op in traits.MERGES:
            return [nodes.merged(call, wired), SCALAR]
        inputs = call.inputs(wired)
        if op in traits.SWITCHES:
            facts = nodes.by_rule(self.program, call, wired)
            sides = [Endpoint(wired.node.name, port) for port in range(max(len(facts), 2))]
            call.untaken.difference_update(sides)
            if (side := nodes.choice(inputs[-1] if inputs else UNKNOWN)) is not None:
                del sides[side if 0 <= side < len(sides) else -1]
                call.untaken.update(sides)
            return facts
        if op in traits.BRANCHES:
            return self._branch(call, wired, inputs)
        if op in traits.LOOPS:
            return self._loop(call, wired, inputs)
        return self._results(call, wired, self.program.called_function(wired.node), inputs)

    def _branch(self, call: Call, wired: Wired, inputs: list[Fact]) -> list[Fact]:
        branches = bodies.branches(self.program, wired)
        call.untaken.difference_update((wired, one) for one in branches if one)
        chosen = nodes.choice(inputs[0]) if inputs else None
        if chosen is not None and branches:
            # A Case takes its last branch for any index out of range.
            index = int(chosen != 0) if wired.node.op in traits.IFS else chosen
            taken = branches[index if 0 <= index < len(branches) else -1]
            call.untaken.update((wired, one) for one in branches if one and one is not taken)
            branches = [taken]
        joined: list[Fact] | None = None
        for function in branches:
            results = self._results(call, wired, function, inputs[1:])
            joined = results if joined is None else [*map(either, joined, results)]
        return joined or []

    def _loop(self, call: Call, wired: Wired, inputs: list[Fact]) -> list[Fact]:
        condition, body = bodies.loop_parts(self.program, wired)
        unchanged = set(bodies.loop_invariants(self.program, body)) if body else set()
        carried = [
            fact if index in unchanged else fact._replace(value=None)
            for index, fact in enumerate(inputs)
        ]
        varying: set[Unknown] = set()
        for round_number in range(MAX_ROUNDS + 1):
            results = self._results(call, wired, body, carried)
            if len(results) != len(carried):
                for function in filter(None, (condition, body)):
                    call.inner.pop((wired, function), None)
                return []
            joined = [
                one if index in unchanged else either(one, result, varying)
                for index, (one, result) in enumerate(zip(carried, results, strict=True))
            ]
            if joined == carried:
                break
            carried = joined
            if round_number == MAX_ROUNDS - 1:
                carried = [it if at in unchanged else UNKNOWN for at, it in enumerate(inputs)]
        self._results(call, wired, condition, carried)
        # After the loop, a size that varied is no longer what it was in the last round.
        kept = set[int]().union(*map(symbols_in, inputs))
        return [
            renewed(fact, {symbol: symbol for symbol in symbols_in(fact) & kept})
            for fact in carried
        ]
