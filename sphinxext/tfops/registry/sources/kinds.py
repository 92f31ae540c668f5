"""Tells what kind of source a file is from its content."""

import re
from enum import Enum, auto
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.sources.files import read_text


class Kind(Enum):
    #: An OpList, SavedModel or MetaGraph: only parsing tells which.
    BINARY = auto()
    OP_LIST = auto()
    SAVED_MODEL = auto()
    META_GRAPH = auto()
    API_DEF = auto()
    GO = auto()
    CPP = auto()


class NotASourceError(InputError):
    """The file is something else, so in a folder it is passed over."""


EXPECTED = (
    "give an OpList such as ops.pbtxt, C++ files with REGISTER_OP, api_def files, "
    "Go wrappers, a SavedModel or a TensorFlow checkout"
)
GRAPH_GIVEN = (
    "this is a GraphDef, which uses ops but doesn't define them; "
    f"show it with tf-graph, and here {EXPECTED}"
)

_HEAD_BYTES = 1 << 16
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0b\x0e-\x1f]")
_FIRST_FIELD = re.compile(r"(?:\s|#[^\n]*+|go/\w++)*+(?:(\w++)\s*+[:{<]|(\Z))?")
_MODEL_BY_FIRST_FIELD = {
    "saved_model_schema_version": Kind.SAVED_MODEL,
    "meta_graphs": Kind.SAVED_MODEL,
    "meta_info_def": Kind.META_GRAPH,
}
_API_DEF_FIELD = re.compile(r"^[^#\"'\n]*?\bgraph_op_name\s*+:", re.MULTILINE)
_GO_PACKAGE = re.compile(r"^package\s+\w", re.MULTILINE)


def kind_of(path: Path) -> Kind:
    if not path.is_file():
        raise NotASourceError(f"this is neither a file nor a folder; {EXPECTED}")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
    # A text source may have a stray control character; a message has one in its first bytes.
    if _CONTROL_CHARACTER.search(head, 0, 128):
        return Kind.BINARY
    match = _FIRST_FIELD.match(head.decode("utf-8-sig", errors="replace"))
    first_field = match[1] if match else ""
    if first_field in _MODEL_BY_FIRST_FIELD:
        return _MODEL_BY_FIRST_FIELD[first_field]
    if first_field in ("node", "library", "versions"):
        raise NotASourceError(GRAPH_GIVEN)

    text = read_text(path)
    match = _FIRST_FIELD.match(text)
    if match and match[1] == "op":
        is_api_def = "graph_op_name" in text and _API_DEF_FIELD.search(text)
        return Kind.API_DEF if is_api_def else Kind.OP_LIST
    if "OpSpec{" in text and _GO_PACKAGE.search(text):
        return Kind.GO
    from sphinxext.tfops.registry.sources.cpp import defines_ops

    if defines_ops(text):
        return Kind.CPP
    if match and match[2] is not None:
        raise NotASourceError(f"the file is empty, or holds only comments; {EXPECTED}")
    raise NotASourceError(f"no op is defined or described in this file; {EXPECTED}")
