"""What stops tf2onnx from making a model that ONNX Runtime loads."""

from collections.abc import Iterator

from sphinxext.tfops.graph.compat.runtimes.probed import Judgement, as_probed
from sphinxext.tfops.graph.compat.runtimes.work import Work, sources_of
from sphinxext.tfops.graph.compat.xla import MUST_COMPILE
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.runtimes import onnx as ops
from sphinxext.tfops.graph.shapes.call import Route
from sphinxext.tfops.graph.views.loop_arguments import first_values
from sphinxext.tfops.graph.views.model import Edge, Entry, View
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.runtimes import Standing


def judge(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    conversion = _Conversion(Work(view, entries, _folds))
    for edge in (edge for one in view.inputs for edge in one.edges):
        if edge.source.op == traits.PLACEHOLDER and edge.fact.dims is None:
            yield _taken_for_scalar(edge.source)
    for entry in conversion.work.steps:
        if judgement := conversion.judge(entry):
            yield judgement


class _Conversion:
    def __init__(self, work: Work) -> None:
        self.work = work
        # ONNX has no control inputs, so what runs only for its effect is dropped.
        self._kept = reach(sources_of(work.view.outputs), self._needs)
        bodies = [(owner, block) for owner in work.entries for block in owner.blocks]
        self._owners = {entry: owner for owner, block in bodies for entry in block.entries}
        loops = (entry for entry in work.entries if entry.op in traits.LOOPS)
        self._given_to_loops = {edge.source for loop in loops for edge in loop.inputs}
        self._compiled: dict[Route, bool] = {}
        self._first_values = first_values(work.entries)

    def judge(self, entry: Entry) -> Judgement | None:
        op = entry.op
        if not bundled.op(op):
            return Judgement(entry, Standing.REFUSED, "as an op that TensorFlow doesn't come with")
        if entry.inputs and entry.inputs[0].source.is_variable and traits.WRITERS.fullmatch(op):
            return self._write(entry)
        if entry not in self._kept or entry.is_stored or traits.TABLES.fullmatch(op):
            return None
        if self._is_compiled(entry.route):
            return Judgement(entry, Standing.REFUSED, "in a function with `jit_compile=True`")
        if reason := self._refusal(entry):
            return Judgement(entry, Standing.REFUSED, reason)
        if op == ops.LOOKUP and any(it.source.op == ops.MUTABLE_TABLE for it in entry.inputs):
            return Judgement(entry, Standing.UNKNOWN, "as it fails if the table was saved empty")
        if op in ops.DRAWN_ONCE and all(map(self.work.is_constant, entry.inputs)):
            return Judgement(entry, Standing.UNKNOWN, "as it is drawn once, into a constant")
        if op == ops.ONE_HOT and entry.wired and ops.is_plain_one_hot(entry.wired, _sizes(entry)):
            return None
        return as_probed("onnx", entry, self.work.is_constant)

    def _needs(self, entry: Entry) -> Iterator[Entry]:
        if entry in self.work.steps:
            yield from (edge.source for edge in entry.inputs)
            yield from (edge.source for block in entry.blocks for _, edge in block.returns)

    def _is_compiled(self, route: Route | None) -> bool:
        """Whether a call on the route has ``jit_compile=True``, which tf2onnx doesn't inline."""
        unseen = []
        while route and route not in self._compiled:
            unseen.append(route)
            route = route.caller
        found = self._compiled[route] if route else False
        for call in reversed(unseen):
            found = found or call.wired.node.attrs.get(MUST_COMPILE) is True
            self._compiled[call] = found
        return found

    def _write(self, entry: Entry) -> Judgement:
        if entry.op in ops.DROPPED_WRITES and entry not in self._owners:
            return Judgement(entry, Standing.UNKNOWN, "as it is dropped, and nothing is stored")
        return Judgement(entry, Standing.REFUSED, "since variables become constants")

    def _refusal(self, entry: Entry) -> str:
        """Why a node is refused where it stands, whatever the probes of its op say."""
        op, wired = entry.op, entry.wired
        if not wired or not entry.inputs:
            return ""
        source = entry.inputs[0].source
        if op in ops.TABLE_READS:
            return self._table_refusal(entry)
        if op in ops.TRANSFORMS and {it.op for it in _users(entry)} != {ops.MAGNITUDE}:
            return "where more than its magnitude is used"
        if op == ops.MAGNITUDE and source.op not in ops.TRANSFORMS:
            return "of anything but a Fourier transform"
        if op in ops.TRANSFORMS and not all(map(self.work.is_constant, entry.inputs[1:])):
            return "where `fft_length` is no constant"
        if op in (ops.LIST_READ, ops.LIST_WRITE, ops.LIST_STACK):
            return self._list_refusal(entry)
        limit = ops.LIMITS.get(op)
        return limit.reason if limit and limit.is_exceeded(wired, _sizes(entry)) else ""

    def _list_refusal(self, use: Entry) -> str:
        edge, owner = use.inputs[0], self._owners.get(use)
        start = self._first_values.get(edge.source, edge).source
        if use.op == ops.LIST_STACK:
            return "" if edge.source.op in traits.LOOPS else "on a list that no loop fills"
        if use.op == ops.LIST_READ:
            is_scanned = start.op == ops.LIST_OF_ROWS and start in self._given_to_loops
            return "" if is_scanned else "on anything but the rows that a loop reads"
        is_collected = owner and owner.op in traits.LOOPS and start.op in ops.EMPTY_LISTS
        return "" if is_collected else "other than once in each step of a loop"

    def _table_refusal(self, entry: Entry) -> str:
        if self.work.view.program.graph.format is Format.GRAPH_DEF:
            return "since nothing fills the tables of a bare GraphDef"
        if entry in self._owners:
            return "inside a loop or a branch"
        if entry.op == ops.LOOKUP and len(entry.inputs) == 3:
            _, keys, default = entry.inputs
            if (str(keys.dtype), str(default.dtype)) not in ops.LOOKUP_TYPES:
                return "other than from string to int64, or back"
            if not self.work.is_constant(default):
                return "where `default_value` is no constant"
        return ""


def _folds(entry: Entry) -> bool:
    shape = Edge(entry, 0).shape
    return ops.folds(entry.op, shape.size if shape else None)


def _sizes(entry: Entry) -> ops.Sizes:
    wired = entry.wired
    slots = wired.slots(wired.op.inputs, len(entry.inputs)) if wired and wired.op else ()
    shapes = dict(enumerate(edge.shape for edge in entry.inputs))
    return {slot.arg.name: shape.dims for slot in slots if (shape := shapes.get(slot.start))}


def _users(entry: Entry) -> list[Entry]:
    return [user for users in entry.consumers.values() for user in users]


def _taken_for_scalar(given: Entry) -> Judgement:
    users = _users(given)
    users += [it for user in users if user.op == ops.SHAPE for it in _users(user)]
    fails = any(user.op in ops.NEED_AXES for user in users)
    standing = Standing.REFUSED if fails else Standing.UNKNOWN
    return Judgement(given, standing, "of unknown rank, which is taken for a scalar")
