"""Says what a format's loaders would make of a graph."""

from collections import defaultdict

from sphinxext.tfops.graph.checks import (
    attrs,
    calls,
    cycles,
    edges,
    handles,
    library,
    meta_graph,
    misfits,
    names,
    objects,
    outputs,
    placement,
    rebuilding,
    startup,
    tfjs,
    versions,
)
from sphinxext.tfops.graph.checks.compiled import compiled_nodes
from sphinxext.tfops.graph.checks.finding import Finding
from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.shapes.inference import Shapes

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
    startup.check_startup_kernels,
    calls.check_direct_calls,
    calls.check_calls,
    library.check_results,
    rebuilding.check_function,
    rebuilding.check_private_attrs,
)
_CHECKS_OF_THE_WHOLE = (
    meta_graph.check_place,
    versions.check_versions,
    library.check_library,
    library.check_gradients,
    calls.check_recursion,
    rebuilding.check_order,
    meta_graph.check_meta_graph,
    objects.check_objects,
)


def check_graph(shapes: Shapes) -> list[Finding]:
    """The findings on the whole graph, then on its nodes, then on each function, in file order."""
    program = shapes.program
    if not program.graph.loaders:
        return tfjs.check_web_model(program)
    reach = Reach(program)
    findings = [finding for check in _CHECKS_OF_THE_WHOLE for finding in check(reach)]
    unknown, compiled = names.unknown_ops(program), compiled_nodes(program)
    verdicts = defaultdict(list)
    for verdict in (*misfits.shape_faults(reach, shapes), *handles.handle_faults(reach)):
        verdicts[verdict.wired].append(verdict)
    scopes = [Scope(reach, program.main)] + [
        Scope(reach, program.body(function))
        for function in program.graph.functions
        if program.functions[function.name] is function or reach.rebuilding
    ]
    for scope in scopes:
        names.check_ops(scope, unknown)
        for check in _CHECKS_OF_A_BODY:
            check(scope)
        placement.check_xla_kernels(scope, compiled)
        scope.report_verdicts(verdicts)
        findings += scope.findings()
    return findings
