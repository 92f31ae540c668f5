"""Reads a graph from any supported format, which the content tells apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sphinxext.tfops.child import tensorflow_files
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format, Graph, Reading
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.readers.dispatch import parse_file
from sphinxext.tfops.graph.readers.locate import graph_file, naming
from sphinxext.tfops.graph.readers.tensorflow_jobs import (
    JobSettings,
    shape_inquiry,
    trace_python,
)
from sphinxext.tfops.proto.text import parse_text


class Origin(NamedTuple):
    """A file, a text GraphDef, or Python code that runs in the folder `path`."""

    path: Path
    text: str | None = None
    is_python: bool = False
    tags: tuple[str, ...] | None = None
    infer_shapes: bool = False

    @classmethod
    def of(cls, path: Path, text: str | None, given: Mapping[str, Any]) -> "Origin":
        """`given` has the parsed value of each option that was used."""
        tags = tuple(given["tags"]) if "tags" in given else None
        return cls(path, text, "python" in given, tags, "infer-shapes" in given)


def parse_path(path: Path, tags: Sequence[str] | None = None) -> Parsed:
    try:
        file, which = graph_file(path)
        with naming(file, path):
            parsed = parse_file(file, tags)
    except OSError as error:
        raise InputError(f"can't be read ({error.strerror}); check the path") from None
    return parsed._replace(
        chosen=", ".join(filter(None, (which, parsed.chosen))),
        is_in_saved_models_place=file.name in ("saved_model.pb", "saved_model.pbtxt"),
    )


def read_graph(origin: Origin | Path, jobs: JobSettings | None = None) -> Graph:
    """Raises InputError."""
    origin = Origin(origin) if isinstance(origin, Path) else origin
    jobs = jobs or JobSettings()
    run_id = ""
    if origin.text is None:
        parsed = parse_path(origin.path, origin.tags)
    elif origin.is_python:
        parsed, run_id = trace_python(origin.text, origin.path, jobs)
    else:
        parsed = Parsed(Format.GRAPH_DEF, parse_text(origin.text, "GraphDef"))
    graph = graph_from_parsed(parsed)
    if not origin.infer_shapes:
        return replace(graph, reading=Reading(parsed.also_read, run_id))
    ask = shape_inquiry(parsed, graph, jobs)
    return replace(graph, reading=Reading((*parsed.also_read, *tensorflow_files()), run_id, ask))
