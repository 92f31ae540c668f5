"""The names of nodes and of their ops."""

import re

from sphinxext.tfops.errors import suggestion
from sphinxext.tfops.graph.checks.finding import UNKNOWN_OP, quoted
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.ops.loaders import NOT_IN_CPU_BUILDS
from sphinxext.tfops.graph.program import Program

_REST = r"[\w./-]*+(?:>[A-Za-z0-9.][\w./-]*+)*+"
_NAME = re.compile(r"[A-Za-z0-9.]" + _REST, re.ASCII)
_NAME_IN_FUNCTION = re.compile(r"[\w.]" + _REST, re.ASCII)
_NAME_RULE = "use ASCII letters, digits and '_./-', and start with a letter, a digit or a dot"
# A search for near names takes milliseconds.
_MAX_SUGGESTIONS = 5


def check_names(scope: Scope) -> None:
    body = scope.body
    is_valid = (_NAME if scope.is_top_level else _NAME_IN_FUNCTION).fullmatch
    taken = _signature_names(scope)
    for wired in body.nodes:
        name = wired.node.name
        if not is_valid(name):
            message = f"The name is {'not valid' if name else 'empty'}; {_NAME_RULE}."
            scope.report(scope.building, "invalid-name", message, wired)
        elif scope.rebuilding and name.startswith("_"):
            scope.report(
                scope.rebuilding, "invalid-name", f"The name is not valid; {_NAME_RULE}.", wired
            )
        if body.by_name[name] is not wired or name in taken:
            owner = "An argument or result of the function" if name in taken else "An earlier node"
            message = f"{owner} has the same name; rename one of them."
            # The importer compares each function with itself, called or not, and this trips it.
            step = scope.building if name in body.args else scope.instantiating
            if body.by_name[name] is not wired:
                step = scope.building | scope.comparing
            scope.report(step, "duplicate-name", message, wired)


def _signature_names(scope: Scope) -> set[str]:
    """Checks and returns the names of the nodes that TensorFlow adds to a function's body."""
    names: set[str] = set()
    if function := scope.body.function:
        signature = function.signature
        for args, suffix in ((signature.inputs, ""), (signature.outputs, "_RetVal")):
            for arg in args:
                name = arg.name + suffix
                step = scope.instantiating if suffix else scope.building
                if not _NAME_IN_FUNCTION.fullmatch(name):
                    message = f"The signature's name {quoted(arg.name)} is not valid; {_NAME_RULE}."
                    scope.report(step, "invalid-name", message, None)
                if name in names:
                    message = f"The signature uses the name {quoted(arg.name)} twice."
                    scope.report(step, "duplicate-name", message, None)
                names.add(name)
    return names


def unknown_ops(program: Program) -> dict[str, str]:
    """The ops that TensorFlow would not find, each with its message."""
    graph = program.graph
    messages: dict[str, str] = {}
    for name in dict.fromkeys([node.op for node in graph.all_nodes()]):
        if name in NOT_IN_CPU_BUILDS and name not in program.functions:
            messages[name] = f"Op {quoted(name)} is not registered in TensorFlow's builds for CPUs."
        if name in program.functions or program.registry.op(name):
            continue
        # A graph that TensorFlow wrote has a version, and no typing errors.
        suggests = not graph.producer and len(messages) < _MAX_SUGGESTIONS
        is_typo = suggests and name not in program.registry and name not in graph.ops
        ending = suggestion(name, program.registry.names) if is_typo else ""
        messages[name] = (
            f"Op {quoted(name)} is not registered, so the library that defines it"
            f" must be loaded first{ending or '.'}"
        )
    return messages


def check_ops(scope: Scope, unknown: dict[str, str]) -> None:
    for wired in scope.body.nodes if unknown else ():
        op = wired.node.op
        if not op:
            scope.report(scope.building, "missing-op", "The node names no op.", wired)
        elif op in unknown:
            scope.report(scope.building, UNKNOWN_OP, unknown[op], wired)
