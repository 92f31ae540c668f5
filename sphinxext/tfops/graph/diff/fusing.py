"""Joins the layers that a converter joins, so that a model can be compared with its conversion."""

from collections.abc import Sequence

from sphinxext.tfops.graph.diff.units import Unit, connected, is_linear
from sphinxext.tfops.graph.ops import layer_parts

_NORM = "BatchNormalization"


def fused(units: Sequence[Unit]) -> list[Unit]:
    """Each convolution or dense layer takes in the normalisation and activation after it."""
    heads: dict[Unit, Unit] = {}
    for unit in units:
        is_only_user = len(unit.sources) == 1 and len(unit.sources[0].users) == 1
        unit.sources = [heads.get(it, it) for it in unit.sources]
        if is_only_user and _takes_in(unit.sources[0], unit):
            heads[unit] = unit.sources[0]
        elif unit.insides and is_linear(unit.kind):
            # Only the kernel, as a folded normalisation leaves a bias where there was none.
            kernels = [it for it in unit.insides.weights if it[1] and len(it[1].dims or ()) > 1]
            unit.insides = unit.insides._replace(weights=kernels)
    for unit in units:
        unit.users = []
    return connected(unit for unit in units if unit not in heads)


def _takes_in(head: Unit, unit: Unit) -> bool:
    is_open = is_linear(head.kind) and not head.kind.activation
    if is_open and unit.activation:
        head.kind = head.kind._replace(activation=unit.activation)
    return is_open and bool(unit.activation or unit.kind.name == _NORM)


def is_unfolded_norm(one: Unit, other: Unit) -> bool:
    """A normalisation that can't be folded into a kernel becomes a product and a sum."""
    if one.kind.name != _NORM or other.kind.is_recognised or not other.insides:
        return False
    ops = other.insides.ops
    return len(ops) == 2 and layer_parts.MULTIPLY in ops and not layer_parts.ADDS.isdisjoint(ops)
