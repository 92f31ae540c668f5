"""Queues. A handle holds the shapes of one element's components, if the queue declares them."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Dims, Fact, renewed
from sphinxext.tfops.graph.shapes.sizes import Unknown

_QUEUES = ("FIFOQueue", "PaddingFIFOQueue", "PriorityQueue", "RandomShuffleQueue")


@shape_rule(*_QUEUES, *(f"{name}V2" for name in _QUEUES))
def queue(node: Operands) -> Fact:
    held = tuple(map(Fact, node.shapes("shapes")))
    if held and node.op.startswith("Priority"):
        held = (SCALAR, *held)
    return Fact(() if node.op.endswith("V2") else (2,), None, held)


def _taken(node: Operands, batch: Dims) -> list[Fact]:
    held, count = node.inputs[0].held, node.wired.output_count
    if len(held) != count:
        return [UNKNOWN] * count
    # The elements of a padding queue differ in size.
    shapes = [renewed(component, {}).dims for component in held]
    return [UNKNOWN if dims is None else Fact(batch + dims) for dims in shapes]


@shape_rule("QueueDequeue", "QueueDequeueV2")
def take_one(node: Operands) -> list[Fact]:
    return _taken(node, ())


@shape_rule("QueueDequeueMany", "QueueDequeueManyV2")
def take_many(node: Operands) -> list[Fact]:
    is_unchecked = node.op == "QueueDequeueMany" and (node.constant(1) or 0) < 0
    return _taken(node, (Unknown() if is_unchecked else node.size(1),))


@shape_rule("QueueDequeueUpTo", "QueueDequeueUpToV2")
def take_up_to(node: Operands) -> list[Fact]:
    return _taken(node, (Unknown(),))
