"""Ops on ragged tensors, each given as flat values and the vectors that cut them into rows."""

from sphinxext.tfops.graph.ops.helpers.patterns import signature_rule
from sphinxext.tfops.graph.ops.operands import Operands, each_output, of_rank
from sphinxext.tfops.graph.ops.rules.sparse import sparse_tensor
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    UNKNOWN,
    Dims,
    Fact,
    MisfitError,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown, product

_PARTITIONS = {"FIRST_DIM_SIZE", "VALUE_ROWIDS"} | {
    f"ROW_{kind}" for kind in ("LENGTHS", "SPLITS", "LIMITS", "STARTS")
}


@shape_rule("RaggedRange")
def ranges(node: Operands) -> list[Fact]:
    shapes = [node.within(index, 0, 1) for index in range(3)]
    lengths = [dims[0] for dims in shapes if dims]
    rows = same_size(*lengths) if lengths else Unknown() if None in shapes else 1
    return [shaped(rows + 1), shaped(Unknown())]


@shape_rule("RaggedGather")
def gather(node: Operands) -> list[Fact]:
    signature_rule("[?]+ [?,*] [*] ->")(node)
    rank = node.integer("OUTPUT_RAGGED_RANK") - node.integer("PARAMS_RAGGED_RANK") + 1
    if rank >= 0:
        node.within(-1, rank, rank)
    elif node.dims(-1) is not None:
        raise MisfitError("the result can't be that much less ragged than the source")
    values = node.dims(-2)
    flat = shaped(Unknown(), *values[1:]) if values else UNKNOWN
    return each_output(node, [lambda: shaped(Unknown()), lambda: flat])


@shape_rule("RaggedTensorToSparse")
def to_sparse(node: Operands) -> list[Fact]:
    signature_rule("[?]+ [?,*] ->")(node)
    if values := node.dims(-1):
        return sparse_tensor(product(values), len(values) + len(node.inputs) - 1)
    return sparse_tensor(Unknown(), Unknown())


def _ragged_rank(node: Operands) -> int:
    kinds = node.texts("row_partition_types")
    if len(kinds) != len(node.inputs) - 3 or not _PARTITIONS.issuperset(kinds):
        raise MisfitError("'row_partition_types' must name a known kind for each partition")
    for index, kind in enumerate(kinds, 3):
        rank = 0 if kind == "FIRST_DIM_SIZE" else 1
        node.within(index, rank, rank)
    return len(kinds) - kinds[:1].count("FIRST_DIM_SIZE")


def _asked_shape(node: Operands) -> Dims | None:
    if node.dims(0) == ():
        if node.constant(0) not in (None, -1):
            raise MisfitError("a scalar 'shape' must be -1")
        # TensorFlow also refuses one that it can't compute, but it computes more than we do.
        return None
    return None if node.dims(0) is None else node.target(0)


@shape_rule("RaggedTensorToTensor")
def to_dense(node: Operands) -> Fact:
    asked, ragged_rank = _asked_shape(node), _ragged_rank(node)
    values, default = node.dims(1), node.dims(2)
    if values is None:
        return Fact(asked)
    if default is not None:
        if len(default) >= len(values):
            raise MisfitError("'default_value' must have a lower rank than 'values'")
        for size, inner in zip(default, values[1:], strict=False):
            if size != 1:
                same_size(size, inner)
    dims: Dims = of_rank(ragged_rank + len(values)) if asked is None else asked
    if len(dims) != ragged_rank + len(values):
        raise MisfitError(f"'shape' must have {ragged_rank + len(values)} sizes, not {len(dims)}")

    return shaped(*dims[: ragged_rank + 1], *map(same_size, dims[ragged_rank + 1 :], values[1:]))


@shape_rule("RaggedTensorToVariant")
def to_variant(node: Operands) -> Fact:
    signature_rule("[?]+ [?,*] ->")(node)
    if not node.flag("batched_input"):
        return SCALAR
    (length,) = node.ranked(0, 1) if len(node.inputs) > 1 else (Unknown(),)
    if length == 0:
        raise MisfitError("the row splits can't be empty")
    return shaped(length - 1)


@shape_rule("RaggedTensorFromVariant")
def from_variant(node: Operands) -> list[Fact]:
    dims, inner = node.dims(0), node.integer("input_ragged_rank")
    if dims is not None and inner != -1:
        same_size(len(dims), node.integer("output_ragged_rank") - inner)
    return each_output(node, [lambda: shaped(Unknown()), lambda: UNKNOWN])
