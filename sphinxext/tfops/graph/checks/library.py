"""The function library: names, signatures and results."""

from collections.abc import Iterator, Mapping

from sphinxext.tfops.graph.checks.edges import mismatch
from sphinxext.tfops.graph.checks.finding import Finding, Severity, quoted
from sphinxext.tfops.graph.checks.references import count_tensors
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.wiring import Program
from sphinxext.tfops.values import Tensor, Value


def check_library(program: Program) -> Iterator[Finding]:
    """What the importer asks of every function, called or not."""
    essences: dict[str, object] = {}
    for function in program.graph.functions:
        name = function.name
        faults = []
        if (first := program.functions[name]) is not function:
            if name not in essences:
                essences[name] = _essence(first)
            if essences[name] != _essence(function):
                faults.append(("duplicate-function", "is defined twice, differently; rename one"))
        elif program.registry.op(name):
            faults.append(("function-name", "has the name of an op; rename it"))
        if loose := next((arg for arg in function.signature.inputs if not arg.dtype), None):
            complaint = f"has no fixed type for {quoted(loose.name)}, as Python's importer demands"
            faults.append(("untyped-argument", complaint))
        for rule, complaint in faults:
            message = f"Function {quoted(name)} {complaint}."
            yield Finding(Severity.REFUSED, rule, message, function=name)


def _essence(function: Function) -> object:
    """What TensorFlow compares: the order of nodes and of control inputs doesn't count."""
    nodes = {
        node.name: (
            node.op,
            node.device,
            [name for name in node.inputs if not name.startswith("^")],
            set(node.inputs),
            _comparable(node.attrs),
        )
        for node in function.nodes
    }
    attrs = _comparable({name: it for name, it in function.attrs.items() if it is not None})
    return function.signature, nodes, function.returns, function.control_returns, attrs


def _comparable(attrs: Mapping[str, Value]) -> dict[str, str]:
    # As text, so that NaN equals itself. A tensor is the same however its values are stored.
    return {
        name: repr((value.dtype, value.shape, value.head) if isinstance(value, Tensor) else value)
        for name, value in attrs.items()
    }


def check_results(scope: Scope) -> None:
    if (function := scope.body.function) is None:
        return
    for arg in function.signature.outputs:
        result = f"The result {quoted(arg.name)}"
        if (reference := function.returns.get(arg.name)) is None:
            message = f"{result} has no entry in 'ret'."
            scope.report(scope.building, "missing-result", message, None)
        elif (count := count_tensors(scope, None, reference)) is None or arg.is_list:
            continue
        elif count != 1:
            message = f"{result} is one tensor, but {quoted(reference)} names {count:,}."
            scope.report(scope.building, "result-type", message, None)
        elif arg.dtype and (
            given := mismatch(scope, scope.body.endpoints(reference)[0], arg.dtype)
        ):
            message = f"{result} must be {arg.dtype}, but {quoted(reference)} gives {given}."
            scope.report(scope.building, "result-type", message, None)
