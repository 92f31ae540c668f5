"""The plain steps of branches and loops. `shapes.inference` follows calls, bodies and Merges."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import SCALAR, Fact


@shape_rule("Enter", "RefEnter", "Exit", "RefExit", "NextIteration", "RefNextIteration")
def cross_frame(node: Operands) -> Fact:
    return node.inputs[0]


@shape_rule("Switch", "RefSwitch")
def switch(node: Operands) -> list[Fact]:
    node.scalars(1)
    return [node.inputs[0]] * 2


@shape_rule("LoopCond")
def loop_condition(node: Operands) -> Fact:
    node.scalars(0)
    return SCALAR


@shape_rule("XlaCallModule")
def call_module(node: Operands) -> list[Fact]:
    return [*map(Fact, node.shapes("Sout"))]
