"""Ops that pad or repeat a tensor, or move blocks of it between axes."""

import operator

from sphinxext.tfops.graph.ops.helpers.arithmetic import converted
from sphinxext.tfops.graph.ops.helpers.axes import (
    divided,
    known,
    left_to_kernel,
    shortened,
    sizes_in,
    with_rank,
    with_size,
)
from sphinxext.tfops.graph.ops.helpers.elements import entries, filled, joined, picked, small
from sphinxext.tfops.graph.ops.helpers.wording import paddings_text
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    MAX_RANK,
    Dims,
    Fact,
    MisfitError,
    same_dims,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, product, unknowns


def _margins(node: Operands, index: int, rank: int) -> list[Size]:
    """For each axis, the sum of what a matrix of paddings gives its two ends."""
    same_dims(node.ranked(index, 2), (rank, 2))
    ends = sizes_in(node, index, 2 * rank)
    return [*map(operator.add, ends[::2], ends[1::2])]


@shape_rule("Pad", "PadV2", "MirrorPad", "MirrorPadGrad")
def pad(node: Operands) -> Fact:
    rank, ends = node.ranked(1, 2)
    same_size(ends, 2)
    dims = with_rank(node, 0, rank)
    change = shortened if node.op == "MirrorPadGrad" else operator.add
    result = tuple(map(change, dims, _margins(node, 1, len(dims))))
    source, widths = node.inputs[0], node.constants(1)
    if not source.value or not widths or node.op not in ("Pad", "PadV2") or not small(result):
        return Fact(result)
    filler = entries(node.inputs[2], 1)[0] if node.op == "PadV2" else converted(0, node.dtype("T"))
    for axis, (before, after) in enumerate(zip(widths[::2], widths[1::2], strict=True)):
        first, last = (filled(with_size(dims, axis, n), filler) for n in (before, after))
        dims = with_size(dims, axis, result[axis])
        source = joined([first, source, last], dims, axis)
    return source


@explanation("Pad", "PadV2", "MirrorPad", "RiscPad", "SpaceToBatch", "SpaceToBatchND")
def explain_paddings(node: Operands) -> dict[str, str]:
    batch = (0, 0) if node.op.startswith("SpaceToBatch") else ()  # These leave out its axis.
    return {"paddings": f"{paddings_text((), batch + node.numbers_in('paddings')).capitalize()}."}


@shape_rule("Tile")
def tile(node: Operands) -> Fact:
    dims = with_rank(node, 0, *node.ranked(1, 1))
    result = tuple(map(operator.mul, dims, node.target(1) or unknowns(len(dims))))
    grid, wanted = small(dims), small(result)
    if grid is None or wanted is None:
        return Fact(result)
    choices = ((i, [at % grid[i] for at in range(n)]) for i, n in enumerate(wanted))
    return picked(node.inputs[0], result, choices)


@shape_rule("TileGrad")
def tile_gradient(node: Operands) -> Fact:
    with left_to_kernel():
        dims = with_rank(node, 0, *node.ranked(1, 1))
        return Fact(tuple(map(divided, dims, sizes_in(node, 1, len(dims), least=1))))


def _blocks(node: Operands) -> tuple[Dims, Dims, list[Size]]:
    """The input's shape, the block's, and the margin of each axis that the block covers."""
    block: Dims
    if node.op.endswith("ND"):
        (count,) = node.ranked(1, 1)
        if not isinstance(count, int):
            raise MisfitError("the length of 'block_shape' must be known")
        if count >= MAX_RANK:
            raise UnsureError
        dims, block = node.within(0, count + 1), sizes_in(node, 1, count)
    else:
        dims, block = node.ranked(0, 4), (node.integer("block_size"),) * 2
    if any(isinstance(size, int) and size < 1 for size in block):
        raise MisfitError("a block's sizes must be positive")
    margins = _margins(node, -1, len(block))
    return known(dims), block, margins


@shape_rule("SpaceToBatch", "SpaceToBatchND")
def space_to_batch(node: Operands) -> Fact:
    dims, block, margins = _blocks(node)
    space = map(divided, map(operator.add, dims[1:], margins), block)
    return shaped(dims[0] * product(block), *space, *dims[len(block) + 1 :])


@shape_rule("BatchToSpace", "BatchToSpaceND")
def batch_to_space(node: Operands) -> Fact:
    dims, block, margins = _blocks(node)
    space = map(shortened, map(operator.mul, dims[1:], block), margins)
    return shaped(divided(dims[0], product(block)), *space, *dims[len(block) + 1 :])


@shape_rule("SpaceToDepth", "DepthToSpace")
def space_and_depth(node: Operands) -> Fact:
    layout, block = node.text("data_format"), node.integer("block_size")
    if layout not in ("NHWC", "NCHW", "NCHW_VECT_C") or block < 1:
        raise UnsureError
    dims = [*node.ranked(0, 5 if layout == "NCHW_VECT_C" else 4)]
    space, depth = (divided, operator.mul) if node.op == "SpaceToDepth" else (operator.mul, divided)
    for axis, letter in enumerate(layout[1:4], 1):
        dims[axis] = depth(dims[axis], block**2) if letter == "C" else space(dims[axis], block)
    if layout == "NCHW_VECT_C" and isinstance(dims[4], Unknown):
        dims[4] = 4
    return shaped(*dims)
