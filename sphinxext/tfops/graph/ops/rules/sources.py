"""Where tensors start, and the ops that only hand them on."""

from typing import cast

from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.ops.traits import empty_shape_means_any
from sphinxext.tfops.graph.shapes.facts import Element, Fact, dims_of, same_dims

_NUMBERS = ("int", "uint", "float32", "float64", "bool")


@shape_rule("Const", "HostConst")
def constant(node: Operands) -> Fact:
    tensor = node.wired.constant
    if tensor is None:
        raise UnsureError
    is_followed = tensor.dtype.startswith(_NUMBERS) and tensor.is_complete
    value = cast(tuple[Element, ...], tensor.head) if is_followed else None
    return Fact(dims_of(tensor.shape), value)


@shape_rule("Placeholder", "PlaceholderV2", "ImmutableConst", "FakeParam")
@shape_rule("Variable", "VariableV2", "TemporaryVariable")
def declared(node: Operands) -> Fact:
    dims = node.shape("shape")
    return Fact(None if dims == () and empty_shape_means_any(node.op, node.producer) else dims)


@shape_rule("PlaceholderWithDefault")
def placeholder_with_default(node: Operands) -> Fact:
    """It may be fed, so its default says nothing of it."""
    dims = node.shape("shape")
    same_dims(dims, node.dims(0))
    return Fact(dims)


@shape_rule("Identity", "RefIdentity", "Snapshot", "StopGradient", "PreventGradient")
def identity(node: Operands) -> Fact:
    return node.inputs[0]


@shape_rule("IdentityN")
def identities(node: Operands) -> list[Fact]:
    return [*node.inputs]
