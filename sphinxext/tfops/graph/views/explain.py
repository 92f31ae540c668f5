"""Says what particular values mean on a particular node. Results are one line of Markdown."""

from collections.abc import Collection
from contextlib import suppress

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops import explain, traits
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import NODE, explanation
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.shapes.nodes import RULE_FAILURES
from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.registry import bundled

attr_meaning = explain.attr_meaning


def origin_of(edge: Edge) -> Entry:
    """The node that an input comes from, directly or through a few Identity nodes."""
    for _ in range(4):
        source = edge.source
        if source.op == traits.IDENTITY and source.inputs:
            edge = source.inputs[0]
    return edge.source


def _operands(entry: Entry, secrets: Collection[Node]) -> Operands:
    assert entry.wired

    def is_public(edge: Edge) -> bool:
        origin = origin_of(edge).wired
        return bool(origin and origin.constant and origin.node not in secrets)

    facts = entry.call.inputs(entry.wired)
    if secrets:  # Any computed value might follow from one of them.
        pairs = zip(facts, entry.inputs, strict=False)
        facts = [fact if is_public(edge) else Fact(fact.dims) for fact, edge in pairs]
    return Operands(entry.wired, facts, entry.body.program.graph.producer)


def _own_meanings(entry: Entry, secrets: Collection[Node]) -> dict[str, str]:
    if entry.wired and (rule := explanation.by_op.get(entry.op)):
        with suppress(*RULE_FAILURES):
            return rule(_operands(entry, secrets))
    return {}


def node_meaning(entry: Entry, secrets: Collection[Node]) -> str:
    """What this node does in particular. The values of the constants in `secrets` stay untold."""
    return _own_meanings(entry, secrets).get(NODE, "")


def input_meaning(entry: Entry, arg: str, secrets: Collection[Node]) -> str:
    """What a small input of a known value does as this argument."""
    if arg in (own := _own_meanings(entry, secrets)):
        return own[arg]
    # A custom op may mean anything by these names.
    if arg in explain.AXIS_ARGS and entry.op in bundled.names():
        with suppress(*RULE_FAILURES):
            return explain.axis_meaning(_operands(entry, secrets).numbers_in(arg))
    return ""
