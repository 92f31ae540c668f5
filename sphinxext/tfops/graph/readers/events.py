"""The newest graph in a TensorBoard event file."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers.convert import Parsed
from sphinxext.tfops.graph.readers.traces import main_function
from sphinxext.tfops.proto import slim, wire
from sphinxext.tfops.proto.wire import ByteRange

HOW_TO_LOG = (
    "log one with tf.summary.graph, or trace a call of a tf.function that has no jit_compile "
    "(Keras 3's TensorBoard callback logs only a list of layers)"
)

# A record is its length, a checksum, an Event message and another checksum.
_HEADER = struct.Struct("<Q4x")
_FOOTER_BYTES = 4
# Fields of Event.
_GRAPH_DEF, _SUMMARY, _META_GRAPH_DEF = 4, 5, 9
# From Summary.Value: metadata.plugin_data.plugin_name, and
# tensor.string_val, a RunMetadata, then its function_graphs.pre_optimization_graph.
_PLUGIN_NAME = (9, 1, 1)
_TRACED_GRAPH = (8, 8, 4, 2)
_TRACE_PLUGIN = b"graph_run_metadata"
# A wall time, perhaps a step, and a summary: nearly every record of a long log.
_SUMMARY_START = re.compile(rb"\x09.{8}(?:\x10[\x80-\xff]{0,9}[\x00-\x7f])?\x2a", re.DOTALL)
_SMALL_RECORD_BYTES = 4096


class LoggedGraph(NamedTuple):
    wall_time: float
    parsed: Parsed


def parse_events(path: Path) -> Parsed:
    if graph := newest_graph(path):
        return graph.parsed
    raise InputError(
        f"this TensorBoard event file holds no graph; give the training run's file, or {HOW_TO_LOG}"
    )


def newest_graph(path: Path) -> LoggedGraph | None:
    with path.open("rb") as file:
        records = list(_possible_graphs(file, path.stat().st_size))
        while records:
            record = records.pop()
            if parsed := _graph_in(file, record, records[-1] if records else None):
                return LoggedGraph(_wall_time(file, record.start), parsed)
    return None


def first_wall_time(path: Path) -> float:
    with path.open("rb") as file:
        return _wall_time(file, _HEADER.size)


def _wall_time(file: BinaryIO, record_start: int) -> float:
    data = wire.read_range(file, record_start, record_start + 9)
    return struct.unpack("<xd", data)[0] if len(data) == 9 and data[0] == 9 else 0.0


def _possible_graphs(file: BinaryIO, size: int) -> Iterator[ByteRange]:
    """The records, less small summaries. A log that is being written may end anywhere."""
    start = _HEADER.size
    while start < size:
        (length,) = _HEADER.unpack(wire.read_range(file, start - _HEADER.size, start))
        if not length:
            return
        if start + length > size:
            if _starts_a_graph(file, ByteRange(start, size)):
                raise InputError(
                    "the file ends in the middle of its newest graph, so it is truncated or "
                    "still being written; wait for it, or copy it again"
                )
            return
        small = file.read(length) if length <= _SMALL_RECORD_BYTES else b""
        if _TRACE_PLUGIN in small or not _SUMMARY_START.match(small):
            yield ByteRange(start, start + length)
        start += length + _FOOTER_BYTES + _HEADER.size


def _starts_a_graph(file: BinaryIO, cut: ByteRange) -> bool:
    for path in ((_GRAPH_DEF,), (_SUMMARY, 1, *_TRACED_GRAPH)):
        with suppress(wire.DamagedError):
            if any(wire.nested(file, cut, *path, lenient=True)):
                return True
    return False


def _graph_in(file: BinaryIO, record: ByteRange, before: ByteRange | None) -> Parsed | None:
    for graph in wire.nested(file, record, _GRAPH_DEF):
        return Parsed(Format.EVENTS, slim.parse_range(file, graph, "GraphDef"))
    for graph in wire.nested(file, record, _META_GRAPH_DEF):
        # TensorFlow 1 logs one graph twice: as a GraphDef, then inside a MetaGraph.
        if before and any(wire.nested(file, before, _GRAPH_DEF)):
            return None
        meta_graph = slim.parse_range(file, graph, "MetaGraphDef")
        return Parsed(Format.EVENTS, meta_graph.graph_def, meta_graph)
    return main_function(
        slim.parse_range(file, graph, "GraphDef") for graph in _traced_graphs(file, record)
    )


def _traced_graphs(file: BinaryIO, record: ByteRange) -> Iterator[ByteRange]:
    for value in wire.nested(file, record, _SUMMARY, 1):
        for name in wire.nested(file, value, *_PLUGIN_NAME):
            if wire.read_range(file, *name).startswith(_TRACE_PLUGIN):
                yield from wire.nested(file, value, *_TRACED_GRAPH)
