"""Finds the tensors that ``:outputs:`` names by a key, a layer, or a node inside a function."""

from typing import NamedTuple

from sphinxext.tfops.errors import ChoiceError, suggestion
from sphinxext.tfops.graph.views.model import Edge, View
from sphinxext.tfops.graph.views.regions import regions_of
from sphinxext.tfops.graph.views.targets import layer_names
from sphinxext.tfops.graph.wiring import Endpoint

_MAX_NAMES_IN_A_MESSAGE = 20


class Chosen(NamedTuple):
    name: str
    #: In the view that it was found in; several for a sparse or ragged output.
    edges: tuple[Edge, ...]


def chosen_output(whole: View, name: str) -> Chosen:
    """`whole` is the model as it is with no ``:outputs:``. Raises ChoiceError."""
    layers, entries = layer_names(whole.outline.top), {it.name: it for it in whole.selected}
    node, port = _endpoint(name)
    if found := next((one for one in whole.outputs if one.key == name), None):
        return Chosen(name, found.edges)
    if node in entries:
        wired = entries[node].wired
        if wired and wired.op and wired.output_slot(port) is None:
            raise ChoiceError(f"node {node!r} has no output {port}; it has {wired.output_count}")
        edge: Edge | None = Edge(entries[node], port)
    else:
        edge = layers[name].output if name in layers else None
    if edge is None:
        keys = [
            one.key or one.tensors[0].removesuffix(":0") for one in whole.outputs if one.tensors
        ]
        near = suggestion(node, [*whole.program.main.by_name, *entries, *layers, *keys]) or "."
        raise ChoiceError(
            f"the graph has no node {node!r}, nor such a layer or output{near} "
            f"Its likely outputs are: {', '.join(keys[:_MAX_NAMES_IN_A_MESSAGE]) or 'none'}"
        )
    outermost, regions = regions_of(whole.main)
    if regions.get(edge.source, outermost) is not outermost:
        raise ChoiceError(
            f"{name!r} lies inside a loop or a branch, so it can't be fetched; name what follows it"
        )
    return Chosen(name, (edge,))


def _endpoint(name: str) -> Endpoint:
    node, colon, port = name.rpartition(":")
    is_port = colon and port.isascii() and port.isdecimal() and len(port) < 10
    return Endpoint(node, int(port)) if is_port else Endpoint(name, 0)
