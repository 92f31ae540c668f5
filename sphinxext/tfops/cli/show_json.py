"""``tfops show --json``."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.views.model import Edge, Entry, Terminal, View, known_parameters
from sphinxext.tfops.values import Shape

Json = dict[str, object]
#: A damaged attribute can give a node billions of outputs.
_MAX_OUTPUTS = 100_000


def view_json(view: View) -> Json:
    return {
        "inputs": [*map(_terminal, view.inputs)],
        "outputs": [*map(_terminal, view.outputs)],
        "parameters": view.parameter_count,
        "multiply_adds": view.multiply_adds,
        "layers": [*_layers(view.outline.top, None, None)],
        "nodes": [*map(_node, view.listed)],
    }


def _shape(shape: Shape | None) -> list[int | None] | None:
    if shape is None or shape.dims is None:
        return None
    return [None if size < 0 else size for size in shape.dims]


def _terminal(terminal: Terminal) -> Json:
    inner = [f"{edge.source.name}:{edge.port}" for edge in terminal.edges]
    tensor = next(iter(terminal.tensors or inner), None)
    return {
        "key": terminal.key or tensor,
        "tensor": tensor,
        "dtype": terminal.dtype,
        "shape": _shape(terminal.shape),
    }


def _layers(layers: Sequence[Layer], parent: str | None, block: str | None) -> Iterator[Json]:
    """A block is no scope of the file, so it is named on its layers and not listed itself."""
    for layer in layers:
        if layer.is_block:
            yield from _layers(layer.children, parent, layer.label)
            continue
        yield {
            "name": layer.name,
            "kind": layer.kind.name,
            "shape": _shape(layer.output.shape if layer.output else None),
            "parameters": known_parameters(layer),
            "multiply_adds": layer.multiply_adds,
            "label": layer.label,
            "parent": parent,
            "block": block,
            "settings": [text for _, text in layer.kind.settings],
            "activation": layer.kind.activation or None,
            "shares_with": layer.shares_with.name if layer.shares_with else None,
        }
        yield from _layers(layer.children, layer.name, None)


def _node(entry: Entry) -> Json:
    used = (port + 1 for port in entry.consumers)
    known = max([len(entry.call.outputs.get(entry.local_name, ())), *used])
    count = entry.wired.output_count if entry.wired and entry.wired.op else known
    return {
        "name": entry.name,
        "function": entry.body.function.name if entry.body.function else "",
        "op": entry.op,
        "shapes": [_shape(Edge(entry, port).shape) for port in range(min(count, _MAX_OUTPUTS))],
    }
