"""Parts a training graph into the model and what measures it.

A loss is what a gradient starts from. Labels are the inputs that reach it through no layer.
Behind the last layer, the loss begins where labels come in or a value is squared, summed up or
has its logarithm taken. What it takes there are the model's predictions.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sphinxext.tfops.graph.ops.layer_parts import DIVIDES
from sphinxext.tfops.graph.ops.training import (
    ARITHMETIC,
    CROSS_ENTROPY,
    DIFFERENCES,
    GATHER,
    GUARDS,
    LAYERS,
    LOGARITHMS,
    MEAN,
    MULTIPLY,
    PROBABILITIES,
    REDUCTIONS,
    RESHAPE,
    SEQUENCE_DECODERS,
    SIGMOID_CROSS_ENTROPY_TERMS,
    SQUARES,
    STOP_GRADIENT,
)
from sphinxext.tfops.graph.ops.traits import EXITS, PLACEHOLDERS, VARIABLES
from sphinxext.tfops.graph.views.flow import Flow, uses_values
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.graph.wiring import Endpoint, Wired

_MAX_STEPS_BACK = 20

MEASURE_NAME = re.compile(r"loss|cost|accuracy|entropy|xent|metric|regulariz|error|\bmse", re.I)
# TensorFlow puts the gradient of a node "x" in the scope "gradients/x_grad".
_GRADIENT_OF = re.compile(r"(?:gradients(?:_\d+)?/)+(.*?)_grad(?:_\d+)?/")


class Training(NamedTuple):
    losses: set[Wired]
    #: All that depends on a loss or on labels.
    measures: set[Wired]
    predictions: list[Endpoint]
    #: What the model is used for, though no loss takes it: a generator's work, and all that
    #: comes of a decoder or of a layer that only serving adds to the trained network.
    purposes: set[Wired]


def find_training(flow: Flow, named_measures: Iterable[Wired]) -> Training:
    """`named_measures` stand in for the losses of a graph that shows none."""
    variables = [wired for wired in flow.nodes if _is_variable(wired)]
    weights = flow.after(variables or filter(_is_array, flow.nodes)) - flow.fed
    weighted = {
        wired for wired in flow.nodes if wired in flow.fed and weights & {*flow.inputs[wired]}
    }
    learned = flow.after(weighted)
    differentiated = _differentiated(flow)
    starts = differentiated - flow.before(
        source for wired in differentiated for source in flow.inputs[wired]
    )
    evident = {wired for wired in flow.nodes if CROSS_ENTROPY.search(wired.node.op)}
    if variables and not starts:
        evident |= _written_out_losses(flow, learned)
    goals = flow.after(starts | evident) or set(named_measures)
    behind = flow.before(goals)

    layers = {wired for wired in weighted & behind if _is_layer(flow, wired)}
    network = flow.before(layers or weighted & behind)
    tail = behind - network
    labelled = flow.after(_label_readers(flow, behind, network) if network else ())
    totals = reach(goals, lambda one: flow.inputs[one] if one.node.op in ARITHMETIC else ())
    totals = {wired for wired in totals & tail if wired.node.op in REDUCTIONS}
    comparing = {wired for wired in tail & learned if _compares(flow, wired, learned)}
    comparing -= flow.after(one for one in comparing if _is_variance(flow, one)) & flow.before(
        weighted & behind
    )
    inside = flow.after(comparing | totals | evident | labelled) & behind
    # A gradient may start from a prediction too, as when a critic steers an actor.
    losses = flow.after(goals & inside) if starts or evident else set()

    trained = flow.after(differentiated) & learned if differentiated else learned
    taken = [
        _branch_point(flow, _unguarded(flow, wired, end, learned), learned, network - layers)
        for wired in flow.nodes
        if wired in inside and uses_values(wired)
        for end in wired.inputs
        if (source := flow.main.by_name.get(end.node)) in trained and source not in inside
    ]
    generated = _generated(flow, layers, learned)
    summed = flow.after(wired for wired in inside if wired.node.op in REDUCTIONS)
    purposes = flow.after(
        wired
        for wired in flow.after(layers) - behind
        if wired.node.op in SEQUENCE_DECODERS or _is_head(wired)
    )
    purposes.update(flow.main.by_name[end.node] for end in generated)
    predictions = _distinct(flow, taken + generated, tail)
    return Training(losses, losses | labelled | summed, predictions, purposes)


def _is_variance(flow: Flow, square: Wired) -> bool:
    """Whether it squares a value's distance from its own mean, as a normalising layer does."""
    for wired in (square, *flow.inputs[square]):
        if wired.node.op in DIFFERENCES and len(flow.inputs[wired]) == 2:
            value, mean = flow.inputs[wired]
            if mean.node.op == STOP_GRADIENT:
                mean = next(iter(flow.inputs[mean]), mean)
            if mean.node.op == MEAN and value in flow.inputs[mean]:
                return True
    return False


def _is_variable(wired: Wired) -> bool:
    is_captured = wired.node.op in PLACEHOLDERS and wired.output_dtype(0) == "resource"
    return is_captured or wired.node.op in VARIABLES


def _is_layer(flow: Flow, wired: Wired) -> bool:
    """An embedding looks up its variable itself. A loss may look up a reshaped one by label."""
    op, first = wired.node.op, flow.inputs[wired][0]
    return bool(LAYERS.search(op)) and not (op.startswith(GATHER) and first.node.op == RESHAPE)


def _is_head(wired: Wired) -> bool:
    """Behind the network, a lookup only picks among its results."""
    return bool(LAYERS.search(wired.node.op)) and GATHER not in wired.node.op


def _is_array(wired: Wired) -> bool:
    constant = wired.constant
    return bool(constant and constant.shape.dims and constant.dtype.startswith("float"))


def _differentiated(flow: Flow) -> set[Wired]:
    forward = {wired.node.name: wired for wired in flow.nodes}
    others = (wired.node.name for wired in flow.main.nodes if wired.node.name not in forward)
    matches = filter(None, (_GRADIENT_OF.search(name[:1000]) for name in others))
    found = {forward[match[1]] for match in matches if match[1] in forward}
    # Each result of a loop gets a gradient, even one that nothing uses.
    return {wired for wired in found if wired.node.op not in EXITS}


def _written_out_losses(flow: Flow, learned: set[Wired]) -> set[Wired]:
    """Cross entropies and summed squared errors that are spelt out in simpler ops."""

    def meets_data(wired: Wired) -> bool:
        return any(one in flow.fed and one not in learned for one in flow.inputs[wired])

    def is_term(wired: Wired) -> bool:
        op, inputs = wired.node.op, flow.inputs[wired]
        if op == MULTIPLY:
            return meets_data(wired) and any(one.node.op in LOGARITHMS for one in inputs)
        return op in SQUARES and any(
            one.node.op in DIFFERENCES and meets_data(one) for one in (wired, *inputs)
        )

    def is_sigmoid_cross_entropy(wired: Wired) -> bool:
        inputs = flow.inputs[wired]
        return tuple(one.node.op for one in inputs) == SIGMOID_CROSS_ENTROPY_TERMS and any(
            map(meets_data, flow.inputs[inputs[0]])
        )

    sums = (wired for wired in learned if wired.node.op in REDUCTIONS)
    found = {wired for wired in sums if any(map(is_term, flow.inputs[wired]))}
    return found.union(filter(is_sigmoid_cross_entropy, learned))


def _generated(flow: Flow, layers: set[Wired], learned: set[Wired]) -> list[Endpoint]:
    """What a layer takes in the place of real data, as a discriminator takes a generator's work."""
    twins: dict[tuple[str, Wired], list[Wired]] = defaultdict(list)
    for wired in flow.nodes:
        if wired in layers and len(flow.inputs[wired]) == len(wired.inputs) == 2:
            read = flow.inputs[wired][1]
            twins[wired.node.op, next(iter(flow.inputs[read]), read)].append(wired)
    # More uses than these are the steps of a recurrent layer.
    groups = [group for group in twins.values() if 1 < len(group) <= 3]
    real = {one for group in groups for one in group if flow.inputs[one][0] not in learned}
    after_real = flow.after(real)
    return [
        _unprepared(flow, wired, twin, learned)
        for group in groups
        if (twin := next(filter(real.__contains__, group), None))
        for wired in group
        if wired not in after_real
    ]


def _unprepared(flow: Flow, judge: Wired, twin: Wired, learned: set[Wired]) -> Endpoint:
    """The judge's input, before the steps that real data takes too, such as joining a label."""
    found = judge.inputs[0]
    fake, real = flow.inputs[judge][0], flow.inputs[twin][0]
    for _ in range(_MAX_STEPS_BACK):
        earlier = [index for index, one in enumerate(flow.inputs[fake]) if one in learned]
        is_mirrored = fake.node.op == real.node.op and (
            len(fake.inputs) == len(flow.inputs[fake]) == len(flow.inputs[real])
        )
        if not is_mirrored or len(earlier) != 1 or has_weight(flow, fake):
            break
        (index,) = earlier
        # A generator may well end in a Reshape of its own.
        if fake.node.op != RESHAPE:
            found = fake.inputs[index]
        fake, real = flow.inputs[fake][index], flow.inputs[real][index]
    return found


def _branch_point(flow: Flow, end: Endpoint, learned: set[Wired], network: set[Wired]) -> Endpoint:
    """A loss on a value from the middle of the network, such as a latent code, stands for it."""
    by_name, current = flow.main.by_name, end
    for _ in range(_MAX_STEPS_BACK):
        wired = by_name[current.node]
        earlier = [one for one in wired.inputs if by_name.get(one.node) in learned]
        if wired in network:
            return current
        if len(earlier) != 1 or has_weight(flow, wired):
            break
        (current,) = earlier
    return end


def _label_readers(flow: Flow, behind: set[Wired], network: set[Wired]) -> list[Wired]:
    """One iterator gives both features and labels, so each of its outputs is judged alone."""
    reads = [
        (wired, end)
        for wired in flow.nodes
        if uses_values(wired) and wired not in flow.sources
        for end in wired.inputs
        if flow.main.by_name.get(end.node) in flow.sources
    ]
    labels = {end for wired, end in reads if wired in behind}
    labels -= {end for wired, end in reads if wired in network}
    return [wired for wired, end in reads if end in labels]


def _compares(flow: Flow, wired: Wired, learned: set[Wired]) -> bool:
    op = wired.node.op
    # An autoencoder has no labels: its input comes in again.
    meets_input = any(one in flow.fed and one not in learned for one in flow.inputs[wired])
    return op in LOGARITHMS or op in SQUARES or (op in DIFFERENCES and meets_input)


def _unguarded(flow: Flow, taker: Wired, end: Endpoint, learned: set[Wired]) -> Endpoint:
    """A loss first clips or reshapes the prediction, often in a name scope of its own."""
    by_name = flow.main.by_name
    scope = f"{taker.node.name}/", f"{taker.node.name.rpartition('/')[0]}/"
    for _ in range(_MAX_STEPS_BACK):
        wired = by_name[end.node]
        name, op = wired.node.name, wired.node.op
        earlier = [one for one in wired.inputs if by_name.get(one.node) in learned]
        if len(earlier) == 2 and _is_share_of_a_sum(flow, wired):
            del earlier[1]
        is_guard = op in GUARDS and taker.node.op in LOGARITHMS
        # BERT's last layer and its bias are in the scope "loss".
        if len(earlier) != 1 or LAYERS.search(op) or has_weight(flow, wired):
            break
        is_in_scope = CROSS_ENTROPY.search(taker.node.op) and name.startswith(scope)
        is_own = op == RESHAPE and (is_in_scope or by_name[earlier[0].node].node.op == RESHAPE)
        is_own = is_own or wired in flow.in_branches
        if not (is_guard or is_own or op == STOP_GRADIENT or MEASURE_NAME.search(name)):
            break
        (end,) = earlier
    return end


def _is_share_of_a_sum(flow: Flow, wired: Wired) -> bool:
    """A cross entropy may first make sure that the probabilities add up to one."""
    match flow.inputs[wired]:
        case [part, whole] if wired.node.op in DIVIDES and whole.node.op in REDUCTIONS:
            return part in flow.inputs[whole]
    return False


def has_weight(flow: Flow, wired: Wired) -> bool:
    reads = (one for source in flow.inputs[wired] for one in (source, *flow.inputs[source][:1]))
    return any(map(_is_variable, reads))


def _distinct(flow: Flow, taken: list[Endpoint], tail: set[Wired]) -> list[Endpoint]:
    """Without those that the loss derives from another, unless they are its probabilities."""
    ends = dict.fromkeys(taken)
    readers = [wired for wired in tail if not ends.keys().isdisjoint(wired.inputs)]
    derived = reach(readers, lambda wired: (one for one in flow.consumers[wired] if one in tail))
    nodes = {end: flow.main.by_name[end.node] for end in ends}
    probabilities = {wired for wired in nodes.values() if wired.node.op in PROBABILITIES}
    logits = {end for wired in probabilities for end in wired.inputs}
    return [
        end
        for end, wired in nodes.items()
        if end not in logits and (wired in probabilities or wired not in derived)
    ]
