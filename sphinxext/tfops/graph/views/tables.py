"""Measures the lookup tables that a model uses."""

from collections.abc import Hashable, Iterable

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.model import Entry, Table
from sphinxext.tfops.graph.views.trace import ExpansionError, Trace
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.proto.tensors import element_bytes
from sphinxext.tfops.values import Tensor


def tables_used(shapes: Shapes, entries: Iterable[Entry]) -> dict[Hashable, Table]:
    """Those whose keys the graph holds. Others are filled from an asset or a checkpoint."""
    used = {table_identity(entry) for entry in entries if traits.TABLES.match(entry.op)}
    if not used:
        return {}
    program, trace = shapes.program, Trace(shapes, ())
    try:
        for wired in program.main.nodes:
            if fills_a_table(program, wired):
                trace.edge(Endpoint(wired.node.name, 0))
        filling = trace.finish()
    except ExpansionError:
        return {}
    tables = {}
    for entry in filling:
        if entry.op in traits.TABLE_FILLS and len(entry.inputs) == 3:
            table, keys, values = (edge.source for edge in entry.inputs)
            given = (edge.shape for edge in entry.inputs[1:])
            count = next((shape.dims[0] for shape in given if shape and shape.dims), -1)
            if table_identity(table) in used and count > 0:
                contents = keys.constant, values.constant
                sizes = [*map(_bytes, contents)]
                total = None if None in sizes else sum(filter(None, sizes))
                tables[table_identity(table)] = Table(count, total, contents)
    return tables


def table_identity(table: Entry) -> Hashable:
    """Nodes with the same shared name are one table."""
    return table.wired and (table.wired.attr("shared_name") or table.wired)


def fills_a_table(program: Program, wired: Wired) -> bool:
    function = program.called_function(wired.node)
    return any(
        node.op in traits.TABLE_FILLS for node in (function.nodes if function else [wired.node])
    )


def _bytes(constant: Tensor | None) -> int | None:
    """What the file spends on keys or values: nothing on those that it computes."""
    if constant is None:
        return 0
    if width := element_bytes(constant.dtype):
        return width * (constant.shape.size or 0)
    return constant.content_bytes or constant.string_bytes or None
