"""Ops that take tensors out of a dataset, an iterator or an optional."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError


@shape_rule(
    "DatasetToSingleElement",
    "GetElementAtIndex",
    "IteratorGetNext",
    "IteratorGetNextSync",
    "MultiDeviceIteratorGetNextFromShard",
    "OptionalGetValue",
    "ReduceDataset",
    "UncompressElement",
)
def element(node: Operands) -> list[Fact]:
    node.scalars(0)
    shapes, count = node.shapes("output_shapes"), node.wired.output_count
    if len(shapes) != count:
        raise MisfitError(f"'output_shapes' has {len(shapes)} shapes for {count} outputs")
    return [*map(Fact, shapes)]
