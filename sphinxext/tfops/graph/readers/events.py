"""The first graph in a TensorBoard event file."""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers.convert import Parsed
from sphinxext.tfops.proto import slim, wire

# A record is its length, a checksum, an Event message and another checksum.
_HEADER = struct.Struct("<Q4x")
_FOOTER_BYTES = 4
# Fields of Event.
_GRAPH_DEF, _SUMMARY, _META_GRAPH_DEF = 4, 5, 9
# From Summary.Value: metadata.plugin_data.plugin_name, and
# tensor.string_val, a RunMetadata, then its function_graphs.pre_optimization_graph.
_PLUGIN_NAME = (9, 1, 1)
_TRACED_GRAPH = (8, 8, 4, 2)


def is_event_file(head: bytes) -> bool:
    # A short first record, which starts with the field wall_time.
    return re.match(rb"....\x00{4}....\x09", head, re.DOTALL) is not None


def _records(file: BinaryIO, whole: wire.Span) -> Iterator[wire.Span]:
    position = whole.start
    while position < whole.end:
        start = position + _HEADER.size
        if start > whole.end:
            raise wire.DamagedError
        (length,) = _HEADER.unpack(wire.read_span(file, position, start))
        if not 0 < length <= whole.end - start:
            raise wire.DamagedError
        yield wire.Span(start, start + length)
        position = start + length + _FOOTER_BYTES


def _traced_graphs(file: BinaryIO, summary: wire.Span) -> Iterator[wire.Span]:
    for value in wire.nested(file, summary, 1):
        for name in wire.nested(file, value, *_PLUGIN_NAME):
            if wire.read_span(file, *name).startswith(b"graph_run_metadata"):
                yield from wire.nested(file, value, *_TRACED_GRAPH)


def parse_events(file: BinaryIO, whole: wire.Span) -> Parsed:
    for record in _records(file, whole):
        for field in wire.fields(file, record):
            if field.wire_type != wire.LENGTH_DELIMITED:
                continue
            if field.number == _GRAPH_DEF:
                return Parsed(Format.EVENTS, slim.parse_span(file, field.span, "GraphDef"))
            if field.number == _META_GRAPH_DEF:
                meta_graph = slim.parse_span(file, field.span, "MetaGraphDef")
                return Parsed(Format.EVENTS, meta_graph.graph_def, meta_graph)
            if field.number == _SUMMARY:
                for graph in _traced_graphs(file, field.span):
                    return Parsed(Format.EVENTS, slim.parse_span(file, graph, "GraphDef"))
    raise InputError(
        "this TensorBoard event file holds no graph; give the training run's file, "
        "or log a graph with tf.summary.graph"
    )
