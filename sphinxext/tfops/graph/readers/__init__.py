"""Reads a graph from any supported format, which the content tells apart."""

from collections.abc import Sequence
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.locate import graph_file
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.readers.sniff import parse_file


def parse_path(path: Path, tags: Sequence[str] | None = None) -> Parsed:
    try:
        return parse_file(graph_file(path), tags)
    except OSError as error:
        raise InputError(f"can't be read ({error.strerror}); check the path") from None


def read_graph(path: Path, tags: Sequence[str] | None = None) -> Graph:
    """`tags` picks a SavedModel's MetaGraph. Raises InputError."""
    return graph_from_parsed(parse_path(path, tags))
