"""Walks the fields of a binary message in a file, without reading their payloads."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from sphinxext.tfops.errors import InputError

VARINT, FIXED64, LENGTH_DELIMITED, FIXED32 = 0, 1, 2, 5
_MAX_HEADER_BYTES = 20


class ByteRange(NamedTuple):
    start: int
    end: int


class Field(NamedTuple):
    number: int
    wire_type: int
    #: Where the tag starts, where the payload starts, and where both end.
    start: int
    payload: int
    end: int

    @property
    def span(self) -> ByteRange:
        return ByteRange(self.payload, self.end)


class DamagedError(InputError):
    def __init__(self) -> None:
        super().__init__("the file is truncated or damaged; copy or export it again")


def decode_varint(data: bytes, position: int) -> tuple[int, int]:
    if position < len(data) and data[position] < 0x80:
        return data[position], position + 1
    value = shift = 0
    for byte in data[position : position + 10]:
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, position
        shift += 7
    raise DamagedError


def encode_varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def read_range(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)


def fields(file: BinaryIO, span: ByteRange, *, lenient: bool = False) -> Iterator[Field]:
    """With `lenient`, a field that runs past the end is cut there, to tell what the file was."""
    position, end = span
    while position < end:
        file.seek(position)
        header = file.read(_MAX_HEADER_BYTES)
        tag, used = decode_varint(header, 0)
        wire_type = tag & 7
        if wire_type == LENGTH_DELIMITED:
            length, used = decode_varint(header, used)
        elif wire_type == VARINT:
            length = decode_varint(header, used)[1] - used
        elif wire_type in (FIXED32, FIXED64):
            length = 4 if wire_type == FIXED32 else 8
        else:
            raise DamagedError
        stop = position + used + length
        if tag < 8 or (stop > end and not lenient):
            raise DamagedError
        if stop > end:
            stop, used = end, min(used, end - position)
        yield Field(tag >> 3, wire_type, position, position + used, stop)
        position = stop


def nested(
    file: BinaryIO, span: ByteRange, *numbers: int, lenient: bool = False
) -> Iterator[ByteRange]:
    """The payloads that a path of field numbers leads to."""
    for field in fields(file, span, lenient=lenient):
        if field.number == numbers[0] and field.wire_type == LENGTH_DELIMITED:
            if len(numbers) == 1:
                yield field.span
            else:
                yield from nested(file, field.span, *numbers[1:], lenient=lenient)
