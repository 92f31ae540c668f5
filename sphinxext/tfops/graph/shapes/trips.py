"""How often a loop goes round, where its condition counts up or down to a known bound."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sphinxext.tfops.graph import bodies
from sphinxext.tfops.graph.ops import counting
from sphinxext.tfops.graph.shapes.call import Call
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.wiring import Endpoint, Wired

_MAX_STEPS = 16


class _Counter(NamedTuple):
    start: int
    step: int


def function_loop_trips(call: Call, wired: Wired) -> int | None:
    """For a While."""
    condition, body = bodies.loop_parts(call.body.program, wired)
    tested = call.inner.get((wired, condition)) if condition else None
    stepped = call.inner.get((wired, body)) if body else None
    if not tested or not stepped or len(tested.body.returns) != 1:
        return None
    variables = zip(
        tested.body.args, stepped.body.args, stepped.body.returns, call.inputs(wired), strict=False
    )
    by_name = {name: rest for name, *rest in variables}

    def counter(endpoint: Endpoint) -> _Counter | None:
        match by_name.get(endpoint.node):
            case [str(name), (_, Endpoint() as result), Fact() as first]:
                return _counter(first, stepped, result, name)
        return None

    return _trips(tested, tested.body.returns[0][1], counter)


def frame_trips(call: Call, condition: Wired) -> int | None:
    """For the LoopCond of a TensorFlow 1 loop."""

    def counter(endpoint: Endpoint) -> _Counter | None:
        merge = call.body.by_name.get(endpoint.node)
        match bodies.merge_inputs(call.body, merge) if merge else None:
            case [first], [following]:
                return _counter(call.fact(first), call, following, endpoint.node)
        return None

    return _trips(call, condition.inputs[0], counter) if condition.inputs else None


def _source(call: Call, endpoint: Endpoint) -> tuple[Endpoint, Wired | None]:
    source = bodies.source_of(call.body, endpoint)
    return source, call.body.by_name.get(source.node)


def _integer(fact: Fact) -> int | None:
    value = fact.value[0] if fact.value and len(fact.value) == 1 else None
    return value if type(value) is int else None


def _counter(first: Fact, call: Call, following: Endpoint, variable: str) -> _Counter | None:
    start, (_, update) = _integer(first), _source(call, following)
    if start is None or not update or update.node.op not in counting.STEPS:
        return None
    if len(update.inputs) != 2:
        return None
    sign = counting.STEPS[update.node.op]
    for own, other in (update.inputs, update.inputs[::-1])[: 2 if sign > 0 else 1]:
        if _source(call, own)[0].node == variable and (step := _integer(call.fact(other))):
            return _Counter(start, sign * step)
    return None


def _tests(call: Call, endpoint: Endpoint) -> Iterator[Wired | None]:
    """The parts of a condition that must all hold."""
    pending = [endpoint]
    for _ in range(_MAX_STEPS):
        if not pending:
            return
        _, wired = _source(call, pending.pop())
        if wired and wired.node.op == counting.BOTH:
            pending += wired.inputs
        else:
            yield wired
    yield None


def _trips(
    call: Call, condition: Endpoint, counter_of: Callable[[Endpoint], _Counter | None]
) -> int | None:
    counts = []
    for test in _tests(call, condition):
        if not test or test.node.op not in counting.COMPARISONS or len(test.inputs) != 2:
            return None
        direction, is_inclusive = counting.COMPARISONS[test.node.op]
        variable, limit = test.inputs
        if _integer(call.fact(variable)) is not None:
            variable, limit, direction = limit, variable, -direction
        counter, bound = counter_of(_source(call, variable)[0]), _integer(call.fact(limit))
        if counter is None or bound is None or counter.step * direction < 0:
            return None
        distance = (bound - counter.start) * direction + is_inclusive
        counts.append(max(-(-distance // abs(counter.step)), 0))
    return min(counts, default=None)
