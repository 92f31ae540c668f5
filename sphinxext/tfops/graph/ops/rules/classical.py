"""Clustering and boosted trees."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import Dims, Fact, MisfitError, same_size, shaped
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown, unknowns


def _matrix(node: Operands, index: int) -> Dims:
    dims = node.dims(index)
    return dims if dims and len(dims) == 2 else unknowns(2)


@shape_rule("NearestNeighbors")
def nearest_neighbors(node: Operands) -> list[Fact]:
    centers, wanted = _matrix(node, 1)[0], node.constant(2)
    found: Size = Unknown()
    if isinstance(centers, int) and wanted is not None and wanted >= 0:
        found = min(wanted, centers)
    return [shaped(_matrix(node, 0)[0], found)] * 2


@shape_rule("KmeansPlusPlusInitialization")
def first_centers(node: Operands) -> Fact:
    count = node.constant(1)
    return shaped(count if count and count > 0 else Unknown(), _matrix(node, 0)[1])


@shape_rule("BoostedTreesPredict")
def logits(node: Operands) -> Fact:
    shapes = [node.within(index, 0, 2) for index in range(1, len(node.inputs))]
    if () in shapes:
        raise MisfitError("each feature must have a size for the batch")
    batch = same_size(Unknown(), *[dims[0] for dims in shapes if dims])
    width = node.integer("logits_dimension")
    return shaped(batch, width if width >= 0 else Unknown())
