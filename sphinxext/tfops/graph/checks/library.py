"""The function library: names, signatures and results."""

import re
from collections.abc import Iterator, Mapping

from sphinxext.tfops.graph.checks.edges import fixed_dtype, mismatch
from sphinxext.tfops.graph.checks.finding import Finding, fault, quoted
from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.checks.references import INVALID, count_tensors
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.model import Function, Loader
from sphinxext.tfops.registry.model import Arg
from sphinxext.tfops.values import Tensor, Value


def check_library(reach: Reach) -> Iterator[Finding]:
    """What the importer asks of every function, called or not."""
    program, comparing = reach.program, reach.importing - reach.rebuilding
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
        loose = next((arg for arg in function.signature.inputs if not arg.dtype), None)
        if loose and Loader.CPP not in comparing:
            complaint = f"has no fixed type for {quoted(loose.name)}, as Python's importer demands"
            faults.append(("untyped-argument", complaint))
        for rule, complaint in faults:
            message = f"Function {quoted(name)} {complaint}."
            yield fault(comparing, rule, message, function=name)


def check_gradients(reach: Reach) -> Iterator[Finding]:
    program, comparing = reach.program, reach.importing - reach.rebuilding
    assigned: dict[str, str] = {}
    for name, gradient in program.graph.gradients:
        for missing in dict.fromkeys(it for it in (name, gradient) if it not in program.functions):
            message = f"The table of gradients names {quoted(missing)}, which the library lacks."
            yield fault(comparing - {Loader.CPP}, "gradient-table", message)
        if assigned.setdefault(name, gradient) != gradient:
            message = f"Function {quoted(name)} has two different gradient functions; keep one."
            yield fault(comparing, "gradient-table", message, function=name)


def _essence(function: Function) -> object:
    """What TensorFlow compares: not the order of nodes or control inputs, nor nodes' '_' attrs."""
    nodes = {
        node.name: (
            node.op,
            node.device,
            [re.sub("(:0){1,2}$", "", name) for name in node.inputs if not name.startswith("^")],
            sorted(name for name in node.inputs if name.startswith("^")),
            _comparable({name: it for name, it in node.attrs.items() if not name.startswith("_")}),
        )
        for node in function.nodes
    }
    attrs = _comparable({name: it for name, it in function.attrs.items() if it is not None})
    results = function.returns, function.control_returns
    return function.signature, len(function.nodes), nodes, results, attrs


def _comparable(attrs: Mapping[str, Value]) -> dict[str, str]:
    # As text, so that NaN equals itself. A tensor is the same however its values are stored.
    return {
        name: repr((value.dtype, value.shape, value.head) if isinstance(value, Tensor) else value)
        for name, value in attrs.items()
    }


def check_results(scope: Scope) -> None:
    if function := scope.body.function:
        for arg in function.signature.outputs:
            if found := _result_fault(scope, arg, function.returns.get(arg.name)):
                rule, complaint = found
                # Python takes a result's type from its tensor, whatever the signature says.
                step = scope.instantiating if rule == "result-type" else scope.building
                message = f"The result {quoted(arg.name)} {complaint}."
                scope.report(step, rule, message, None)


def _result_fault(scope: Scope, arg: Arg, reference: str | None) -> tuple[str, str] | None:
    if reference is None:
        return "missing-result", "has no entry in 'ret'"
    attr = arg.type_list_attr or ("" if arg.dtype else arg.type_attr)
    if attr and not scope.binds(attr):
        return "result-type", f"is typed by {quoted(attr)}, which is no attribute of the function"
    if (count := count_tensors(scope, None, reference)) is None or arg.is_list:
        return None
    if count != 1:
        return "result-type", f"is one tensor, but {quoted(reference)} names {count:,}"
    wanted = None if attr else fixed_dtype(arg) or INVALID
    if wanted and (given := mismatch(scope, scope.body.endpoints(reference)[0], wanted)):
        return "result-type", f"must be {wanted}, but {quoted(reference)} gives {given}"
    return None
