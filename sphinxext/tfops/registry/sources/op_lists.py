"""Op definitions in protobuf form: an OpList, or the one inside a model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto import slim, wire
from sphinxext.tfops.proto.formats import Syntax, identify
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.opdef import source_from_protos
from sphinxext.tfops.registry.sources import files

_NAME = re.compile(r"[A-Za-z_][\w>]*", re.ASCII)
# Protobuf's debug output can open with a marker, such as "go/debugproto", that is no field.
_DEBUG_MARKER = re.compile(r"^go/\w+[ \t]*$", re.MULTILINE)


def read_op_list(path: Path) -> Source:
    if identify(path).syntax is Syntax.TEXT:
        text = _DEBUG_MARKER.sub("", files.source_text(path))
        return _source(parse_lines(text, "OpList").op, path)
    op_list = new_message("OpList")
    try:
        op_list.ParseFromString(files.read_bytes(path))
    except DecodeError:
        raise wire.DamagedError from None
    return _source(op_list.op, path)


def read_model(path: Path) -> Source:
    found = identify(path)
    parse = slim.parse_text_file if found.syntax is Syntax.TEXT else slim.parse_binary_file
    model = parse(path, found.message)
    meta_graphs = getattr(model, "meta_graphs", [model])
    if not any(meta.HasField("graph_def") for meta in meta_graphs):
        raise wire.DamagedError
    op_defs = (op for meta in meta_graphs for op in meta.meta_info_def.stripped_op_list.op)
    # A model's copy of a built-in op is usually older than the bundled one.
    return _source([op for op in op_defs if op.name not in bundled.names()], path)


def _source(op_defs: Sequence[Any], path: Path) -> Source:
    for number, op in enumerate(op_defs, 1):
        if not _NAME.fullmatch(op.name):
            raise InputError(
                f"op number {number} has the name {op.name[:80]!r}; give it one like 'MyOp'"
            )
    return source_from_protos(op_defs, path.name)
