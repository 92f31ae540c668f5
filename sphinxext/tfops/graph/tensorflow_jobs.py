"""The two ways of getting a graph that need TensorFlow: tracing Python, and inferring shapes."""

import hashlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sphinxext.tfops import child
from sphinxext.tfops.cache import Fingerprint, cached, fingerprint
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers.convert import Parsed, node_lists
from sphinxext.tfops.proto.schema import new_message


@dataclass(frozen=True, slots=True)
class JobSettings:
    cache: Path | None = None
    seconds: float = child.TENSORFLOW_SECONDS


def trace_python(code: str, folder: Path, settings: JobSettings) -> tuple[Parsed, list[Path]]:
    """The graph that `code` leaves in ``graph`` when run in `folder`, and the files it read."""

    def run() -> tuple[bytes, list[Path], Fingerprint]:
        search_path = [str(Path(entry).absolute()) for entry in sys.path]
        result = child.run_job(
            "trace_python",
            purpose="running the Python code",
            seconds=settings.seconds,
            request=json.dumps({"code": code, "path": search_path}).encode(),
            cwd=folder,
        )
        listing, _, serialized = result.partition(b"\n")
        read = [*map(Path, json.loads(listing)), *child.tensorflow_files()]
        return serialized, read, fingerprint(read)

    serialized, read, _ = cached(
        settings.cache, ("python", code, folder), run, lambda old: fingerprint(old[1]) == old[2]
    )
    meta_graph = new_message("MetaGraphDef")
    meta_graph.ParseFromString(serialized)
    return Parsed(Format.PYTHON, meta_graph.graph_def, meta_graph), read


def add_inferred_shapes(parsed: Parsed, settings: JobSettings) -> None:
    """Sets ``_output_shapes`` on the parsed nodes."""
    request = _without_weights(parsed.graph_def).SerializeToString(deterministic=True)

    def run() -> bytes:
        return child.run_job(
            "infer_shapes", purpose="inferring shapes", seconds=settings.seconds, request=request
        )

    key = ("shapes", hashlib.sha256(request).hexdigest(), fingerprint(child.tensorflow_files()))
    inferred = json.loads(cached(settings.cache, key, run))
    for body, nodes in node_lists(parsed.graph_def):
        for node in nodes:
            if shapes := inferred.get(body, {}).get(node.name):
                attr = node.attr["_output_shapes"]
                attr.Clear()
                for dims in shapes:
                    sizes = [{"size": size} for size in dims or ()]
                    attr.list.shape.add(unknown_rank=dims is None, dim=sizes)


def _without_weights(graph_def: Any) -> Any:
    """A copy in which constants whose values weren't read are placeholders of the same type."""
    copy = new_message("GraphDef")
    copy.CopyFrom(graph_def)
    for _, nodes in node_lists(copy):
        for node in nodes:
            if "value" in node.attr and node.attr["value"].tensor.omitted_bytes:
                node.op = "PlaceholderV2" if copy.versions.producer < 23 else "Placeholder"
                node.attr["shape"].shape.CopyFrom(node.attr["value"].tensor.tensor_shape)
                del node.attr["value"]
    return copy
