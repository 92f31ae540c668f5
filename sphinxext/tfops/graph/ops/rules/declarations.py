"""Explains the nodes whose attribute declares what they hold: a shape, or a whole module."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import NODE, explanation
from sphinxext.tfops.graph.ops.traits import PLACEHOLDER, empty_shape_means_any
from sphinxext.tfops.values import Blob, byte_size


@explanation(PLACEHOLDER)
def explain_old_placeholder(node: Operands) -> dict[str, str]:
    if node.shape("shape") == () and empty_shape_means_any(node.op, node.producer):
        return {NODE: "In a graph this old, an empty `shape` allows any shape."}
    return {}


@explanation("XlaCallModule")
def explain_module(node: Operands) -> dict[str, str]:
    module = node.wired.attr("module")
    size = (
        module.size if isinstance(module, Blob) else len(module) if isinstance(module, bytes) else 0
    )
    held = f"an opaque StableHLO module of {byte_size(size)}"
    return {NODE: f"The computation is {held}, not listed here."}
