"""Calls of library functions."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.checks.cycles import first_cycle
from sphinxext.tfops.graph.checks.finding import Finding, fault, quoted, through
from sphinxext.tfops.graph.checks.kinds import has_kind
from sphinxext.tfops.graph.checks.reach import Reach, followed_call, is_followed
from sphinxext.tfops.graph.checks.references import lists_no_types
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Scope
from sphinxext.tfops.graph.model import Function, Loader, Node
from sphinxext.tfops.graph.ops.loaders import CALL_TYPES
from sphinxext.tfops.graph.ops.traits import CALLS
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.model import Arg, Op
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import AttrRef, DType, Func, Value, counted


def names_followed_call(node: Node, attr: str) -> bool:
    return attr == "f" and node.op in CALLS and is_followed(node)


def check_recursion(reach: Reach) -> Iterator[Finding]:
    if cycle := first_cycle(reach.built_on_import):
        first, *others = (function.name for function in [cycle[0], *cycle[:0:-1]])
        message = f"Function {quoted(first)} calls itself{through(others)}"
        message += ", which crashes the importer."
        yield fault(reach.importing - reach.rebuilding, "recursive-call", message, function=first)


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
    # Python gives every function a new name, and so looks up each that any attribute holds.
    renaming = scope.validating & {Loader.PYTHON}
    ops = {wired.node.op: wired.op for wired in scope.body.nodes}
    callers = {name for name, op in ops.items() if renaming or (op and _takes_functions(op))}
    for wired in scope.body.nodes if callers else ():
        node = wired.node
        for attr, func in node.function_attrs() if node.op in callers else ():
            is_declared = wired.op is not None and attr in wired.op.attrs
            if callee := program.functions.get(func.name):
                if is_declared and node.op in CALL_TYPES:
                    _check_call(scope, wired, attr, func, callee)
            elif renaming or (is_declared and program.op(func.name) is None):
                message = f"Attribute {quoted(attr)} names the function {quoted(func.name)}"
                message += ", which is not in the graph's library."
                placing = scope.placing if attr == "f" and node.op in CALLS else WHEN_RUN
                step = renaming | placing
                scope.report(step, "missing-function", message, wired, stops_running=is_declared)


def _takes_functions(op: Op) -> bool:
    return not {"func", "list(func)"}.isdisjoint([attr.kind for attr in op.attrs.values()])


def _check_call(scope: Scope, wired: Wired, attr: str, func: Func, callee: Function) -> None:
    signature = callee.signature
    following = scope.inferring - scope.rebuilding
    on_import = following if followed_call(scope.program, wired.node) is callee else WHEN_RUN
    subject = f"Function {quoted(func.name)}"

    passed = dict(func.attrs)
    for name, declared in signature.attrs.items():
        value = passed.get(name, declared.default)
        if not (isinstance(value, AttrRef) or has_kind(value, declared.kind)):
            message = f"{subject} needs the attribute {quoted(name)}, of kind {declared.kind}."
            scope.report(on_import - {Loader.PYTHON}, "call-mismatch", message, wired)
            break

    input_types, output_types = CALL_TYPES[wired.node.op]
    sides = [("argument", signature.inputs, input_types)]
    if attr != "cond":
        sides.append(("result", signature.outputs, output_types))
    for noun, args, types_attr in sides:
        types = () if lists_no_types(scope, wired, types_attr) else wired.attr(types_attr)
        if isinstance(types, tuple) and (difference := _difference(noun, args, types)):
            message = f"{subject} {difference} in {quoted(types_attr)}."
            step = on_import if len(types) < len(args) else WHEN_RUN
            # A result that the function lacks is missed only when something asks for it.
            stops = noun == "argument" or len(types) <= len(args)
            scope.report(step, "call-mismatch", message, wired, stops_running=stops)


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
