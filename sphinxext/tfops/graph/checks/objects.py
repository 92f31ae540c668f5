"""What ``tf.saved_model.load`` asks of the object graph."""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.cycles import first_cycle
from sphinxext.tfops.graph.checks.finding import Finding, fault, quoted
from sphinxext.tfops.graph.checks.outputs import tensor_fault
from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.loading import ObjectGraph, SavedObject
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.values import Tensor

_NO_TENSORS = ("function", "bare_concrete_function")


def check_objects(reach: Reach) -> Iterator[Finding]:
    if reach.rebuilding and (graph := reach.program.graph.loading.object_graph):
        complaints = *_complaints(reach.program, graph), *_resource_complaints(reach, graph)
        for complaint in dict.fromkeys(complaints):
            yield fault(reach.rebuilding, "object-graph", f"The object graph {complaint}.")


def _complaints(program: Program, graph: ObjectGraph) -> Iterator[str]:
    objects = graph.objects
    if not objects:
        yield "is empty"
    for name in (*graph.traces, *(name for saved in objects for name in saved.functions)):
        if name not in program.functions:
            yield f"names the function {quoted(name)}, which is not in the graph's library"
        elif name not in graph.traces or not graph.traces[name].has_signature:
            yield f"lacks the signature of the function {quoted(name)}"
    if "UNKNOWN" in graph.value_kinds:
        yield "holds a kind of 'TypeSpec' that TensorFlow doesn't know"
    captured = [index for trace in graph.traces.values() for index in trace.captures]
    named = [*captured]
    for saved in objects:
        named += [*saved.dependencies, *saved.helpers, *(index for _, index in saved.children)]
        yield from _object_complaints(program, saved)
    if missing := [index for index in named if not -len(objects) <= index < len(objects)]:
        yield f"refers to object {missing[0]}, but has only {len(objects):,}"
    elif any(objects[index].kind in _NO_TENSORS for index in captured):
        yield "has a function that captures another function in place of a tensor"
    elif cycle := first_cycle({n: _awaited(graph, saved) for n, saved in enumerate(objects)}):
        yield f"makes object {cycle[0]} depend on itself"


def _resource_complaints(reach: Reach, graph: ObjectGraph) -> Iterator[str]:
    """TensorFlow gives a result to each function that makes or fills a table, and asks for it."""
    for saved in graph.objects:
        for function in reach.startup_methods(saved):
            names = [arg.name for arg in function.signature.outputs]
            if not names or len(set(names)) < len(names):
                yield f"runs the function {quoted(function.name)}, which must have one result"


def _object_complaints(program: Program, saved: SavedObject) -> Iterator[str]:
    if not saved.kind:
        yield "has an object of no known kind"
    elif saved.lacks_dtype:
        yield "has a variable of no type"
    elif saved.kind == "asset" and saved.asset >= len(program.graph.loading.asset_tensors):
        yield f"refers to asset {saved.asset}, which the MetaGraph doesn't list"
    elif saved.kind == "constant":
        wired = program.main.by_name.get(saved.constant)
        if not isinstance(value := wired.node.attrs.get("value") if wired else None, Tensor):
            yield f"takes a constant from {quoted(saved.constant)}, but no such node has a value"
        elif found := tensor_fault(value):
            yield f"takes a constant from {quoted(saved.constant)}, whose value {found.complaint}"


def _awaited(graph: ObjectGraph, saved: SavedObject) -> list[int]:
    awaited = [*saved.dependencies]
    for trace in filter(None, map(graph.traces.get, saved.functions)):
        awaited += trace.captures
    if saved.kind == "resource":
        awaited += [index for name, index in saved.children if name == "_create_resource"]
    return awaited
