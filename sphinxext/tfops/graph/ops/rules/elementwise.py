"""The elementwise ops whose values are followed, because graphs compute shapes with them."""

from functools import reduce

from sphinxext.tfops.graph.ops.helpers.arithmetic import BINARY, UNARY, computed, converted
from sphinxext.tfops.graph.ops.helpers.axes import known, with_size
from sphinxext.tfops.graph.ops.helpers.elements import reshaped, small, stretched, valued
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    UNKNOWN,
    Dims,
    Fact,
    broadcast,
    same_dims,
    same_size,
)


def _element_type(node: Operands) -> str:
    """The logical ops have no type attribute."""
    return str(node.wired.attr("T") or "bool")


@shape_rule(*UNARY)
def unary(node: Operands) -> Fact:
    dims, value, _ = node.inputs[0]
    if value is None or dims is None:
        return Fact(dims)
    dtype = _element_type(node)
    return valued(dims, [computed(node.op, dtype, element) for element in value])


@shape_rule("Cast")
def cast(node: Operands) -> Fact:
    dims, value, _ = node.inputs[0]
    if value is None or dims is None or node.wired.attr("Truncate"):
        return Fact(dims)
    dtype = str(node.wired.attr("DstT"))
    return valued(dims, [converted(element, dtype) for element in value])


def _combined(node: Operands, op: str, first: Fact, second: Fact, dims: Dims | None) -> Fact:
    if (first.value is None and second.value is None) or (grid := small(dims)) is None:
        return Fact(dims)
    dtype = _element_type(node)
    if dtype.startswith("float") and (first.value is None or second.value is None):
        return Fact(dims)
    pairs = zip(stretched(first, grid), stretched(second, grid), strict=True)
    return valued(grid, [computed(op, dtype, x, y) for x, y in pairs])


@shape_rule(*(op for op in BINARY if op not in ("Equal", "NotEqual")))
def binary(node: Operands) -> Fact:
    first, second = node.inputs
    return _combined(node, node.op, first, second, broadcast(first.dims, second.dims))


@shape_rule("Equal", "NotEqual")
def equality(node: Operands) -> Fact:
    """It may be told to answer with one scalar where the shapes can't be broadcast."""
    if not node.flag("incompatible_shape_error"):
        pairs = zip(known(node.dims(0))[::-1], known(node.dims(1))[::-1], strict=False)
        doubts = [(x, y) for x, y in pairs if x != y and 1 not in (x, y)]
        if doubts:
            is_sure = any(isinstance(x, int) and isinstance(y, int) for x, y in doubts)
            return SCALAR if is_sure else UNKNOWN
    first, second = node.inputs
    return _combined(node, node.op, first, second, broadcast(first.dims, second.dims))


@shape_rule("AddN")
def add_all(node: Operands) -> Fact:
    dims = same_dims(None, *[term.dims for term in node.inputs])
    # The order in which floats are added is the kernel's affair.
    if not node.inputs or not _element_type(node).startswith("int"):
        return Fact(dims)
    return reduce(lambda first, second: _combined(node, "Add", first, second, dims), node.inputs)


@shape_rule("AccumulateNV2")
def accumulate(node: Operands) -> Fact:
    return Fact(node.shape("shape"))


def _selected(condition: Fact, first: Fact, second: Fact, dims: Dims | None) -> Fact:
    if (first.value is None and second.value is None) or (grid := small(dims)) is None:
        return Fact(dims)
    rows = zip(*[stretched(fact, grid) for fact in (condition, first, second)], strict=True)
    return valued(
        grid, [x if flag or x == y else None if flag is None else y for flag, x, y in rows]
    )


@shape_rule("Select")
def select(node: Operands) -> Fact:
    """The condition is a scalar, or has the shape of the result, or chooses whole rows."""
    condition, first, second = node.inputs
    dims = known(same_dims(first.dims, second.dims))
    if condition.dims and len(condition.dims) == 1 and dims:
        dims = with_size(dims, 0, same_size(dims[0], condition.dims[0]))
        condition = reshaped(condition, condition.dims + (1,) * (len(dims) - 1))
    elif condition.dims:
        dims = known(same_dims(dims, condition.dims))
    return _selected(condition, first, second, dims)


@shape_rule("SelectV2")
def select_broadcast(node: Operands) -> Fact:
    condition, first, second = node.inputs
    dims = broadcast(condition.dims, broadcast(first.dims, second.dims))
    return _selected(condition, first, second, dims)


@shape_rule("Betainc")
def incomplete_beta(node: Operands) -> Fact:
    """Each input is a scalar or has the shape of the result."""
    shapes = [fact.dims for fact in node.inputs]
    return Fact(same_dims(None, *filter(None, shapes)) or (None if None in shapes else ()))
