"""What stops a model at ``tensorflowjs_converter``.

It checks the names of the ops before it optimizes, so folding into a constant saves no node.
"""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.reach import upstream
from sphinxext.tfops.graph.compat.runtimes.lowering import still_needed
from sphinxext.tfops.graph.compat.runtimes.probed import Judgement, as_probed
from sphinxext.tfops.graph.compat.runtimes.work import Work, sources_of
from sphinxext.tfops.graph.compat.xla import MUST_COMPILE
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.runtimes.tfjs import FROZEN_AWAY, STRIPPED
from sphinxext.tfops.graph.views.model import Entry, View
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.runtimes import Standing, support
from sphinxext.tfops.registry.tfjs import executor

#: The converter can't write a weight of such a type.
_UNWRITTEN_TYPES = frozenset(
    "bfloat16 int8 int16 uint32 uint64 qint8 quint8 qint16 quint16 qint32".split()
)


def judge(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    if view.program.graph.format is Format.GRAPH_DEF:
        yield from _whole_file(view, entries)
    else:
        entries = still_needed(view, entries)
        fed = sources_of(view.inputs)
        yield from _nodes(view, entries, [entry for entry in entries if entry not in fed])
        yield from _compiled_calls(entries)
        yield from _unused_tables(view, entries)


def _is_refused(op: str) -> bool:
    """The record has every op that the converter lists, so one that it lacks is refused."""
    return Standing.TAKEN not in support("tfjs").of(op).values()


def _nodes(view: View, entries: list[Entry], judged: list[Entry]) -> Iterator[Judgement]:
    work = Work(view, entries, lambda _: True)
    for entry in (entry for entry in judged if entry.wired):
        constants = filter(work.is_constant, entry.inputs) if entry in work.steps else ()
        unwritten = sorted(_UNWRITTEN_TYPES.intersection(str(edge.dtype) for edge in constants))
        if _is_refused(entry.op):
            yield Judgement(entry, Standing.REFUSED)
        elif unwritten:
            yield Judgement(entry, Standing.REFUSED, f"with a constant of type `{unwritten[0]}`")
        elif entry.op in executor().ops or entry.op in FROZEN_AWAY or entry.op in STRIPPED:
            yield as_probed("tfjs", entry, work.is_constant)
        else:
            yield Judgement(entry, Standing.UNKNOWN, "converts, but needs `tf.registerOp` to run")


def _unlisted(entries: list[Entry], wired: Wired, reason: str) -> Iterator[Judgement]:
    """For a node that the model's view has no entry for."""
    for other in entries[:1]:
        entry = Entry(wired.node.name, wired.node.name, other.call, wired)
        yield Judgement(entry, Standing.REFUSED, reason)


def _whole_file(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    """The converter neither freezes nor prunes a GraphDef."""
    program, listed = view.program, {entry.wired for entry in entries}
    yield from _nodes(view, entries, [entry for entry in entries if entry.op not in FROZEN_AWAY])
    for body in (program.main, *map(program.body, program.graph.functions)):
        for wired in body.nodes:
            if wired.node.op in FROZEN_AWAY:
                yield from _unlisted(entries, wired, "unless the graph is frozen first")
            elif wired not in listed and _is_refused(wired.node.op):
                yield from _unlisted(entries, wired, "unless it is pruned from the graph first")


def _compiled_calls(entries: list[Entry]) -> Iterator[Judgement]:
    """A call with ``jit_compile=True`` is not inlined, so the converter meets the call's own op."""
    used = {entry.route for entry in entries if entry.route}
    routes = reach(used, lambda route: filter(None, [route.caller]))
    calls = {it.wired for it in routes if it.wired.node.attrs.get(MUST_COMPILE) is True}
    for wired in sorted(calls, key=lambda wired: wired.node.name):
        if wired.node.op in traits.CALLS:
            yield from _unlisted(entries, wired, "with `jit_compile=True`")


def _unused_tables(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    """The converter looks for each of the model's resources among the signature's inputs."""
    graph, main = view.program.graph, view.program.main
    if graph.loading.object_graph and (signature := graph.signatures.get(view.signature)):
        used = set(upstream(main, (name for port in signature.outputs for name in port.tensors)))
        for wired in main.nodes:
            if traits.TABLES.match(wired.node.op) and wired not in used:
                yield from _unlisted(entries, wired, "that the signature doesn't use")
