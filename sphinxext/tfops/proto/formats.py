"""Tells a file's format from its content, for the readers of both graphs and ops."""

import re
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto import wire
from sphinxext.tfops.proto.archives import explain_archive
from sphinxext.tfops.proto.utf8 import NOT_UTF8


class Syntax(Enum):
    BINARY = auto()
    #: Protobuf's text format, or any other text.
    TEXT = auto()
    JSON = auto()
    EVENTS = auto()


class FileFormat(NamedTuple):
    syntax: Syntax
    #: "GraphDef", "MetaGraphDef", "SavedModel" or "OpList"; nothing where the start doesn't tell.
    #: An api_def file starts like an OpList.
    message: str
    #: The start of the file.
    head: bytes

    @property
    def is_blank(self) -> bool:
        """The file holds nothing but spaces and comments."""
        return len(self.head) < _HEAD_BYTES and _BLANK.fullmatch(self.head) is not None


_HEAD_BYTES = 1 << 16
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_WIDE_TEXT = re.compile(rb"\xff\xfe|(\0\0)?\xfe\xff|([\t-~]\0){12}|(\0[\t-~]){12}")
# A short first record, which starts with the field wall_time.
_EVENTS = re.compile(rb"....\x00{4}....\x09", re.DOTALL)

# Protobuf's debug output can open with a marker, such as "go/debugproto", that is no field.
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+|go/\w++)*+")
_FIRST_FIELD = re.compile(_BLANK.pattern + rb"(\w++)\s*+[:{<]")
_JSON = re.compile(_BLANK.pattern + rb"\{")
_MESSAGE_BY_FIRST_FIELD = {
    **dict.fromkeys((b"node", b"versions", b"version", b"library", b"debug_info"), "GraphDef"),
    **dict.fromkeys((b"saved_model_schema_version", b"meta_graphs"), "SavedModel"),
    **dict.fromkeys(
        (b"meta_info_def", b"graph_def", b"signature_def", b"saver_def"), "MetaGraphDef"
    ),
    b"op": "OpList",
}

LFS_POINTER = b"version https://git-lfs"

# Where each message keeps its GraphDef, as field numbers.
_GRAPH_PATHS = {"GraphDef": (), "MetaGraphDef": (2,), "SavedModel": (2, 2)}
# For a message in which no node is found: the tags and lengths that it starts with.
_LENGTH = rb"[\x80-\xff]{0,9}[\x00-\x7f]"
_SAVED_MODEL_START = b"\x08\x01\x12"
_GRAPH_START = re.compile(rb'(\x12\x00)?"[\x02-\x20]\x08|\x12.{1,4}\n', re.DOTALL)
_META_GRAPH_START = re.compile(rb"\n%s(\n[\x01-\x7f][ -~]+)?[\x12\"*]" % _LENGTH)
_OP_LIST_START = re.compile(rb"\n%s\n[\x01-\x7f][A-Za-z_]" % _LENGTH)


def identify(path: Path) -> FileFormat:
    """Raises InputError for a file that must first be fetched, unpacked or saved again."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if _EVENTS.match(head):
            return FileFormat(Syntax.EVENTS, "", head)
        if head.startswith(LFS_POINTER):
            raise InputError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
        if _WIDE_TEXT.match(head):
            raise InputError(f"{NOT_UTF8} (it is UTF-16 or UTF-32)")
        first = _FIRST_FIELD.match(head)
        if first and first[1] in _MESSAGE_BY_FIRST_FIELD:
            return FileFormat(Syntax.TEXT, _MESSAGE_BY_FIRST_FIELD[first[1]], head)
        if control := _CONTROL_CHARACTER.search(head):
            if archive := explain_archive(path, head):
                raise InputError(archive)
            message = _binary_message(file, wire.ByteRange(0, path.stat().st_size), head)
            # Text may have a stray control character; a binary file has one in its first bytes.
            if message or control.start() < 128:
                return FileFormat(Syntax.BINARY, message, head)
    return FileFormat(Syntax.JSON if _JSON.match(head) else Syntax.TEXT, "", head)


def _binary_message(file: BinaryIO, whole: wire.ByteRange, head: bytes) -> str:
    for name, path in _GRAPH_PATHS.items():
        with suppress(wire.DamagedError):
            for node in islice(wire.nested(file, whole, *path, 1, lenient=True), 8):
                for start, end in islice(wire.nested(file, node, 2, lenient=True), 1):
                    op = wire.read_range(file, start, min(end, start + 64))
                    if re.fullmatch(rb"[^\x00-\x1f]+", op):
                        return name
    if head.startswith(_SAVED_MODEL_START):
        return "SavedModel"
    if _GRAPH_START.match(head):
        return "GraphDef"
    # An OpList's first name can pass for the version that may open a MetaGraph,
    # but an OpList has no second kind of field.
    with suppress(wire.DamagedError):
        numbers = [field.number for field in islice(wire.fields(file, whole, lenient=True), 2)]
        if numbers == [1, 2] and _META_GRAPH_START.match(head):
            return "MetaGraphDef"
    return "OpList" if _OP_LIST_START.match(head) else ""
