"""The two ways of getting a graph that need TensorFlow: tracing Python, and inferring shapes."""

import hashlib
import io
import json
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sphinxext.tfops import child
from sphinxext.tfops.cache import cached, fingerprint
from sphinxext.tfops.graph.model import Format, Graph, ShapesByNode
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.readers.convert import Parsed, node_lists
from sphinxext.tfops.graph.traces import Trace, search_path, trace_key
from sphinxext.tfops.observed import state_of
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.slim import parse_range
from sphinxext.tfops.proto.wire import ByteRange
from sphinxext.tfops.values import Shape


@dataclass(frozen=True, slots=True)
class JobSettings:
    cache: Path | None = None
    seconds: float = child.TENSORFLOW_SECONDS
    #: Whether a trace from an earlier build may be used.
    reuses_traces: bool = True
    #: This build's traces, so that no code runs twice in it.
    traces: dict[tuple[str, Path], Trace] = field(default_factory=dict)


def trace_python(code: str, folder: Path, settings: JobSettings) -> tuple[Parsed, str]:
    """The graph that `code` leaves in ``graph`` when run in `folder`, and the id of that run."""

    def run() -> Trace:
        result = child.run_job(
            "trace_python",
            purpose="running the Python code",
            seconds=settings.seconds,
            request=json.dumps({"code": code, "path": search_path()}).encode(),
            cwd=folder,
        )
        start = result.index(b"\n") + 1
        slim = parse_range(io.BytesIO(result), ByteRange(start, len(result)), "MetaGraphDef")
        # A variable counts as the build has it: the child sets some for itself.
        inputs = (seen := json.loads(result[:start])) and [
            (kind, name, state_of(kind, name) if kind == "variable" else state)
            for kind, name, state in seen
        ]
        return Trace(uuid.uuid4().hex, slim.SerializeToString(), inputs)

    def can_reuse(old: Trace) -> bool:
        return settings.reuses_traces and old.is_current()

    if (code, folder) not in settings.traces:
        key = trace_key(code, folder)
        settings.traces[code, folder] = cached(settings.cache, key, run, can_reuse)
    trace = settings.traces[code, folder]
    meta_graph = new_message("MetaGraphDef")
    meta_graph.ParseFromString(trace.meta_graph)
    return Parsed(Format.PYTHON, meta_graph.graph_def, meta_graph), trace.run_id


def shape_inquiry(
    parsed: Parsed, graph: Graph, settings: JobSettings
) -> Callable[[Mapping[str, Shape]], ShapesByNode]:
    def ask(placeholders: Mapping[str, Shape]) -> ShapesByNode:
        graph_def = _without_weights(parsed.graph_def)
        for node in graph_def.node:
            shape = placeholders.get(node.name)
            if shape and shape.dims and node.op == traits.PLACEHOLDER:
                node.attr.pop("_output_shapes", None)
                node.attr["shape"].Clear()
                for size in shape.dims:
                    node.attr["shape"].shape.dim.add(size=size)
        inferred = _inferred(graph_def.SerializeToString(deterministic=True), settings)
        bodies = [("", graph.nodes), *((one.name, one.nodes) for one in graph.functions)]
        return {
            node: tuple(Shape(None if dims is None else tuple(dims)) for dims in found)
            for name, nodes in bodies
            for node in nodes
            if (found := inferred.get(name, {}).get(node.name))
        }

    return ask


def _inferred(request: bytes, settings: JobSettings) -> Any:
    def run() -> bytes:
        return child.run_job(
            "infer_shapes", purpose="inferring shapes", seconds=settings.seconds, request=request
        )

    key = ("shapes", hashlib.sha256(request).hexdigest(), fingerprint(child.tensorflow_files()))
    return json.loads(cached(settings.cache, key, run))


def _without_weights(graph_def: Any) -> Any:
    """A copy in which constants whose values weren't read are placeholders of the same type."""
    copy = new_message("GraphDef")
    copy.CopyFrom(graph_def)
    for _, nodes in node_lists(copy):
        for node in nodes:
            if "value" in node.attr and node.attr["value"].tensor.omitted_bytes:
                node.op = (
                    traits.STRICT_PLACEHOLDER if copy.versions.producer < 23 else traits.PLACEHOLDER
                )
                node.attr["shape"].shape.CopyFrom(node.attr["value"].tensor.tensor_shape)
                del node.attr["value"]
    return copy
