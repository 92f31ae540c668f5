"""The nodes that a MetaGraph's records of branches, loops and queue runners name.

Only names are wanted of these messages, so their fields are read by number.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from sphinxext.tfops.graph.loading import Member
from sphinxext.tfops.values import text_of


class _Layout(NamedTuple):
    names: tuple[int, ...]
    values_def: int = 0
    nested_contexts: int = 0


_COND, _WHILE = _Layout((2, 3), 5, 6), _Layout((5, 6, 7, 8, 10, 11), 9, 12)
_LAYOUTS = {"cond_context": _COND, "while_context": _WHILE, "queue_runners": _Layout((1, 2, 3, 4))}


def context_members(key: str, records: Iterable[bytes]) -> Iterator[Member]:
    """Raises DecodeError."""
    pending = [(_LAYOUTS[key], record) for record in records] if key in _LAYOUTS else []
    while pending:
        layout, record = pending.pop()
        fields = _fields(record)
        names = [name for number in layout.names for name in fields[number]]
        for values in map(_fields, fields[layout.values_def]):
            external = [*map(_fields, values[2])]
            names += [name for pair in external for name in pair[2]]
            own = set(values[1]).difference(name for pair in external for name in pair[1])
            names += sorted(name.partition(b":")[0] for name in own)
        yield from (Member(key, text_of(name)) for name in names)
        for nested in map(_fields, fields[layout.nested_contexts]):
            pending += [(_COND, it) for it in nested[1]] + [(_WHILE, it) for it in nested[2]]


def _fields(record: bytes) -> dict[int, list[bytes]]:
    """The strings and inner messages, by field number."""
    fields = defaultdict(list)
    found = UnknownFieldSet(Empty.FromString(record))
    for field in (found[index] for index in range(len(found))):
        if isinstance(field.data, bytes):
            fields[field.field_number].append(field.data)
    return fields
