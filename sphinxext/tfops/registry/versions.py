"""Versions of one op, such as ``Concat`` and ``ConcatV2``, share a name up to the suffix."""

import re

_VERSION_SUFFIX = re.compile(r"(?<=.)[Vv](\d{1,3})$")


def unversioned(name: str) -> str:
    return _VERSION_SUFFIX.sub("", name)


def version_of(name: str) -> int:
    suffix = _VERSION_SUFFIX.search(name)
    return int(suffix[1]) if suffix else 1
