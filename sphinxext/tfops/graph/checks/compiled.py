"""Which nodes XLA must compile, in the functions that ask for it."""

from collections.abc import Iterator

from sphinxext.tfops.graph.compat.xla import compiled_functions
from sphinxext.tfops.graph.model import Function, Node
from sphinxext.tfops.graph.ops.loaders import OWN_INPUTS
from sphinxext.tfops.graph.ops.traits import SHAPE_READERS
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.wiring import Endpoint, Wired

# A function is looked at again for each new pattern of constant arguments, up to this many times.
_MAX_VISITS = 8


def compiled_nodes(program: Program) -> set[Node]:
    """The nodes that XLA surely compiles: those that it can neither drop nor fold to a constant."""
    pending = [
        (function, frozenset(program.body(function).args), _all_results(program, function))
        for function in compiled_functions(program)
    ]
    visits: dict[Function, set[object]] = {}
    compiled = set()
    while pending:
        function, varying_args, results = pending.pop()
        seen = visits.setdefault(function, set())
        if (varying_args, results) in seen or len(seen) >= _MAX_VISITS:
            continue
        seen.add((varying_args, results))
        body = program.body(function)
        varying = _varying(body, varying_args)
        for wired, ports in _used(body, results).items():
            if wired.node.name in varying and "_xla_outside_compilation" not in wired.node.attrs:
                compiled.add(wired.node)
                pending += _calls(program, wired, varying, ports)
    return compiled


def _all_results(program: Program, function: Function) -> frozenset[int]:
    return frozenset(range(len(program.body(function).returns)))


def _calls(
    program: Program, wired: Wired, varying: set[str], ports: set[int]
) -> Iterator[tuple[Function, frozenset[str], frozenset[int]]]:
    """Each function that the node runs, the arguments that vary, and the results that are used."""
    is_call = program.called_function(wired.node) is not None
    if is_call or wired.node.op in OWN_INPUTS:
        inputs = wired.inputs[OWN_INPUTS.get(wired.node.op, 0) :]
        for callee in program.callees(wired.node):
            pairs = zip(callee.signature.inputs, inputs, strict=False)
            args = frozenset(arg.name for arg, given in pairs if given.node in varying)
            yield callee, args, frozenset(ports) if is_call else _all_results(program, callee)


def _varying(body: Body, args: frozenset[str]) -> set[str]:
    """The arguments and nodes whose values are not known before the function runs.

    XLA knows every shape, so a node that reads only a shape is a constant.
    """
    varying = set(args)
    for wired in body.ordered:
        is_stateful = wired.op is not None and wired.op.is_stateful
        is_fed = any(name in varying for name, _ in wired.inputs)
        if is_stateful or (is_fed and wired.node.op not in SHAPE_READERS):
            varying.add(wired.node.name)
    return varying


def _used(body: Body, results: frozenset[int]) -> dict[Wired, set[int]]:
    """The nodes that these results and the function's effects need, each with its used outputs."""
    pending = [endpoint for index, (_, endpoint) in enumerate(body.returns) if index in results]
    pending += [Endpoint(name, -1) for name in body.effects]
    used: dict[Wired, set[int]] = {}
    while pending:
        name, port = pending.pop()
        if wired := body.by_name.get(name):
            if wired not in used and wired.node.op not in SHAPE_READERS:
                pending += [*wired.inputs, *(Endpoint(it, -1) for it in wired.controls)]
            used.setdefault(wired, set()).add(port)
    return used
