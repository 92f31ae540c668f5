"""Reads a message without its weights, so that memory and time follow the nodes.

Of a large tensor or string attribute only the start is kept; ``omitted_bytes`` counts the rest.
"""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from google.protobuf.message import DecodeError

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto import wire
from sphinxext.tfops.proto.attrs import MAX_STRING_BYTES
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.proto.schema import OMITTED_BYTES_FIELD, new_message
from sphinxext.tfops.proto.tensors import HEAD_ELEMENTS, HEAD_STRINGS
from sphinxext.tfops.proto.text import MAX_NESTING, parse_text

MAX_FIELDS = 500_000
MAX_BINARY_BYTES = 256 << 20
MAX_TEXT_BYTES = 64 << 20

# A shorter field is copied unseen: walking it in Python would cost more than it saves.
_SMALL_FIELD_BYTES = 2048
_STRING_VAL = 8
_HOLDERS_OF_PAYLOADS = ("TensorProto", "AttrValue", "ListValue")
_NEVER_READ = ("debug_info", "experimental_debug_info")
_HIGH_BYTES = bytes(range(0x80, 0x100))


def parse_binary_file(path: Path, message_name: str) -> Any:
    with path.open("rb") as file:
        return parse_range(file, wire.ByteRange(0, path.stat().st_size), message_name)


def parse_range(file: BinaryIO, span: wire.ByteRange, message_name: str) -> Any:
    message = new_message(message_name)
    try:
        message.ParseFromString(_slim(file, span, message.DESCRIPTOR, 0))
    except (DecodeError, UnicodeDecodeError):
        raise wire.DamagedError from None
    return message


def _slim(file: BinaryIO, span: wire.ByteRange, descriptor: Any, depth: int) -> bytes:
    if depth > MAX_NESTING:
        raise InputError(f"messages nest more than {MAX_NESTING} deep")
    is_tensor = descriptor.name == "TensorProto"
    kept = bytearray()
    count = dropped_strings = 0
    # The small fields since this place are copied in one piece.
    uncopied = span[0]
    for field in wire.fields(file, span):
        count += 1
        if count > MAX_FIELDS and not is_tensor:
            raise InputError(f"a {descriptor.name} has more than {MAX_FIELDS:,} parts, the limit")
        is_dropped = is_tensor and _is_past_the_head(field, count)
        if not is_dropped and field.end - field.payload <= _SMALL_FIELD_BYTES:
            continue
        kept += _copy(file, uncopied, field.start, len(kept))
        uncopied = field.end
        if not is_dropped:
            kept += _slim_field(file, field, descriptor, depth)
        elif field.number == _STRING_VAL:
            dropped_strings += field.end - field.payload
    kept += _copy(file, uncopied, span[1], len(kept))
    if dropped_strings:
        kept += wire.encode_varint(OMITTED_BYTES_FIELD << 3 | wire.VARINT)
        kept += wire.encode_varint(dropped_strings)
    return bytes(kept)


def _is_past_the_head(field: wire.Field, count: int) -> bool:
    """A tensor's dtype and shape count wherever they stand; its values only at the start."""
    wanted = 4 * HEAD_ELEMENTS + (HEAD_STRINGS if field.number == _STRING_VAL else 0)
    return count > wanted and field.number > 4


def _copy(file: BinaryIO, start: int, end: int, kept: int) -> bytes:
    _check_size(kept + end - start, MAX_BINARY_BYTES)
    return wire.read_range(file, start, end) if end > start else b""


def _slim_field(file: BinaryIO, field: wire.Field, owner: Any, depth: int) -> bytes:
    declared = owner.fields_by_number.get(field.number)
    if declared is None or declared.name in _NEVER_READ:
        return b""
    omitted = b""
    is_values = owner.name == "TensorProto" or declared.name == "s"
    if declared.message_type:
        payload = _slim(file, field.span, declared.message_type, depth + 1)
    elif owner.name in _HOLDERS_OF_PAYLOADS and is_values:
        payload = wire.read_range(file, field.payload, field.payload + 2 * MAX_STRING_BYTES)
        if declared.type not in (declared.TYPE_BYTES, declared.TYPE_FLOAT, declared.TYPE_DOUBLE):
            payload = payload.rstrip(_HIGH_BYTES)  # Ends on a whole varint.
        omitted = wire.encode_varint(OMITTED_BYTES_FIELD << 3 | wire.VARINT)
        omitted += wire.encode_varint(field.end - field.payload - len(payload))
    else:
        _check_size(field.end - field.payload, MAX_BINARY_BYTES)
        payload = wire.read_range(file, *field.span)
    tag = wire.encode_varint(field.number << 3 | wire.LENGTH_DELIMITED)
    return tag + wire.encode_varint(len(payload)) + payload + omitted


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"without its weights the file is still over {limit >> 20} MiB, the limit")


_STRING = rb"""(?:"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"|'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+')"""
_NUMBER = rb"[-+.\w]++"
_VALUES = rb"(?:float|double|half|int|int64|uint32|uint64|bool|scomplex|dcomplex)_val"
_ITEM = rb"(?:%s|%s)" % (_NUMBER, _STRING)
_SAME_FIELD = rb"(?:(?P=field)\s*:\s*%s[\s,;]*+)" % _ITEM
_STRING_FIELD = rb"(?:string_val\s*:\s*(?:%s\s*+)++[\s,;]*+)" % _STRING
_NEXT_STRING = rb"(?:\s*,\s*%s)" % _STRING
_KEPT = 2 * HEAD_ELEMENTS
_TEXT_PAYLOAD = re.compile(
    # Comments and other strings match too, so that nothing inside them is taken for a field.
    rb"(?P<name>\b(?:tensor_content|float8_val|s))\s*:\s*(?P<string>%s)" % _STRING
    + rb"|(?P<run>(?=(?P<field>%s))%s{%d})%s*+" % (_VALUES, _SAME_FIELD, _KEPT, _SAME_FIELD)
    + rb"|(?P<list>%s\s*:\s*\[\s*%s(?:\s*,\s*%s){%d})(?:\s*,\s*%s)*+"
    % (_VALUES, _ITEM, _ITEM, _KEPT, _ITEM)
    # A short run of strings matches too, or it would be scanned again from each of its lines.
    + rb"|(?P<strings>%s{1,%d}+)%s*+" % (_STRING_FIELD, HEAD_STRINGS, _STRING_FIELD)
    + rb"|(?P<string_list>string_val\s*:\s*\[\s*%s%s{0,%d}+)%s*+"
    % (_STRING, _NEXT_STRING, HEAD_STRINGS, _NEXT_STRING)
    + rb"""|\#[^\n]*+|%s|["'][^\n]*+""" % _STRING
)
_CHUNK_BYTES = 1 << 20
_CONTENT_START = re.compile(rb'\s*tensor_content: "(?:[^"\\]|\\[0-7]{3}|\\[^0-7]){1024}')
_LONE_RETURN = re.compile(rb"\r(?!\n)")
# Strings and comments match too: a string may hold a raw return, and a comment a lone quote.
_RETURN_OUTSIDE_STRINGS = re.compile(
    rb"""("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|\#[^\r\n]*+)|\r\n?"""
)
_BARE_QUOTE = re.compile(rb'"(?<!\\")')


def parse_text_file(path: Path, message_name: str) -> Any:
    try:
        return parse_lines(_slim_text(path, keep_lines=False), message_name)
    except InputError as error:
        if error.line is None:
            raise
    # Again with blank lines for the dropped ones, so that the error has the file's own line.
    return parse_text(_slim_text(path, keep_lines=True), message_name)


def _slim_text(path: Path, *, keep_lines: bool) -> str:
    def shorten(match: re.Match[bytes]) -> bytes:
        if match["name"] and match.end() - match.start() > 4 * _SMALL_FIELD_BYTES:
            short = _shorten_string(match)
        elif start := match["run"] or match["list"] or match["strings"] or match["string_list"]:
            short = start
        else:
            return match[0]
        dropped_lines = match.string.count(b"\n", *match.span()) - short.count(b"\n")
        return short + b"\n" * (dropped_lines * keep_lines)

    kept = bytearray()
    for chunk in _whole_lines(path):
        kept += _TEXT_PAYLOAD.sub(shorten, _with_line_feeds(chunk))
        _check_size(len(kept), MAX_TEXT_BYTES)
    return kept.decode("utf-8-sig", errors="surrogateescape")


def _with_line_feeds(chunk: bytes) -> bytes:
    """Protobuf ends a comment, and counts a line, only at a line feed."""
    if not _LONE_RETURN.search(chunk):
        return chunk
    return _RETURN_OUTSIDE_STRINGS.sub(lambda match: match[1] or b"\n", chunk)


def _whole_lines(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=_CHUNK_BYTES) as file:
        while chunk := file.read(_CHUNK_BYTES):
            rest = file.readline()
            if len(rest) > _CHUNK_BYTES:
                before, newline, start = chunk.rpartition(b"\n")
                yield before + newline + _without_huge_content(start + rest)
            else:
                yield chunk + rest


def _without_huge_content(line: bytes) -> bytes:
    """A line that is one tensor's content is cut unmeasured: only decoding would tell its size."""
    start = _CONTENT_START.match(line)
    quote = _BARE_QUOTE.search(line, start.end()) if start else None
    if start and line[-4:].rstrip().endswith(b'"') and (not quote or quote.end() > len(line) - 3):
        return b'omitted_bytes: 0\n%s"\n' % start[0]
    return line


def _shorten_string(match: re.Match[bytes]) -> bytes:
    start, end = match.span("string")
    try:
        content = codecs.escape_decode(memoryview(match.string)[start + 1 : end - 1])[0]
    except ValueError:
        return match[0]  # The parser will say what is wrong, and where.
    head = content[: 2 * MAX_STRING_BYTES]
    escaped = b"".join(b"\\%03o" % byte for byte in head)
    return b'omitted_bytes: %d\n%s: "%s"' % (len(content) - len(head), match["name"], escaped)
