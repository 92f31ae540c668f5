"""Says what TensorFlow would make of a graph, from the registry alone. Shapes are not inferred."""

from sphinxext.tfops.graph.checks import names, versions
from sphinxext.tfops.graph.checks.finding import Finding
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import Program


def check_graph(program: Program) -> list[Finding]:
    """The findings on the whole graph, then on its nodes, then on each function, in file order."""
    unknown = names.unknown_ops(program)
    findings = list(versions.check_versions(program.graph))
    scopes = [Scope(program, program.main, is_built=True)]
    scopes += [Scope(program, program.body(f), is_built=False) for f in program.graph.functions]
    for scope in scopes:
        names.check_names(scope)
        names.check_ops(scope, unknown)
        versions.check_deprecation(scope)
        findings += scope.findings()
    return findings
