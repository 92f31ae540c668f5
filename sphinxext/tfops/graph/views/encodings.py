"""What a string input must hold, as told by the op that decodes it."""

from typing import NamedTuple

from sphinxext.tfops.graph.ops.decoders import ENCODINGS, EXAMPLE, Feature, features_of
from sphinxext.tfops.graph.views.model import Edge, Entry, Terminal
from sphinxext.tfops.values import Tensor


class Encoding(NamedTuple):
    name: str = ""
    features: tuple[Feature, ...] = ()


def encoding_of(terminal: Terminal) -> Encoding:
    decoders = _decoders(terminal) if terminal.dtype == "string" else []
    if not decoders:
        return Encoding()
    parsers = [entry for entry in decoders if ENCODINGS[entry.op] == EXAMPLE]
    if not parsers:
        return Encoding(ENCODINGS[decoders[0].op])
    features = {one.key: one for parser in parsers for one in _features(parser)}
    return Encoding(EXAMPLE, tuple(features.values()))


def _decoders(terminal: Terminal) -> list[Entry]:
    found: list[Entry] = []
    pending, seen = [*terminal.edges], set()
    for source, port in pending:
        for entry in source.consumers.get(port, ()):
            if entry in seen:
                continue
            seen.add(entry)
            nested = (inner for block in entry.blocks for inner in block.walk())
            if decoders := [one for one in (entry, *nested) if one.op in ENCODINGS]:
                found += decoders
            else:  # A loop over a batch takes it as a list, which is a variant.
                edges = (Edge(entry, port) for port in entry.consumers)
                pending += [edge for edge in edges if edge.dtype in ("string", "variant")]
    return found


def _features(parser: Entry) -> list[Feature]:
    def constant(position: int) -> Tensor | None:
        return parser.inputs[position].source.constant if position < len(parser.inputs) else None

    return [*features_of(parser.wired, constant)] if parser.wired else []
