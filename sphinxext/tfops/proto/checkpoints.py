"""Reads from a checkpoint's index how large its data files must be.

The index is a table in LevelDB's format, which TensorFlow writes without compression.
"""

from collections import Counter
from collections.abc import Iterator

from google.protobuf.message import DecodeError

from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.wire import DamagedError, decode_varint

_FOOTER_BYTES = 48
_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")


def shard_sizes(index: bytes) -> Counter[int]:
    """By the number of each shard, the bytes that its tensors take. Raises DamagedError."""
    if len(index) < _FOOTER_BYTES or not index.endswith(_MAGIC):
        raise DamagedError
    _, place_of_list = _numbers(index, len(index) - _FOOTER_BYTES, 2)
    sizes: Counter[int] = Counter()
    entry, read_to = new_message("BundleEntryProto"), 0
    for _, place in _records(index, *_numbers(index, place_of_list, 2)[0]):
        (start, length), _ = _numbers(place, 0, 2)
        if start < read_to:  # Blocks that overlap could be read without end.
            raise DamagedError
        read_to = start + length
        for is_header, value in _records(index, start, length):
            try:
                entry.ParseFromString(b"" if is_header else value)
            except DecodeError:
                raise DamagedError from None
            sizes[entry.shard_id] = max(sizes[entry.shard_id], entry.offset + entry.size)
    return sizes


def _numbers(data: bytes, position: int, count: int) -> tuple[list[int], int]:
    numbers = []
    for _ in range(count):
        number, position = decode_varint(data, position)
        numbers.append(number)
    return numbers, position


def _records(index: bytes, start: int, length: int) -> Iterator[tuple[bool, bytes]]:
    """Each value of a block, after whether its key is empty."""
    block = index[start : start + length]
    # A block ends with places to restart a search at, and their count, each in four bytes.
    position, end = 0, length - 4 * (1 + int.from_bytes(block[-4:], "little"))
    if len(block) < length or end < 0:
        raise DamagedError
    while position < end:
        (shared_key, own_key, size), position = _numbers(block, position, 3)
        position += own_key + size
        yield shared_key + own_key == 0, block[position - size : position]
