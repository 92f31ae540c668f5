"""Reads a graph from any supported format, which the content tells apart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.readers.dispatch import parse_file
from sphinxext.tfops.graph.readers.locate import graph_file, naming


def parse_path(path: Path, tags: Sequence[str] | None = None) -> Parsed:
    try:
        file, which = graph_file(path)
        with naming(file, path):
            parsed = parse_file(file, tags)
    except OSError as error:
        raise InputError(f"can't be read ({error.strerror}); check the path") from None
    return replace(
        parsed,
        chosen=", ".join(filter(None, (which, parsed.chosen))),
        is_in_saved_models_place=file.name in ("saved_model.pb", "saved_model.pbtxt"),
    )


def read_graph(path: Path, tags: Sequence[str] | None = None) -> Graph:
    """`tags` picks a SavedModel's MetaGraph. Raises InputError."""
    return graph_from_parsed(parse_path(path, tags))
