"""What a page calls a model's file, in the lines that load it."""

from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format, Graph
from sphinxext.tfops.graph.readers.locate import graph_file
from sphinxext.tfops.proto.formats import Syntax, identify


class Address(NamedTuple):
    #: Relative. That of a SavedModel is its folder's.
    path: str
    is_text: bool = False
    is_json: bool = False


def address_of(graph: Graph, path: Path, written: str) -> Address | None:
    """`written` is how the author spelled `path`. Nothing else of `path` is published."""
    if not written or graph.format in (Format.EVENTS, Format.PYTHON):
        return None
    try:
        file = graph_file(path).file
        syntax = identify(file).syntax
    except (InputError, OSError):  # It has changed since it was read.
        return None
    given, below = PureWindowsPath(written), file.relative_to(path)  # Either kind of slash.
    if graph.format is Format.SAVED_MODEL:
        if not graph.is_in_saved_models_place:  # No loader would find it.
            return None
        given, below = (given.parent, below) if file == path else (given, below.parent)
    is_outside = given.anchor or ".." in given.parts
    parts = [given.name] if is_outside else given.parts
    name = PurePosixPath(*parts, *below.parts)
    return Address(str(name), syntax is Syntax.TEXT, syntax is Syntax.JSON)
