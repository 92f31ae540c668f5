"""The registry that ships in the package, read one op at a time as it is needed."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sphinxext.tfops.registry.model import Op

DATA = Path(__file__).parent.parent / "data"


class Release(NamedTuple):
    """The TensorFlow release that the bundled facts describe."""

    tensorflow: str
    graph_def_version: int


class Facts(NamedTuple):
    category: str
    #: Device → type attribute → dtypes with a kernel. An attribute that is absent is unrestricted.
    kernels: Mapping[str, Mapping[str, Sequence[str]]] = {}
    #: "registered", "not differentiable", or nothing.
    gradient: str = ""
    #: Public Python names of the generated wrapper.
    python: Sequence[str] = ()
    #: Registry name → Python keyword, where they differ.
    renamed: Mapping[str, str] = {}


@cache
def release() -> Release:
    return Release(**json.loads((DATA / "release.json").read_bytes()))


@cache
def _fact_lines() -> dict[str, str]:
    lines = (DATA / "facts.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def names() -> Mapping[str, object]:
    """Has the bundled ops' names as its keys, in order."""
    return _fact_lines()


@cache
def facts(name: str) -> Facts | None:
    line = _fact_lines().get(name)
    return Facts(**json.loads(line, object_hook=_with_shared_lists)) if line else None


def _with_shared_lists(found: dict[str, Any]) -> dict[str, Any]:
    """Thousands of kernels have the same few lists of types."""
    return {key: _shared(tuple(it)) if isinstance(it, list) else it for key, it in found.items()}


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


@cache
def _op_defs() -> dict[str, bytes]:
    """Parsed, they would take nine times the room."""
    # Imported late, here and below: a page that only links to ops needs no protobuf.
    from sphinxext.tfops.proto.schema import new_message

    op_list = new_message("OpList").FromString((DATA / "ops.binpb").read_bytes())
    return {proto.name: proto.SerializeToString() for proto in op_list.op}


@cache
def op(name: str) -> Op | None:
    if name not in names():
        return None
    from sphinxext.tfops.proto.schema import new_message
    from sphinxext.tfops.registry.opdef import op_from_proto

    return op_from_proto(new_message("OpDef").FromString(_op_defs()[name]))
