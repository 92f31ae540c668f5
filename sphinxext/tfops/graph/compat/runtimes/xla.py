"""What stops XLA from compiling a model for the CPU."""

from collections.abc import Iterable, Iterator, Sequence

from sphinxext.tfops.graph.compat.runtimes.probed import Judgement, as_probed, worst
from sphinxext.tfops.graph.compat.runtimes.work import sources_of, with_sources
from sphinxext.tfops.graph.compat.xla import xla_dtypes
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.runtimes import xla
from sphinxext.tfops.graph.views.loop_arguments import loop_ports
from sphinxext.tfops.graph.views.model import Block, Edge, Entry, Terminal, View
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.runtimes import Standing, setting_case


class _Compilation:
    """XLA compiles for the shapes at hand, and for an input's or variable's value if it must."""

    def __init__(self, view: View, entries: list[Entry]) -> None:
        self._fed, every = sources_of(view.inputs), with_sources(entries)
        varying = _with_dependents([*self._fed, *filter(_varies, every)])
        self._unknown = _with_dependents(filter(_is_known_only_at_run_time, varying))
        #: TensorFlow folds the rest before XLA looks for kernels.
        self.compiled = [it for it in every if it in varying and it not in self._fed]

    def is_constant(self, edge: Edge) -> bool:
        source = edge.source
        return source not in self._unknown or (edge.fact.is_constant() and source not in self._fed)


def _with_dependents(start: Iterable[Entry]) -> set[Entry]:
    def users(entry: Entry) -> Iterator[Entry]:
        every = (user for users in entry.consumers.values() for user in users)
        return (user for user in every if user.op not in xla.SIZE_READERS)

    return reach(start, users)


def _varies(entry: Entry) -> bool:
    op = entry.wired.op if entry.wired else None
    if op is None or op.is_stateful or entry.is_variable:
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
    compilation = _Compilation(view, entries)
    yield from _ends(view.inputs, xla.ARGUMENT, "input")
    stopped = set()
    for entry in compilation.compiled:
        # A handle is made outside, and passed in.
        if entry.wired and entry.op != traits.HANDLE and not traits.TABLES.fullmatch(entry.op):
            probed = as_probed("xla", entry, compilation.is_constant)
            judgement = worst([probed, *_in_context(compilation, entry, entry.wired)])
            if judgement.standing is Standing.REFUSED:
                stopped.add(entry)
            yield judgement
    yield from (it for it in _ends(view.outputs, xla.RESULT, "output") if it.entry not in stopped)


def _ends(terminals: Iterable[Terminal], op: str, role: str) -> Iterator[Judgement]:
    [taken] = xla_dtypes(op).values()
    for edge in (edge for terminal in terminals for edge in terminal.edges):
        if edge.dtype and edge.dtype.base not in taken:
            yield Judgement(edge.source, Standing.REFUSED, f"as an {role} of type `{edge.dtype}`")


def _in_context(compilation: _Compilation, entry: Entry, wired: Wired) -> Iterator[Judgement]:
    for reason in _refusals(compilation, entry, wired):
        yield Judgement(entry, Standing.REFUSED, reason)
    if entry.op in xla.LIST_GROWTH and wired.attr(xla.LIST_GROWTH[entry.op]) is True:
        reason = "on a list that may grow: XLA drops the items past its first size"
        yield Judgement(entry, Standing.UNKNOWN, reason)


def _refusals(compilation: _Compilation, entry: Entry, wired: Wired) -> Iterator[str]:
    for name, taken in xla_dtypes(entry.op).items():
        value = wired.attr(name)
        for dtype in value if isinstance(value, tuple) else [value]:
            if isinstance(dtype, str) and dtype not in taken:
                yield f"with `{setting_case(name, dtype)}`"
    if _is_list(entry):
        for limit in entry.inputs[xla.LIST_LIMITS[entry.op] :][:1]:
            if limit.fact.value == (-1,) or not compilation.is_constant(limit):
                yield "with no fixed limit to its size"
    if entry.blocks and _grows(entry):
        yield "where a tensor grows at each turn"
    if entry.op in traits.BRANCHES and _ranks_differ(entry.blocks):
        yield "whose branches give tensors of different ranks"


def _grows(loop: Entry) -> bool:
    """Whether a loop variable's next value is itself, joined with something more."""
    results = [edge.source for _, edge in loop.blocks[-1].returns]
    return any(
        user.op in xla.JOINS and user in results[port : port + 1]
        for argument, port in loop_ports(loop).items()
        for user in argument.consumers.get(0, ())
    )


def _ranks_differ(branches: Sequence[Block]) -> bool:
    for alike in zip(*(branch.returns for branch in branches), strict=False):
        known = (edge.fact.dims for _, edge in alike)
        if len({len(dims) for dims in known if dims is not None}) > 1:
            return True
    return False
