"""Describes each node of a graph that has no layers."""

from collections.abc import Iterable

from sphinxext.tfops.graph.diff.attributes import attributes_of, commutes, table_traits
from sphinxext.tfops.graph.diff.units import Unit, connected, ports_taken
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.ops import layer_parts, privacy
from sphinxext.tfops.graph.ops.training import CHECKS_AND_PRINTS
from sphinxext.tfops.graph.views.loop_arguments import first_values
from sphinxext.tfops.graph.views.model import Edge, Entry, View


def node_units(view: View) -> list[Unit]:
    secrets = privacy.key_constants(view.program)
    listed = view.layers.flow.entries if view.layers else [*view.selected]
    starts = first_values(listed)
    folded = (edge.source for entry in listed for edge in _taken(entry) if edge.source.folded)
    ends, units = [], {}
    for terminal in view.inputs:
        ends.append(Unit.of_end("input", terminal))
        units.update({edge.source: ends[-1] for edge in terminal.edges})
    entries = [entry for entry in dict.fromkeys([*folded, *listed]) if entry not in units]
    for entry in entries:
        unit = units[entry] = Unit(entry.name, entry.name, Kind(entry.op, is_recognised=False))
        unit.is_cast, unit.is_ordered = entry.op in layer_parts.RECODINGS, not commutes(entry)
        is_secret = entry.wired is not None and entry.wired.node in secrets
        for key, trait in {} if _is_message(entry) else attributes_of(view, entry).items():
            unit.traits[key] = trait._replace(is_private=trait.is_private or is_secret)
        unit.traits |= table_traits(view, entry)

    def connect(unit: Unit, edges: Iterable[Edge]) -> None:
        # A loop's variable stands for what it starts as.
        edges = [starts.get(edge.source, edge) for edge in edges]
        unit.sources = [units[edge.source] for edge in edges if edge.source in units]
        ports = [edge.port for edge in edges]
        unit.traits |= ports_taken(ports if unit.is_ordered else sorted(ports))

    for entry in entries:
        connect(units[entry], _taken(entry))
    for terminal in view.outputs:
        ends.append(Unit.of_end("output", terminal))
        connect(ends[-1], terminal.edges)
    return connected([*ends, *units.values()])


def _taken(entry: Entry) -> list[Edge]:
    """A loop or a branch also takes what its bodies return."""
    return [*entry.inputs, *(edge for block in entry.blocks for _, edge in block.returns)]


def _is_message(entry: Entry) -> bool:
    """An assertion's text names tensors, which each export numbers anew."""
    tensor = entry.constant
    if tensor is None or tensor.dtype != "string":
        return False
    users = {user.op for port in entry.consumers.values() for user in port}
    return bool(users) and users <= CHECKS_AND_PRINTS
