"""Finds class labels: the lists of strings from which a model's outputs are taken."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.model import Edge, Entry, Terminal, View
from sphinxext.tfops.graph.views.tables import fills_a_table, table_identity
from sphinxext.tfops.graph.views.trace import ExpansionError, Trace
from sphinxext.tfops.graph.wiring import Endpoint
from sphinxext.tfops.values import Tensor


class Labels(NamedTuple):
    output: Terminal
    values: Tensor


def class_labels(shapes: Shapes, view: View) -> list[Labels]:
    """Each list once, with the first output that draws on it."""
    table_values = cache(lambda: _table_values(shapes))
    found: dict[Hashable, Labels] = {}
    seen: set[Entry] = set()
    for output in view.outputs:
        pending = [edge.source for edge in output.edges if edge.dtype == "string"]
        for entry in pending:
            if entry in seen:
                continue
            seen.add(entry)
            values = entry.constant
            if values and values.dtype == "string" and len(values.head) > 1 and not values.uniform:
                found.setdefault((values.shape.size, values.head), Labels(output, values))
            elif traits.TABLES.match(entry.op):
                pending += table_values().get(table_identity(entry), ())
            elif not traits.DECODERS.fullmatch(entry.op):  # Its strings are keys and defaults.
                kinds = ("string", "resource")
                pending += [edge.source for edge in _sources(entry) if edge.dtype in kinds]
    return [*found.values()]


def _sources(entry: Entry) -> Iterator[Edge]:
    yield from entry.inputs
    for block in entry.blocks:
        yield from (edge for _, edge in block.returns)


def _table_values(shapes: Shapes) -> Mapping[Hashable, list[Entry]]:
    program, trace = shapes.program, Trace(shapes, ())
    with suppress(ExpansionError):
        for wired in program.main.nodes:
            if fills_a_table(program, wired):
                trace.edge(Endpoint(wired.node.name, 0))
        return {
            table_identity(entry.inputs[0].source): [entry.inputs[2].source]
            for entry in trace.finish()
            if entry.op in traits.TABLE_FILLS and len(entry.inputs) == 3
        }
    return {}
