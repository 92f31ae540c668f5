"""Reads a graph from any supported format, which the content tells apart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.locate import graph_file
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.readers.sniff import parse_file


def parse_path(path: Path, tags: Sequence[str] | None = None) -> Parsed:
    try:
        file = graph_file(path)
        is_in_place = file.name in ("saved_model.pb", "saved_model.pbtxt")
        return replace(parse_file(file, tags), is_in_saved_models_place=is_in_place)
    except OSError as error:
        raise InputError(f"can't be read ({error.strerror}); check the path") from None


def read_graph(path: Path, tags: Sequence[str] | None = None) -> Graph:
    """`tags` picks a SavedModel's MetaGraph. Raises InputError."""
    return graph_from_parsed(parse_path(path, tags))
