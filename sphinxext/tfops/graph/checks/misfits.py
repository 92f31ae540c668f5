"""Shapes that can't fit: refused where a loader sees that, and otherwise failing when run."""

from collections.abc import Iterator
from dataclasses import replace

from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Verdict
from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.loaders import LENIENT_KERNELS
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes.call import Call, Misfit
from sphinxext.tfops.graph.shapes.importing import misstates_an_empty_output
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.wiring import Wired

_RULE = "shape-mismatch"


def shape_faults(reach: Reach, shapes: Shapes) -> Iterator[Verdict]:
    """Each loader's own inference is imitated only if ours, which pages need anyway, finds one."""
    program = reach.program
    calls = [*_every_use(shapes, untaken=True)]
    # A loader goes by a variable's declared shape, even if an assignment changes it.
    is_suspect = any(call.misfits or call.misfit_arguments or call.resized for call in calls)
    if not (is_suspect or any(map(misstates_an_empty_output, program.graph.all_nodes()))):
        return
    refused = set()
    for loaders, call in reach.imports:
        for wired, misfit in call.misfits.items():
            if not misfit.only_when_run:
                refused.add(wired)
                rule = "output-shapes" if misfit.is_stated else _RULE
                yield Verdict(wired, loaders, rule, misfit.message)
    if any(wired not in refused for call in calls for wired in call.misfits):
        for call, wired, misfit in _failures(program):
            if wired not in refused:
                # A function may fit where a loader runs it, and not in another use.
                running = WHEN_RUN if call.body.function else reach.running(wired.node)
                yield Verdict(wired, running, _RULE, misfit.message)


def _every_use(shapes: Shapes, *, untaken: bool) -> Iterator[Call]:
    """The uses that the graph makes of its functions, and then those that nothing there names."""
    program = shapes.program
    named = {callee for node in program.graph.all_nodes() for callee in program.callees(node)}
    unnamed = [function for function in program.functions.values() if function not in named]
    return shapes.reached(shapes.main, *map(shapes.alone, unnamed), untaken=untaken)


def _failures(program: Program) -> Iterator[tuple[Call, Wired, Misfit]]:
    """A run pays no heed to the shapes that nodes state, which may be wrong and yet load."""
    graph = program.graph
    functions = [replace(it, nodes=tuple(map(_unstated, it.nodes))) for it in graph.functions]
    bare = replace(graph, nodes=tuple(map(_unstated, graph.nodes)), functions=tuple(functions))
    for call in _every_use(Shapes(Program(bare, program.registry)), untaken=False):
        function = call.body.function
        body = program.body(program.functions[function.name]) if function else program.main
        for wired, misfit in call.misfits.items():
            is_run = wired.node.name not in call.untaken
            if is_run and not misfit.is_stated and wired.node.op not in LENIENT_KERNELS:
                yield call, body.by_name[wired.node.name], misfit


def _unstated(node: Node) -> Node:
    attrs = {name: value for name, value in node.attrs.items() if name != "_output_shapes"}
    return replace(node, attrs=attrs)
