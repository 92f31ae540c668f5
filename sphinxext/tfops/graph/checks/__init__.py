"""Says what TensorFlow would make of a graph, from the registry alone. Shapes are not inferred."""

from functools import cache

from sphinxext.tfops.graph.checks import (
    attrs,
    calls,
    cycles,
    edges,
    library,
    names,
    outputs,
    placement,
    versions,
)
from sphinxext.tfops.graph.checks.finding import Finding
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.program import Program

_CHECKS_OF_A_BODY = (
    names.check_names,
    versions.check_deprecation,
    attrs.check_attrs,
    edges.check_inputs,
    cycles.check_cycles,
    cycles.check_loop_entries,
    outputs.check_outputs,
    placement.check_devices,
    placement.check_kernels,
    calls.check_direct_calls,
    calls.check_calls,
    library.check_results,
)


def check_graph(program: Program) -> list[Finding]:
    """The findings on the whole graph, then on its nodes, then on each function, in file order."""
    built = calls.built_on_import(program)
    findings = [
        *versions.check_versions(program.graph),
        *library.check_library(program),
        *library.check_gradients(program),
        *calls.check_recursion(built),
    ]
    unknown = names.unknown_ops(program)
    bound = cache(lambda: calls.bound_attrs(program))
    scopes = [Scope(program, program.main, True, bound)] + [
        Scope(program, program.body(function), function in built, bound)
        for function in program.graph.functions
        if program.functions[function.name] is function
    ]
    for scope in scopes:
        names.check_ops(scope, unknown)
        for check in _CHECKS_OF_A_BODY:
            check(scope)
        findings += scope.findings()
    return findings
