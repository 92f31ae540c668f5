"""Finds the tensors that ``:outputs:`` names by a key, a layer, or a node inside a function."""

import re
from collections.abc import Sequence

from sphinxext.tfops.errors import ChoiceError, suggestion
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.views.model import Edge, Entry, Terminal, View
from sphinxext.tfops.graph.views.regions import regions_of
from sphinxext.tfops.graph.views.targets import model_names
from sphinxext.tfops.graph.wiring import Endpoint

_MAX_NAMES_IN_A_MESSAGE = 20


def whole_names(words: Sequence[str]) -> tuple[str, ...]:
    """A list is split at spaces, but a block is named after its ends: "conv1 … pool1"."""
    joined = re.sub("\n(…|\\.{3})\n", " … ", "\n".join(words))
    return tuple(dict.fromkeys(joined.split("\n"))) if words else ()


def chosen_outputs(whole: View, names: Sequence[str]) -> dict[str, Terminal]:
    """`whole` is the model as it is with no ``:outputs:``. Raises ChoiceError."""
    parts = model_names(whole, whole.outline.top)
    keys = {one.key: one for one in (*whole.inputs, *whole.outputs) if one.key}
    return {name: keys.get(name) or _inner_output(whole, parts, name) for name in names}


def _inner_output(whole: View, parts: dict[str, Entry | Layer], name: str) -> Terminal:
    node, port = Endpoint(name, 0) if name in parts else _endpoint(name)
    part = parts.get(node)
    if isinstance(part, Entry):
        wired = part.wired
        if wired and wired.op and wired.output_slot(port) is None:
            raise ChoiceError(f"node {node!r} has no output {port}; it has {wired.output_count}")
        edge: Edge | None = Edge(part, port)
    else:
        edge = part.output if part and not port else None
    if edge is None:
        keys = [
            one.key or one.tensors[0].removesuffix(":0") for one in whole.outputs if one.tensors
        ]
        near = suggestion(node, [*whole.program.main.by_name, *parts, *keys]) or "."
        raise ChoiceError(
            f"the graph has no node {node!r}, nor such a layer or output{near} "
            f"Its likely outputs are: {', '.join(keys[:_MAX_NAMES_IN_A_MESSAGE]) or 'none'}"
        )
    outermost, regions = regions_of(whole.main)
    if regions.get(edge.source, outermost) is not outermost:
        raise ChoiceError(
            f"{name!r} lies inside a loop or a branch, so it can't be fetched; name what follows it"
        )
    dtype, shape = edge.source.stored_type if edge.source.is_stored else (edge.dtype, edge.shape)
    return Terminal(name, (), dtype, shape, (edge,))


def _endpoint(name: str) -> Endpoint:
    node, colon, port = name.rpartition(":")
    is_port = colon and port.isascii() and port.isdecimal() and len(port) < 10
    return Endpoint(node, int(port)) if is_port else Endpoint(name, 0)
