"""Ops on strings. Those that work element by element are among the families."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    Fact,
    MisfitError,
    broadcast,
    same_dims,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown, product


@shape_rule("StringJoin")
def string_join(node: Operands) -> Fact:
    shapes = [fact.dims for fact in node.inputs if fact.dims != ()]
    return Fact(same_dims(*shapes)) if shapes else SCALAR


@shape_rule("StringFormat")
def string_format(node: Operands) -> Fact:
    placeholder = node.text("placeholder")
    places = node.text("template").count(placeholder)
    if placeholder and places != len(node.inputs):
        raise MisfitError(f"the template has {places} places for {len(node.inputs)} inputs")
    return SCALAR


@shape_rule("Substr")
def substring(node: Operands) -> Fact:
    starts, lengths = node.dims(1), node.dims(2)
    if lengths is not None:
        node.within(1, len(lengths), len(lengths))
    # To TensorFlow, a known size differs from an unknown one here.
    for axis, size in enumerate(starts or ()):
        other = lengths[axis] if lengths else Unknown()
        if size != other and (isinstance(size, int) or isinstance(other, int)):
            raise MisfitError("'pos' and 'len' must have the same shape")
    return Fact(broadcast(node.dims(0), node.dims(1)))


@shape_rule("UnicodeDecode", "UnicodeDecodeWithOffsets")
def unicode_decode(node: Operands) -> list[Fact]:
    dims, characters = node.dims(0), shaped(Unknown())
    splits = shaped(Unknown() if dims is None else product(dims) + 1)
    return [splits, characters] if node.op == "UnicodeDecode" else [splits, characters, characters]


@shape_rule("UnicodeEncode")
def unicode_encode(node: Operands) -> Fact:
    node.within(0, 1, 1)
    (splits,) = node.ranked(1, 1)
    if splits == 0:
        raise MisfitError("'input_splits' can't be empty")
    return shaped(splits - 1)
