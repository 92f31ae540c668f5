"""What ``tf.saved_model.load`` asks of every function, beyond the rules for any graph."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sphinxext.tfops.graph.checks.cycles import first_cycle
from sphinxext.tfops.graph.checks.finding import Finding, fault, quoted, through
from sphinxext.tfops.graph.checks.kinds import element_types
from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.model import Function, Loader
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.values import AttrRef, Func, Shape, Tensor, counted

#: The loader shortens such a name, and then fails to find a second function that had it.
_TRACED_NAME = re.compile(r"__(?:inference|forward|backward)_.*_\d+")


def check_order(reach: Reach) -> Iterator[Finding]:
    """The loader builds each function after those that it names."""
    if not reach.rebuilding:
        return
    program = reach.program
    named = {name: _named(program, function) for name, function in program.functions.items()}
    if cycle := first_cycle(named):
        first, *others = cycle
        message = f"Function {quoted(first)} refers to itself{through(others[::-1])}"
        message += ", so it can't be built."
        yield fault(reach.rebuilding, "recursive-call", message, function=first)
    counts = Counter(function.name for function in program.graph.functions)
    repeated = [name for name, count in counts.items() if count > 1]
    is_disordered = bool(repeated) and _builds_too_early(program, named)
    for name in repeated:
        if is_disordered or named[name] or _TRACED_NAME.fullmatch(name):
            message = f"Function {quoted(name)} is defined twice; remove one."
            yield fault(reach.rebuilding, "duplicate-function", message, function=name)


def _builds_too_early(program: Program, named: Mapping[str, Sequence[str]]) -> bool:
    """The loader counts a function's callees as they are built, and one defined twice as two."""
    names = [function.name for function in program.graph.functions]
    callers = defaultdict(list)
    for name in dict.fromkeys(names):
        for callee in set(named[name]):
            callers[callee].append(name)
    missing = {name: len(set(named[name])) for name in names}
    stack, built = [name for name in names if not missing[name]], set[str]()
    while stack and built.issuperset(named[stack[-1]]):
        built.add(name := stack.pop())
        for caller in callers[name]:
            missing[caller] -= 1
            stack += [] if missing[caller] else [caller]
    return bool(stack)


def _named(program: Program, function: Function) -> list[str]:
    names = [callee.name for node in function.nodes for callee in program.callees(node)]
    gradients = program.graph.loading.custom_gradients
    for node in function.nodes if gradients else ():
        key = node.attrs.get("_gradient_op_type")
        if isinstance(key, bytes) and key in gradients and not program.called_function(node):
            names.append(gradients[key])
    return names


def check_function(scope: Scope) -> None:
    function = scope.body.function
    if not (function and scope.rebuilding):
        return
    for rule, message in _signature_faults(scope, function):
        scope.report(scope.rebuilding, rule, message, None)
    for arg in function.signature.inputs:
        if arg.dtype not in element_types():
            is_unbound = not arg.dtype and not scope.binds(arg.type_attr or arg.type_list_attr)
            step = scope.building if is_unbound else scope.rebuilding
            message = f"The argument {quoted(arg.name)} has no valid, fixed type."
            scope.report(step, "untyped-argument", message, None)
    for name in _named(scope.program, function):
        if name not in scope.program.functions:
            message = f"Its custom gradient {quoted(name)} is not in the graph's library."
            scope.report(scope.rebuilding, "missing-function", message, None)


def check_private_attrs(scope: Scope) -> None:
    """Python reads attributes that the runtime passes over, as it makes a function of a graph."""
    python = scope.validating & {Loader.PYTHON}
    for wired in scope.body.nodes if python else ():
        for name, value in wired.node.attrs.items():
            if isinstance(value, AttrRef) and wired.op and name not in wired.op.attrs:
                message = f"Attribute {quoted(name)} is a placeholder, and not one of the op's."
            elif name == "_gradient_op_type" and isinstance(value, tuple | Tensor | Shape | Func):
                message = f"Attribute {quoted(name)} must be of kind string."
            else:
                continue
            scope.report(python, "attr-kind", message, wired, stops_running=False)


def _signature_faults(scope: Scope, function: Function) -> Iterator[tuple[str, str]]:
    signature = function.signature
    shapes = function.attrs.get("_input_shapes")
    if isinstance(shapes, tuple) and 0 < len(shapes) < len(signature.inputs):
        message = f"Attribute '_input_shapes' has {counted(len(shapes), 'shape')}"
        yield "input-shapes", f"{message} for {counted(len(signature.inputs), 'argument')}."
    for name in signature.control_outputs:
        target = function.control_returns.get(name)
        if target not in scope.body.by_name and target not in scope.body.args:
            yield "missing-result", f"The control output {quoted(name)} names no node."
