"""The facts of one node's outputs: from its op's rule, from the file, and from a caller."""

from collections.abc import Mapping
from functools import cache, reduce

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.families import family_rule
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import ShapeRule, shape_rule
from sphinxext.tfops.graph.program import Program, is_back_edge
from sphinxext.tfops.graph.shapes.call import Call, Misfit
from sphinxext.tfops.graph.shapes.facts import (
    MAX_RANK,
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    dims_of,
    dims_text,
    either,
    same_dims,
)
from sphinxext.tfops.graph.shapes.sizes import MAX_SIZE
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import Shape, Value

_MAX_SHAPES_IN_A_MESSAGE = 6
#: What a rule raises on a node that is damaged in ways that the other checks report.
RULE_FAILURES = (UnsureError, ArithmeticError, LookupError, ValueError)


@cache
def rule_of(op: str) -> ShapeRule | None:
    return shape_rule.by_op.get(op) or family_rule(op)


def by_rule(program: Program, call: Call, wired: Wired) -> list[Fact]:
    """Nothing where the op has no rule, or the node doesn't fit it."""
    rule = rule_of(wired.node.op)
    if rule is None or not program.has_its_inputs(wired):
        return []
    inputs = call.inputs(wired)
    try:
        result = rule(Operands(wired, inputs, program.graph.producer, call.body.by_name))
    except MisfitError as misfit:
        shapes = [dims_text(fact.dims) for fact in inputs[:_MAX_SHAPES_IN_A_MESSAGE]]
        subject = f"The inputs, of shapes {', '.join(shapes)}, don't fit"
        if len(inputs) < 2:
            subject = f"The input, of shape {shapes[0]}, doesn't fit" if inputs else "It can't be"
        call.misfits[wired] = Misfit(f"{subject}: {misfit}.", misfit.only_when_run)
        return []
    except RULE_FAILURES:
        return []
    facts = result if isinstance(result, list) else [result]
    for dims, _, _ in facts:
        if dims and not _is_possible(dims):
            return []
    return facts


def _is_possible(dims: Dims) -> bool:
    for size in dims:
        if type(size) is int and not 0 <= size <= MAX_SIZE:
            return False
    return len(dims) <= MAX_RANK


def with_stated(call: Call, wired: Wired, facts: list[Fact], told: Value) -> list[Fact]:
    """`facts` with what the file states of the same outputs, and what TensorFlow found."""
    attrs = wired.node.attrs
    # What a function states holds only for the arguments that it was traced with.
    if call.misfit_arguments:
        return facts
    for stated in (
        attrs.get("_output_shapes"),
        attrs.get("output_shapes") if wired.node.op in traits.STEERING else None,
        told,
    ):
        if type(stated) is tuple and _are_in_port_order(call, wired, len(stated)):
            facts = facts + [UNKNOWN] * (len(stated) - len(facts))
            for port, shape in enumerate(stated):
                if type(shape) is Shape and shape.dims != facts[port].dims:
                    facts[port] = _combined(call, wired, facts[port], shape)
    return facts


def _are_in_port_order(call: Call, wired: Wired, count: int) -> bool:
    """A function names the outputs that it uses, and without a definition their order is lost."""
    return wired.op is not None or count == 1 or wired.node.name not in call.body.named_ports


def _combined(call: Call, wired: Wired, fact: Fact, stated: Shape) -> Fact:
    try:
        return Fact(same_dims(fact.dims, dims_of(stated)), fact.value, fact.held)
    except MisfitError:
        message = f"The file states the shape {stated} for an output"
        message += f" that has the shape {dims_text(fact.dims)}."
        call.misfits.setdefault(wired, Misfit(message, is_stated=True))
        return fact


def as_fed(wired: Wired, facts: list[Fact], fed: Mapping[int, Dims | None]) -> list[Fact]:
    """A caller's tensor replaces the node's own, value and all."""
    facts = facts + [UNKNOWN] * (min(max(fed), wired.output_count) + 1 - len(facts))
    return [
        Fact(fact.dims if fed[port] is None else fed[port], None, fact.held)
        if port in fed
        else fact
        for port, fact in enumerate(facts)
    ]


def choice(selector: Fact) -> int | None:
    """The value of a branch's condition or index, if it is a constant."""
    if selector.dims == () and selector.value and isinstance(selector.value[0], int):
        return int(selector.value[0])
    return None


def merged(call: Call, wired: Wired, *, entering: bool = False) -> Fact:
    """What a Merge gives. While `entering` a loop, nothing has come round yet."""
    ends = [end for end in wired.inputs if not call.is_untaken(end)] or wired.inputs
    if entering:
        by_name = call.body.by_name
        ends = [
            end
            for end in ends
            if end.node not in by_name or not is_back_edge(by_name[end.node].node, wired.node)
        ]
    return reduce(either, map(call.fact, ends)) if ends else UNKNOWN


def is_run(call: Call, wired: Wired) -> bool:
    """False in a TensorFlow 1 branch that a constant condition rules out."""
    if wired.node.op in traits.MERGES:
        return not all(call.is_untaken(end) for end in wired.inputs if end.node in call.outputs)
    return call.untaken.isdisjoint(wired.controls) and not any(map(call.is_untaken, wired.inputs))
