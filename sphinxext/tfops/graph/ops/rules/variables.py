"""Variables. A resource handle holds what is known of its variable's value."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    UNKNOWN,
    Fact,
    MisfitError,
    renewed,
    same_dims,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown


def _value(node: Operands) -> Fact:
    held = node.inputs[0].held
    if len(held) != 1:
        return UNKNOWN
    # A size that the variable leaves open may change between two reads.
    return renewed(held[0], {}) if Unknown in map(type, held[0].dims or ()) else held[0]


@shape_rule("VarHandleOp")
def handle(node: Operands) -> Fact:
    return Fact((), None, (Fact(node.shape("shape")),))


@shape_rule("ReadVariableOp")
def read(node: Operands) -> Fact:
    return _value(node)


@shape_rule("VariableShape")
def variable_shape(node: Operands) -> Fact:
    dims = _value(node).dims
    return shaped(Unknown()) if dims is None else Fact((len(dims),), dims)


@shape_rule("Assign")
def assign(node: Operands) -> Fact:
    if not node.flag("validate_shape"):
        return Fact(node.dims(1))
    return Fact(same_dims(node.dims(0), node.dims(1)))


@shape_rule("AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp")
def assign_resource(node: Operands) -> list[Fact]:
    try:
        same_dims(_value(node).dims, node.dims(1))
    except MisfitError as misfit:
        raise MisfitError(f"the value is not of the variable's shape: {misfit}") from None
    return []
