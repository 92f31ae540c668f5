"""Which nodes only pass a value on, and which hold bodies."""

from collections.abc import Iterator

from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Body, Program, is_back_edge
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.values import Func, Value

# Ops whose bodies take the node's own inputs, from this one on.
_FIRST_PASSED_INPUT = {**dict.fromkeys(traits.BRANCHES, 1), **dict.fromkeys(traits.LAUNCHERS, 0)}
_CAPTURES = ("other_arguments", "captured_inputs")
_TITLES = {"then_branch": "then", "else_branch": "else", "cond": "condition", "f": "function"}
_TITLE_ORDER = ("then", "condition")
_CARRIERS = traits.SWITCHES | traits.NEXT_ITERATIONS | {traits.IDENTITY}
_MAX_CARRIERS = 16


def passed_input(wired: Wired, port: int) -> Endpoint | None:
    """The input that a node hands on unchanged at this port, if that is all it does."""
    op = wired.node.op
    # Enter brings a weight into a TensorFlow 1 loop.
    passes = op in traits.PASS_THROUGH or (op in traits.ENTERS and wired.attr("is_constant"))
    return wired.inputs[port] if passes and port < len(wired.inputs) else None


def source_of(body: Body, endpoint: Endpoint) -> Endpoint:
    """Where a value comes from, past the nodes that hand it on within a loop."""
    for _ in range(_MAX_CARRIERS):
        wired = body.by_name.get(endpoint.node)
        if wired and wired.inputs and wired.node.op in _CARRIERS:
            endpoint = wired.inputs[0]
        elif wired and wired.node.op == traits.IDENTITIES and endpoint.port < len(wired.inputs):
            endpoint = wired.inputs[endpoint.port]
        else:
            break
    return endpoint


def merge_inputs(body: Body, wired: Wired) -> tuple[list[Endpoint], list[Endpoint]]:
    """A node's inputs, and apart from them those that come round a TensorFlow 1 loop."""
    sides: tuple[list[Endpoint], list[Endpoint]] = [], []
    for end in wired.inputs:
        producer = body.by_name.get(end.node)
        sides[bool(producer and is_back_edge(producer.node, wired.node))].append(end)
    return sides


def nested_bodies(
    program: Program, wired: Wired
) -> Iterator[tuple[str, Function, dict[str, Endpoint]]]:
    """Each body's title and function, and the arguments that are just the node's inputs."""
    op = wired.node.op
    bodies = []
    for index, (attr, func) in enumerate(wired.node.function_attrs()):
        function = program.functions.get(func.name)
        if function and not attr.startswith("_"):
            title = f"branch_{index}" if attr == "branches" else _TITLES.get(attr, attr)
            bodies.append((title, function, attr))
    if not bodies:
        return
    passed: dict[int, Endpoint] = {}
    if op in _FIRST_PASSED_INPUT:
        passed = dict(enumerate(wired.inputs[_FIRST_PASSED_INPUT[op] :]))
    elif op in traits.LOOPS and (loop_body := {attr: one for _, one, attr in bodies}.get("body")):
        passed = {
            index: wired.inputs[index]
            for index in loop_invariants(program, loop_body)
            if index < len(wired.inputs)
        }
    for title, function, attr in sorted(bodies, key=lambda body: body[0] not in _TITLE_ORDER):
        names = [arg.name for arg in function.signature.inputs]
        bound = {name: passed[index] for index, name in enumerate(names) if index in passed}
        yield title, function, bound or dict(zip(names[::-1], _captured(wired, attr), strict=False))


def _named(program: Program, value: Value) -> Function | None:
    return program.functions.get(value.name) if isinstance(value, Func) else None


def branches(program: Program, wired: Wired) -> list[Function | None]:
    """In the order of the index that picks them: for an If, "else" is 0."""
    if wired.node.op in traits.IFS:
        return [_named(program, wired.attr(name)) for name in ("else_branch", "then_branch")]
    listed = wired.attr("branches")
    return [_named(program, one) for one in listed] if isinstance(listed, tuple) else []


def loop_parts(program: Program, wired: Wired) -> tuple[Function | None, Function | None]:
    """A While's condition and body."""
    return _named(program, wired.attr("cond")), _named(program, wired.attr("body"))


def _captured(wired: Wired, attr: str) -> Iterator[Endpoint]:
    """From the end, the inputs that a dataset op appends to its function's arguments."""
    # Branches share out one list.
    if wired.op and attr != "branches":
        names = (f"{attr}_other_args", f"{attr}_other_arguments", *_CAPTURES)
        for arg, start, length in wired.slots(wired.op.inputs, len(wired.inputs)):
            if arg.name in names:
                yield from reversed(wired.inputs[start : start + (length or 0)])


def loop_invariants(program: Program, function: Function) -> Iterator[int]:
    """The loop variables that the body returns untouched, such as weights."""
    body = program.body(function)
    for index, (arg, (_, endpoint)) in enumerate(zip(body.args, body.returns, strict=False)):
        for _ in range(8):
            wired = body.by_name.get(endpoint.node)
            if wired and (source := passed_input(wired, endpoint.port)):
                endpoint = source
        if endpoint.node == arg:
            yield index
