"""Op definitions in protobuf form: an OpList, or the one inside a model."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto import slim, wire
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.opdef import source_from_protos
from sphinxext.tfops.registry.sources import files
from sphinxext.tfops.registry.sources.kinds import EXPECTED, GRAPH_GIVEN, NotASourceError

_NAME = re.compile(r"[A-Za-z_][\w>]*", re.ASCII)
# Protobuf's debug output can open with a marker, such as "go/debugproto", that is no field.
_DEBUG_MARKER = re.compile(r"^go/\w+[ \t]*$", re.MULTILINE)
# How each message starts: the tags and lengths that lead to its first string.
_LENGTH = rb"[\x80-\xff]{0,9}[\x00-\x7f]"
_SAVED_MODEL = re.compile(rb"\x08\x01\x12|\x12%s[\n\x12]" % _LENGTH)
_META_GRAPH = re.compile(rb"\n%s(\n[\x01-\x7f][ -~]+)?[\x12\"*]|[\x1a\"*2:]" % _LENGTH)
_GRAPH = re.compile(rb"\n%s\n%s[ -~]+\x12[\x01-\x7f][A-Za-z_]" % (_LENGTH, _LENGTH))
_OP_LIST = re.compile(rb"\n%s\n[\x01-\x7f][A-Za-z_]" % _LENGTH)


def read_text_op_list(path: Path) -> Source:
    text = _DEBUG_MARKER.sub("", files.read_text(path))
    return _source(parse_lines(text, "OpList").op, path)


def read_text_model(path: Path, message_name: str) -> Source:
    return _model_source(slim.read_text(path, message_name), path)


def read_binary(path: Path) -> Source:
    with path.open("rb") as file:
        head = file.read(1024)
    if _SAVED_MODEL.match(head):
        return _model_source(slim.read_binary(path, "SavedModel"), path)
    if _GRAPH.match(head):
        raise NotASourceError(GRAPH_GIVEN)
    # An OpList's first name can pass for the version string that may open a MetaGraph.
    if _META_GRAPH.match(head):
        try:
            return _model_source(slim.read_binary(path, "MetaGraphDef"), path)
        except wire.DamagedError:
            if not _OP_LIST.match(head):
                raise
    if not _OP_LIST.match(head):
        raise NotASourceError(
            f"this binary file holds no op definitions; {EXPECTED} "
            "(text must be UTF-8; `tfops dump` turns a compiled library into an OpList)"
        )
    op_list = new_message("OpList")
    try:
        op_list.ParseFromString(files.read_bytes(path))
    except DecodeError:
        raise wire.DamagedError from None
    return _source(op_list.op, path)


def _model_source(model: Any, path: Path) -> Source:
    meta_graphs = getattr(model, "meta_graphs", [model])
    if not any(meta.HasField("graph_def") for meta in meta_graphs):
        raise wire.DamagedError
    op_defs = (op for meta in meta_graphs for op in meta.meta_info_def.stripped_op_list.op)
    # A model's copy of a built-in op is usually older than the bundled one.
    return _source([op for op in op_defs if op.name not in bundled.names()], path)


def _source(op_defs: Iterable[Any], path: Path) -> Source:
    for number, op in enumerate(op_defs, 1):
        if not _NAME.fullmatch(op.name):
            raise InputError(
                f"op number {number} has the name {op.name[:80]!r}; give it one like 'MyOp'"
            )
    return source_from_protos(op_defs, path.name)
