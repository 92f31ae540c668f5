"""Tells what kind of source a file is from its content."""

import re
from enum import Enum, auto
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.formats import Syntax, identify
from sphinxext.tfops.registry.sources.files import source_text


class SourceKind(Enum):
    #: A SavedModel or MetaGraph.
    MODEL = auto()
    OP_LIST = auto()
    API_DEF = auto()
    GO = auto()
    CPP = auto()


class NotASourceError(InputError):
    """The file is something else, so in a folder it is passed over."""


EXPECTED = (
    "give an OpList such as ops.pbtxt, C++ files with REGISTER_OP, api_def files, "
    "Go wrappers, a SavedModel or a TensorFlow checkout"
)
_GRAPH_GIVEN = (
    "this is a GraphDef, which uses ops but doesn't define them; "
    f"show it with tf-graph, and here {EXPECTED}"
)

_API_DEF_FIELD = re.compile(r"^[^#\"'\n]*?\bgraph_op_name\s*+:", re.MULTILINE)
_OP_AFTER_COMMENTS = re.compile(r"(?:\s|#[^\n]*+)*+op\s*+[:{<]")
_GO_PACKAGE = re.compile(r"^package\s+\w", re.MULTILINE)


def kind_of(path: Path) -> SourceKind:
    if not path.is_file():
        raise NotASourceError(f"this is neither a file nor a folder; {EXPECTED}")
    found = identify(path)
    if found.message in ("SavedModel", "MetaGraphDef"):
        return SourceKind.MODEL
    if found.message == "GraphDef":
        raise NotASourceError(_GRAPH_GIVEN)
    if found.syntax in (Syntax.BINARY, Syntax.EVENTS):
        if found.message == "OpList":
            return SourceKind.OP_LIST
        raise NotASourceError(
            f"this binary file holds no op definitions, or is damaged; {EXPECTED} "
            "(`tfops dump` turns a compiled library into an OpList)"
        )

    text = source_text(path)
    # A licence or other comments may reach past the start that `identify` looks at.
    if found.message == "OpList" or _OP_AFTER_COMMENTS.match(text):
        is_api_def = "graph_op_name" in text and _API_DEF_FIELD.search(text)
        return SourceKind.API_DEF if is_api_def else SourceKind.OP_LIST
    if "OpSpec{" in text and _GO_PACKAGE.search(text):
        return SourceKind.GO
    from sphinxext.tfops.registry.sources.cpp import defines_ops

    if defines_ops(text):
        return SourceKind.CPP
    if found.syntax is Syntax.JSON:
        raise NotASourceError(
            f"this is JSON, from which ops aren't read, even if it was a SavedModel; {EXPECTED}"
        )
    if found.is_blank:
        raise NotASourceError(f"the file is empty, or holds only comments; {EXPECTED}")
    raise NotASourceError(f"no op is defined or described in this file; {EXPECTED}")
