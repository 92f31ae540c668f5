"""Calls of library functions, and which of them TensorFlow follows as it imports a graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from sphinxext.tfops.graph.checks.finding import Finding, Severity, listed, quoted
from sphinxext.tfops.graph.checks.kinds import has_kind
from sphinxext.tfops.graph.checks.references import lists_no_types
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.model import Function, Node
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.wiring import CALLS, Wired
from sphinxext.tfops.registry.model import Arg, Op
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import AttrRef, DType, Func, Value, counted

#: Op → the attributes that list the types of its functions' arguments, and of their results.
_CALL_TYPES = {
    **dict.fromkeys(CALLS, ("Tin", "Tout")),
    **dict.fromkeys(("If", "StatelessIf", "Case", "StatelessCase"), ("Tin", "Tout")),
    **dict.fromkeys(("While", "StatelessWhile"), ("T", "T")),
}


def _followed_call(program: Program, node: Node) -> Function | None:
    """The function that the importer builds in order to infer this node's shapes."""
    return program.called_function(node) if _is_followed(node) else None


def _is_followed(node: Node) -> bool:
    return node.attrs.get("_disable_call_shape_inference") is not True


def names_followed_call(node: Node, attr: str) -> bool:
    return attr == "f" and node.op in CALLS and _is_followed(node)


def built_on_import(program: Program) -> dict[Function, list[Function]]:
    """The functions that the importer builds, each with those that it builds in turn."""

    def callees(nodes: Sequence[Node]) -> list[Function]:
        return [callee for node in nodes if (callee := _followed_call(program, node))]

    built: dict[Function, list[Function]] = {}
    pending = callees(program.graph.nodes) if program.functions else []
    while pending:
        if (function := pending.pop()) not in built:
            built[function] = callees(function.nodes)
            pending += built[function]
    return built


def check_recursion(built: dict[Function, list[Function]]) -> Iterator[Finding]:
    try:
        TopologicalSorter(built).prepare()
    except CycleError as error:
        first, *others, _ = (function.name for function in reversed(error.args[1]))
        through = f" through {listed(others)}" if others else ""
        message = f"Function {quoted(first)} calls itself{through}, which crashes the importer."
        yield Finding(Severity.REFUSED, "recursive-call", message, function=first)


def bound_attrs(program: Program) -> dict[str, set[str]]:
    """By function: its own attributes, and any others that some call passes to it."""
    functions = program.functions
    bound = defaultdict(set, {name: set(it.signature.attrs) for name, it in functions.items()})
    for node in program.graph.all_nodes():
        if node.op in functions:
            bound[node.op].update(node.attrs)
        for _, func in node.function_attrs():
            bound[func.name].update(name for name, _ in func.attrs)
    return bound


def check_direct_calls(scope: Scope) -> None:
    """Unlike an op's, a function's signature can use attributes that it doesn't declare."""
    functions = scope.program.functions
    undeclared: dict[str, list[str]] = {}
    for wired in scope.body.nodes if functions else ():
        node = wired.node
        if function := functions.get(node.op):
            if node.op not in undeclared:
                signature = function.signature
                undeclared[node.op] = sorted(governing_attrs(signature).difference(signature.attrs))
            if name := next((it for it in undeclared[node.op] if it not in node.attrs), None):
                message = f"Function {quoted(node.op)} needs the attribute {quoted(name)}."
                scope.report(scope.building, "missing-attr", message, wired)


def check_calls(scope: Scope) -> None:
    program = scope.program
    ops = {wired.node.op: wired.op for wired in scope.body.nodes}
    callers = {name for name, op in ops.items() if op and _takes_functions(op)}
    for wired in scope.body.nodes if callers else ():
        node = wired.node
        for attr, func in node.function_attrs() if node.op in callers else ():
            if not (wired.op and attr in wired.op.attrs):
                continue
            if callee := program.functions.get(func.name):
                if node.op in _CALL_TYPES:
                    _check_call(scope, wired, attr, func, callee)
            elif program.op(func.name) is None:
                message = f"Attribute {quoted(attr)} names the function {quoted(func.name)}"
                message += ", which is not in the graph's library."
                scope.report(Severity.FAILS, "missing-function", message, wired)


def _takes_functions(op: Op) -> bool:
    return not {"func", "list(func)"}.isdisjoint([attr.kind for attr in op.attrs.values()])


def _check_call(scope: Scope, wired: Wired, attr: str, func: Func, callee: Function) -> None:
    signature = callee.signature
    is_followed = _followed_call(scope.program, wired.node) is callee
    on_import = scope.building if is_followed else Severity.FAILS
    subject = f"Function {quoted(func.name)}"

    passed = dict(func.attrs)
    for name, declared in signature.attrs.items():
        value = passed.get(name, declared.default)
        if not (isinstance(value, AttrRef) or has_kind(value, declared.kind)):
            message = f"{subject} needs the attribute {quoted(name)}, of kind {declared.kind}."
            scope.report(on_import, "call-mismatch", message, wired)
            break

    input_types, output_types = _CALL_TYPES[wired.node.op]
    sides = [("argument", signature.inputs, input_types)]
    if attr != "cond":
        sides.append(("result", signature.outputs, output_types))
    for noun, args, types_attr in sides:
        types = () if lists_no_types(scope, wired, types_attr) else wired.attr(types_attr)
        if isinstance(types, tuple) and (difference := _difference(noun, args, types)):
            message = f"{subject} {difference} in {quoted(types_attr)}."
            severity = on_import if len(types) < len(args) else Severity.FAILS
            scope.report(severity, "call-mismatch", message, wired)


def _difference(noun: str, args: Sequence[Arg], types: Sequence[Value]) -> str:
    # Only as many as the call has are looked at, so that many calls of a wide function are cheap.
    if any(arg.is_list for arg in args[: len(types) + 1]):
        return ""
    if len(args) != len(types):
        return f"has {counted(len(args), noun)}, but the call has {len(types):,}"
    for arg, dtype in zip(args, types, strict=True):
        if arg.dtype and isinstance(dtype, DType) and arg.dtype.base != dtype.base:
            return f"has {arg.dtype} for its {noun} {quoted(arg.name)}, but the call has {dtype}"
    return ""
