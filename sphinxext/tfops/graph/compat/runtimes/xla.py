"""What stops XLA from compiling a model for the CPU."""

from collections.abc import Iterable, Iterator

from sphinxext.tfops.graph.compat.runtimes.probed import Judgement, as_probed
from sphinxext.tfops.graph.compat.runtimes.work import Work
from sphinxext.tfops.graph.compat.xla import xla_dtypes
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.runtimes import xla
from sphinxext.tfops.graph.views.model import Block, Edge, Entry, Terminal, View
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.runtimes import Standing, setting_case, support


class _Compilation(Work):
    """XLA compiles for the shapes at hand, and for an input's or variable's value if it must."""

    def __init__(self, view: View, entries: list[Entry]) -> None:
        fed = {edge.source for one in view.inputs for edge in one.edges}
        sources = (edge.source for entry in entries for edge in entry.inputs)
        every = dict.fromkeys([*entries, *sources])
        varying = _with_dependents([*fed, *filter(_varies, every)])
        self._unknown = _with_dependents(filter(_is_known_only_at_run_time, varying))
        #: TensorFlow folds the rest before XLA looks for kernels.
        self.compiled = [it for it in every if it in varying and it not in fed]
        super().__init__(view, entries, lambda _: False)

    def is_constant(self, edge: Edge) -> bool:
        return edge.source not in self._unknown or super().is_constant(edge)


def _with_dependents(start: Iterable[Entry]) -> set[Entry]:
    def users(entry: Entry) -> Iterator[Entry]:
        every = (user for users in entry.consumers.values() for user in users)
        return (user for user in every if user.op not in xla.SIZE_READERS)

    return reach(start, users)


def _varies(entry: Entry) -> bool:
    op = entry.wired.op if entry.wired else None
    if op is None or "is_stateful" in op.flags or entry.is_variable:
        return True
    return bool(entry.blocks) or entry.op in traits.NEXT_ITERATIONS or _is_list(entry)


def _is_list(entry: Entry) -> bool:
    return entry.op in xla.LIST_LIMITS


def _is_known_only_at_run_time(entry: Entry) -> bool:
    """A body has arguments of its own only for what changes from one turn of a loop to the next."""
    return (
        entry.is_argument or entry.op in traits.LOOPS or bool(xla.NOT_EVALUATED.fullmatch(entry.op))
    )


def judge(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    work = _Compilation(view, entries)
    yield from _ends(view.inputs, xla.ARGUMENT, "input")
    stopped = set()
    for entry in work.compiled:
        # A handle is made outside, and passed in.
        if entry.wired and entry.op != traits.HANDLE and not traits.TABLES.fullmatch(entry.op):
            found = [as_probed(work, support("xla"), entry), *_in_context(work, entry, entry.wired)]
            worst = max(found, key=lambda one: one.standing)
            if worst.standing is Standing.REFUSED:
                stopped.add(entry)
            yield worst
    yield from (it for it in _ends(view.outputs, xla.RESULT, "output") if it.entry not in stopped)


def _ends(terminals: Iterable[Terminal], op: str, role: str) -> Iterator[Judgement]:
    [taken] = xla_dtypes(op).values()
    for edge in (edge for terminal in terminals for edge in terminal.edges):
        if edge.dtype and edge.dtype.base not in taken:
            yield Judgement(edge.source, Standing.REFUSED, f"as an {role} of type `{edge.dtype}`")


def _in_context(work: Work, entry: Entry, wired: Wired) -> Iterator[Judgement]:
    for reason in _refusals(work, entry, wired):
        yield Judgement(entry, Standing.REFUSED, reason)
    if entry.op in xla.LIST_GROWTH and wired.attr(xla.LIST_GROWTH[entry.op]) is True:
        reason = "on a list that may grow: XLA drops the items past its first size"
        yield Judgement(entry, Standing.UNKNOWN, reason)


def _refusals(work: Work, entry: Entry, wired: Wired) -> Iterator[str]:
    for name, taken in xla_dtypes(entry.op).items():
        value = wired.attr(name)
        for dtype in value if isinstance(value, tuple) else [value]:
            if isinstance(dtype, str) and dtype not in taken:
                yield f"with `{setting_case(name, dtype)}`"
    if _is_list(entry):
        for limit in entry.inputs[xla.LIST_LIMITS[entry.op] :][:1]:
            if limit.fact.value == (-1,) or not work.is_constant(limit):
                yield "with no fixed limit to its size"
    if entry.op in traits.LOOPS and entry.blocks and _grows(entry.blocks[-1]):
        yield "where a tensor grows at each turn"
    if entry.op in traits.BRANCHES and _ranks_differ(entry.blocks):
        yield "whose branches give tensors of different ranks"


def _grows(body: Block) -> bool:
    names = body.arguments[0].body.args if body.arguments else ()
    results = {name: edge.source for name, (_, edge) in zip(names, body.returns, strict=False)}
    return any(
        user.op in xla.JOINS and user is results.get(argument.local_name)
        for argument in body.arguments
        for user in argument.consumers.get(0, ())
    )


def _ranks_differ(branches: list[Block]) -> bool:
    for alike in zip(*(branch.returns for branch in branches), strict=False):
        known = (edge.fact.dims for _, edge in alike)
        if len({len(dims) for dims in known if dims is not None}) > 1:
            return True
    return False
