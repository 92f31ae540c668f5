"""Works out what to feed and fetch in a graph that has no signature."""

import re
from dataclasses import dataclass

from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.views.roles import ASSERTION_SCOPE, SUMMARY, TRAINING, with_suppliers
from sphinxext.tfops.graph.wiring import CONSTANTS, PLACEHOLDERS, Wired

_PIPELINE_ENDS = re.compile(r"IteratorGetNext(Sync)?|QueueDequeue.*|_Arg|_Recv")
_RESULT_NAME = re.compile(r"output|predict|softmax|logit|prob|score|class|detection|result", re.I)
_MEASURE_NAME = re.compile(r"loss|cost|accuracy|entropy|xent|metric|regulariz|error|\bmse", re.I)
# Control flow and cleanup leave such nodes without consumers.
_NEVER_RESULTS = re.compile(
    r"(Ref)?(Switch|Enter|NextIteration)|LoopCond|Stack(Push|Close).*|.*Close(V\d)?"
    r"|Iterator(To|From)StringHandle.*"
)
_LEFTOVER_NAME = re.compile(
    r"(^|/)((switch_[tf]|pred_id|(cond|while)(_\d+)?/Identity)(_\d+)?"
    r"|(rnn(_\d+)?|fw|bw)/(Min|while/Exit_1))$"
)
_STRANDED_NAME = re.compile(r"(^|/)Identity(_\d+)?$")
_MAX_TRACKED_INPUTS = 60


@dataclass(frozen=True, slots=True)
class Candidate:
    wired: Wired
    #: A loss or a metric: a result of training, not of the model.
    is_measure: bool = False


def is_source(wired: Wired) -> bool:
    """Whether data enters the graph at this node."""
    op = wired.node.op
    if op == "IO Node":  # PyTorch logs both ends of a model under this name.
        return not wired.inputs
    # A resource placeholder stands for a variable that a traced function captured.
    return bool(op in PLACEHOLDERS or _PIPELINE_ENDS.fullmatch(op)) and (
        wired.output_dtype(0) != "resource"
    )


class _Flow:
    """For each node, which sources reach it, and over how many ops."""

    def __init__(self, program: Program, roles: dict[Wired, str]) -> None:
        self.main = program.main
        self.sources: dict[Wired, int] = {}
        self.depth: dict[Wired, int] = {}
        self.consumed: set[Wired] = set()
        self.rerouted: set[Wired] = set()
        self.summarised: set[Wired] = set()
        self.accumulated: set[Wired] = set()
        self.follows_loss: set[Wired] = set()
        count = 0
        for wired in self.main.ordered:
            inputs = self.main.data_producers(wired)
            if wired in roles:
                if roles[wired] == SUMMARY:
                    self.summarised.update(inputs)
                if wired.node.op.startswith("AssignAdd"):
                    self.accumulated.update(inputs[1:])
                continue
            if wired.op is None or wired.op.outputs or wired.node.op in ("Assert", "PrintV2"):
                self.consumed.update(self.main.producers(wired))
            if wired.node.op == "IdentityN":
                self.rerouted.update(inputs[:1])
            bits = 0
            if is_source(wired):
                # What lies before an iterator is its pipeline, not the model.
                inputs = []
                bits = 1 << count % _MAX_TRACKED_INPUTS
                count += 1
            for source in inputs:
                bits |= self.sources.get(source, 0)
            self.sources[wired] = bits
            reached = (
                self.depth.get(one, 0) for one in inputs if self.sources.get(one) or not bits
            )
            step = 0 if wired.node.op == "Identity" or not inputs else 1
            self.depth[wired] = max(reached, default=0) + step
            if "CrossEntropy" in wired.node.op or not self.follows_loss.isdisjoint(inputs):
                self.follows_loss.add(wired)

    def prediction_behind(self, measure: Wired) -> Wired | None:
        """The deepest ancestor that needs fewer inputs than `measure`, which also needs labels."""
        seen, stack = {measure}, [measure]
        found = []
        while stack:
            wired = stack.pop()
            inputs = [] if is_source(wired) else self.main.data_producers(wired)
            for source in inputs:
                if source in seen or not self.sources.get(source):
                    continue
                seen.add(source)
                is_logits = "CrossEntropy" in wired.node.op and source is inputs[0]
                if is_logits or self.sources[source] != self.sources[measure]:
                    found.append(source)
                else:
                    stack.append(source)
        best = max(found, key=self.depth.__getitem__, default=None)
        # A loss reshapes or clips the prediction in its own scope first.
        while best and _MEASURE_NAME.search(best.node.name):
            earlier = [
                source for source in self.main.data_producers(best) if self.sources.get(source)
            ]
            earlier = [source for source in earlier if self.depth[source] < self.depth[best]]
            best = max(earlier, key=self.depth.__getitem__, default=None)
        return best if best and self.depth[best] else None


def likely_outputs(program: Program, roles: dict[Wired, str]) -> list[Candidate]:
    """The nodes that are worth fetching, the likeliest first."""
    flow = _Flow(program, roles)
    fed = {wired for wired, bits in flow.sources.items() if bits}
    serving = with_suppliers(program, roles, fed)
    ends = [wired for wired in flow.sources if _may_be_result(wired, flow) and wired not in serving]
    computed = [wired for wired in ends if flow.depth[wired]]
    passed_on = [wired for wired in ends if wired in fed and not is_source(wired)]
    ends = passed_on or computed or ends
    if not ends:
        return []

    losses = _losses(ends, flow, roles)
    measures = losses | _metrics(ends, flow, TRAINING in roles.values())
    loss = max(ends, key=lambda wired: (wired in losses, wired in measures, flow.depth[wired]))
    prediction = flow.prediction_behind(loss) if measures else None
    if prediction and prediction not in flow.follows_loss:
        if flow.sources[prediction] != flow.sources[loss]:
            # Whatever else needs the labels is a metric.
            measures.update(end for end in ends if flow.sources[end] == flow.sources[loss])
        ends = list(dict.fromkeys([*ends, prediction]))

    deepest = max(flow.depth[wired] for wired in ends) or 1

    def score(wired: Wired) -> float:
        name = wired.node.name
        hints = bool(_RESULT_NAME.search(name)) + (wired.node.op == "Identity" and "/" not in name)
        return flow.depth[wired] / deepest + (hints + (wired is prediction)) / 2

    # What is left of a shape computation, or of an unused branch, is short and unnamed.
    best = max((score(wired) for wired in ends if wired not in measures), default=0)
    ends = [wired for wired in ends if score(wired) >= best / 3 or "/" not in wired.node.name]
    # A running metric adds these to its variables; nobody fetches them.
    ends = [
        wired for wired in ends if wired not in measures or wired not in flow.accumulated
    ] or ends
    ends.sort(key=lambda wired: (wired in measures, -score(wired)))
    return [Candidate(wired, wired in measures) for wired in ends]


def _losses(ends: list[Wired], flow: _Flow, roles: dict[Wired, str]) -> set[Wired]:
    # Gradients that are taken through a node "x" have the scope "gradients/x_grad".
    differentiated = {
        match[1]
        for wired in roles
        if (match := re.search(r"gradients(?:_\d+)?/(.*)_grad/", wired.node.name[:1000]))
    }
    return {end for end in ends if end in flow.follows_loss or end.node.name in differentiated}


def _metrics(ends: list[Wired], flow: _Flow, trains: bool) -> set[Wired]:
    recorded = flow.summarised | flow.accumulated
    return {
        wired
        for wired in ends
        if (trains and _MEASURE_NAME.search(wired.node.name))
        or (wired in recorded and not _RESULT_NAME.search(wired.node.name))
    }


def _may_be_result(wired: Wired, flow: _Flow) -> bool:
    node = wired.node
    return not (
        wired in flow.consumed
        or (wired.op and not wired.op.outputs)
        or _NEVER_RESULTS.fullmatch(node.op)
        or _LEFTOVER_NAME.search(node.name)
        or ASSERTION_SCOPE.search(node.name.rpartition("/")[0])
        or wired.output_dtype(0) == "resource"
        or ("/" in node.name and node.op in ("Shape", "Rank", "Size"))
        # The first Exit of a loop is its counter.
        or (node.name.endswith("/Exit") and f"{node.name}_1" in flow.main.by_name)
        or (node.op in CONSTANTS and wired.controls)
        # A custom gradient, as in swish, sends its result through an IdentityN and strands this.
        or (
            _STRANDED_NAME.search(node.name)
            and not flow.rerouted.isdisjoint(flow.main.data_producers(wired))
        )
    )
