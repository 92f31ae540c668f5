"""Works out what to feed and fetch in a graph that has no signature."""

import re
from typing import NamedTuple

from sphinxext.tfops.graph.ops import training, traits
from sphinxext.tfops.graph.ops.traits import CONSTANTS
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.views.flow import Flow
from sphinxext.tfops.graph.views.housekeeping import (
    ASSERTION_SCOPE,
    SUMMARY,
    TRAINING,
    with_suppliers,
)
from sphinxext.tfops.graph.views.losses import (
    MEASURE_NAME,
    find_training,
    has_weight,
)
from sphinxext.tfops.graph.wiring import Wired

_STAND_INS = training.PROBABILITIES | {traits.IDENTITY}
_RESULT_NAME = re.compile(r"output|predict|softmax|logit|prob|score|class|detection|result", re.I)
_LEFTOVER_NAME = re.compile(
    r"(^|/)((switch_[tf]|pred_id|(cond|while)(_\d+)?/Identity)(_\d+)?"
    r"|(rnn(_\d+)?|fw|bw)/(Min|while/Exit_1)|(fw|bw)/while/Exit_\d+"
    # Lowering a While gives each of its variables an exit, whether or not anything takes it.
    r"|exit/_\d+)$"
)
_STRANDED_NAME = re.compile(r"(^|/)Identity(_\d+)?$")


class Candidate(NamedTuple):
    wired: Wired
    #: A loss or a metric: a result of training, not of the model.
    is_measure: bool = False
    #: Nothing for all of its outputs.
    ports: tuple[int, ...] = ()


class _Uses:
    """What each node is used for."""

    def __init__(self, program: Program, roles: dict[Wired, str]) -> None:
        self.main = program.main
        self.consumed: set[Wired] = set()
        self.rerouted: set[Wired] = set()
        self.summarised: set[Wired] = set()
        self.accumulated: set[Wired] = set()
        self.stored: set[Wired] = set()
        for wired in self.main.nodes:
            inputs = self.main.data_producers(wired)
            if wired in roles:
                if roles[wired] == SUMMARY:
                    self.summarised.update(inputs)
                if wired.node.op in training.ACCUMULATIONS:
                    self.accumulated.update(inputs[1:])
                elif training.STORES.match(wired.node.op):
                    self.stored.update(inputs[1:])
                continue
            if wired.op is None or wired.op.outputs or wired.node.op in training.CHECKS_AND_PRINTS:
                self.consumed.update(self.main.producers(wired))
            if wired.node.op == traits.IDENTITIES:
                self.rerouted.update(inputs[:1])


def likely_outputs(program: Program, roles: dict[Wired, str]) -> list[Candidate]:
    """The nodes that are worth fetching, the likeliest first."""
    flow, uses = Flow(program, roles), _Uses(program, roles)
    serving = with_suppliers(program, roles, flow.fed)
    ends = [wired for wired in flow.nodes if _may_be_result(wired, uses) and wired not in serving]
    ends = [wired for wired in ends if wired not in flow.in_loops] or ends
    ends = [wired for wired in ends if wired not in flow.in_branches] or ends
    of_shapes = flow.of_shapes_alone()
    ends = [wired for wired in ends if wired not in of_shapes] or ends
    computed = [wired for wired in ends if flow.depth[wired]]
    passed_on = [wired for wired in ends if wired in flow.fed and wired not in flow.sources]
    ends = passed_on or computed or ends

    measures = _metrics(ends, uses, TRAINING in roles.values())
    trained = find_training(flow, (one for one in measures if MEASURE_NAME.search(one.node.name)))
    measures |= trained.measures
    predictions: dict[Wired, tuple[int, ...]] = {}
    # A result that renames a prediction, or turns it into probabilities, stands for it.
    results = (one for one in ends if one not in measures and one.node.op in _STAND_INS)
    covered = {end for wired in results for end in wired.inputs}
    for name, port in sorted({*trained.predictions} - covered):
        wired = program.main.by_name[name]
        if wired not in flow.in_loops and wired not in flow.in_branches:
            predictions[wired] = (*predictions.get(wired, ()), port)
    in_results = flow.before(wired for wired in ends if wired not in measures)
    for wired in flow.nodes:
        is_hidden = wired in in_results or wired in flow.in_loops or wired in flow.in_branches
        if wired.node.op in training.SEQUENCE_DECODERS and not is_hidden:
            predictions[wired] = ()
    ends = list(dict.fromkeys([*ends, *predictions]))
    measures -= predictions.keys()
    # Such as the step of a moving average. A model's only result may be its next state too.
    updates = uses.stored - measures - predictions.keys()
    if any(wired not in measures and wired not in updates for wired in ends):
        ends = [wired for wired in ends if wired not in updates]
    deepest = max((flow.depth[wired] for wired in ends), default=0) or 1

    def score(wired: Wired) -> float:
        name = wired.node.name
        hints = bool(_RESULT_NAME.search(name)) + (
            wired.node.op == traits.IDENTITY and "/" not in name
        )
        return flow.depth[wired] / deepest + (hints + (wired in predictions)) / 2

    # What is left of a shape computation, or of an unused branch, is short and unnamed.
    best = max((score(wired) for wired in ends if wired not in measures), default=0)
    ends = [
        wired
        for wired in ends
        if score(wired) >= best / 3
        or "/" not in wired.node.name
        or flow.ends_a_fed_state(wired)
        or (wired in flow.fed and has_weight(flow, wired))
    ]
    # A running metric adds these to its variables; nobody fetches them.
    ends = [
        wired for wired in ends if wired not in measures or wired not in uses.accumulated
    ] or ends
    first = (trained.losses & measures) | (trained.purposes - measures)
    ends.sort(key=lambda wired: (wired in measures, wired not in first, -score(wired)))
    return [Candidate(wired, wired in measures, predictions.get(wired, ())) for wired in ends]


def _metrics(ends: list[Wired], uses: _Uses, trains: bool) -> set[Wired]:
    recorded = uses.summarised | uses.accumulated
    return {
        wired
        for wired in ends
        if (
            trains
            and wired.node.op not in training.PROBABILITIES
            and MEASURE_NAME.search(wired.node.name)
        )
        or (wired in recorded and not _RESULT_NAME.search(wired.node.name))
    }


def _may_be_result(wired: Wired, uses: _Uses) -> bool:
    node = wired.node
    return not (
        wired in uses.consumed
        or (wired.op and not wired.op.outputs)
        or training.NEVER_RESULTS.fullmatch(node.op)
        or _LEFTOVER_NAME.search(node.name)
        or ASSERTION_SCOPE.search(node.name.rpartition("/")[0])
        or wired.output_dtype(0) == "resource"
        or ("/" in node.name and node.op in traits.SHAPE_QUERIES)
        # The first Exit of a loop is its counter.
        or (node.name.endswith("/Exit") and f"{node.name}_1" in uses.main.by_name)
        or (node.op in CONSTANTS and wired.controls)
        # A custom gradient, as in swish, sends its result through an IdentityN and strands this.
        or (
            _STRANDED_NAME.search(node.name)
            and not uses.rerouted.isdisjoint(uses.main.data_producers(wired))
        )
    )
