"""The records of TensorBoard's event files."""

import struct

from sphinxext.tfops.proto.schema import new_message


def record(time=1.0, **fields):
    """One event, with zeros in place of its two checksums."""
    data = type(new_message("Event"))(wall_time=time, **fields).SerializeToString()
    return struct.pack("<Q4x", len(data)) + data + bytes(4)
