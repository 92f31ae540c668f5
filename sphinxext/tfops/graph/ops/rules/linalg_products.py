"""Matrix products and einsums, and what they cost."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.ops.helpers.axes import known
from sphinxext.tfops.graph.ops.operands import Operands, of_rank
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    MAX_RANK,
    Dims,
    Fact,
    MisfitError,
    broadcast,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product, unknowns

_PLAIN = ("MatMul", "SparseMatMul", "_FusedMatMul", "_MklMatMul", "_MklNativeFusedMatMul")
_SAME_BATCH = ("BatchMatMul", "_MklBatchMatMul")
_BATCHED = (
    *_SAME_BATCH,
    "BatchMatMulV2",
    "BatchMatMulV3",
    "_MklBatchMatMulV2",
    "_MklFusedBatchMatMulV2",
)
_EQUATION = re.compile(r"([a-zA-Z.]*(?:,[a-zA-Z.]*)?)->([a-zA-Z.]*)")


def _factors(node: Operands) -> tuple[Dims, Size]:
    """The product's shape, and the length of the sum that gives each element."""
    batch: Dims = ()
    if node.op not in _BATCHED:
        first, second = node.ranked(0, 2), node.ranked(1, 2)
        flips = node.flag("transpose_a"), node.flag("transpose_b")
    else:
        shapes = node.within(0, 2), node.within(1, 2)
        if node.op in _SAME_BATCH:
            batch = known(same_dims(*[dims and dims[:-2] for dims in shapes]))
        else:
            batch = known(broadcast(*[dims and dims[:-2] for dims in shapes]))
        first, second = (dims[-2:] if dims else unknowns(2) for dims in shapes)
        flips = node.flag("adj_x"), node.flag("adj_y")
    rows, inner = first[::-1] if flips[0] else first
    other, columns = second[::-1] if flips[1] else second
    return (*batch, rows, columns), same_size(inner, other)


@shape_rule(*_PLAIN, *_BATCHED)
def matrix_product(node: Operands) -> Fact:
    return Fact(_factors(node)[0])


@cost_rule(*_PLAIN, *_BATCHED, "_MklFusedMatMul")
def matrix_product_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    dims, inner = _factors(node)
    return product(known(same_dims(outputs[0].dims, dims))) * inner


class _Einsum(NamedTuple):
    #: The labels of each input and of the output, with a dot for an ellipsis.
    terms: list[str]
    result: str
    sizes: dict[str, Size]
    #: What the ellipses stand for, if all their ranks are known.
    batch: Dims | None


def _einsum(node: Operands) -> _Einsum:
    equation = node.text("equation")
    parts = _EQUATION.fullmatch(equation.replace("...", "."))
    if not parts or "." in equation.replace("...", ""):
        raise MisfitError("the equation isn't of the form 'ab,bc->ac'")
    terms, result = parts[1].split(","), parts[2]
    if len(terms) != len(node.inputs) or any(term.count(".") > 1 for term in (*terms, result)):
        raise MisfitError("the equation needs a term for each input, with one ellipsis at most")
    sizes: dict[str, Size] = {}
    batch: Dims | None = ()
    for index, term in enumerate(terms):
        before, dot, after = term.partition(".")
        named = len(before) + len(after)
        dims = node.within(index, named, MAX_RANK if dot else named)
        if dims is None:
            dims, batch = of_rank(named), None if dot else batch
        end = len(dims) - len(after)
        batch = broadcast(batch, dims[len(before) : end])
        for label, size in zip(before + after, dims[: len(before)] + dims[end:], strict=True):
            sizes[label] = same_size(sizes.get(label, size), size)
    if batch and "." not in result:
        raise MisfitError("the output needs an ellipsis, since an input's stands for some axes")
    if missing := set(result) - {*sizes, "."}:
        raise MisfitError(f"no input has the label '{min(missing)}'")
    return _Einsum(terms, result, sizes, batch)


@shape_rule("Einsum", "_MklEinsum")
def einsum(node: Operands) -> Fact:
    _, result, sizes, batch = _einsum(node)
    return shaped(*[size for it in result for size in (known(batch) if it == "." else [sizes[it]])])


@cost_rule("Einsum", "_MklEinsum")
def einsum_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    """An axis that only one input has, and the output lacks, is summed before the product."""
    terms, result, sizes, batch = _einsum(node)
    if len(terms) == 1:
        return 0
    summed = [
        size for it, size in sizes.items() if it not in result and all(it in term for term in terms)
    ]
    kept = [size for label, size in sizes.items() if label in result]
    return product([*known(batch), *kept, *summed])


@shape_rule("TridiagonalMatMul")
def tridiagonal_product(node: Operands) -> Fact:
    *diagonals, dims = (node.within(index, 2) for index in range(4))
    diagonal = same_dims(None, *diagonals)
    if diagonal:
        same_size(diagonal[-2], 1)
        dims = same_dims(dims, (*diagonal[:-2], diagonal[-1], Unknown()))
    return Fact(dims)


@cost_rule("TridiagonalMatMul")
def tridiagonal_product_cost(node: Operands, outputs: Sequence[Fact]) -> Size:
    return 3 * product(known(outputs[0].dims))
