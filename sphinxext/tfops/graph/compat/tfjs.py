"""What TensorFlow.js runs of one of its own models, and what it needs for that."""

from collections.abc import Iterator
from typing import NamedTuple

from sphinxext.tfops.graph.model import Function, Node
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.registry.history import parse_version, version_text
from sphinxext.tfops.registry.tfjs import OLDEST, executor


def source_name(reference: str) -> str:
    """TensorFlow.js treats a control input like any other."""
    return reference.removeprefix("^").partition(":")[0]


def running_nodes(program: Program) -> set[Node]:
    """Those that the signature's outputs depend on. With no outputs named, all are fetched."""
    graph = program.graph
    # The last node of a name wins.
    bodies: dict[Function | None, dict[str, Node]] = {
        function: {node.name: node for node in function.nodes} for function in graph.functions
    }
    bodies[None] = {node.name: node for node in graph.nodes}
    signatures = graph.signatures.values()
    fed = {source_name(name) for it in signatures for port in it.inputs for name in port.tensors}
    fetched = {source_name(name) for it in signatures for end in it.outputs for name in end.tensors}

    def before(place: tuple[Function | None, str]) -> Iterator[tuple[Function | None, str]]:
        function, name = place
        node = bodies[function].get(name)
        if node and name not in graph.web.weights and (function or name not in fed):
            yield from ((function, source_name(it)) for it in node.inputs)
            for callee in program.callees(node):
                yield from ((callee, source_name(it)) for it in callee.returns.values())

    start: list[tuple[Function | None, str]] = [(None, name) for name in fetched or bodies[None]]
    return {
        bodies[function][name]
        for function, name in reach(start, before)
        if name in bodies[function] and (function or name not in fed)
    }


class WebNeeds(NamedTuple):
    #: The oldest release that has all its ops, and those that the one before lacks.
    release: str
    decided_by: tuple[str, ...]
    #: ``execute`` and ``predict`` refuse these; ``executeAsync`` runs them.
    async_ops: tuple[str, ...]
    #: No release has these, so the page's script must register them.
    custom_ops: tuple[str, ...]
    converter: str


def web_needs(program: Program) -> WebNeeds:
    known, web = executor().ops, program.graph.web
    used = sorted({*web.initializer_ops, *(node.op for node in running_nodes(program))})
    since = {op: parse_version(known[op].since) for op in used if op in known}
    release = max(since.values(), default=OLDEST)
    return WebNeeds(
        version_text(release),
        tuple(op for op in since if since[op] == release != OLDEST),
        tuple(op for op in since if known[op].is_async),
        tuple(op for op in used if op and op not in known),
        web.converter,
    )
