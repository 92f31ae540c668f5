"""Compares the releases' registries, and words what differs as lines of ``history.tsv``."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from sphinxext.tfops.proto.schema import dtype_of
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import ANY_VALUE, Version, value_key, version_text
from sphinxext.tfops.registry.model import Attr, Op

#: Wheels are built with oneDNN from this release on. Other builds had its ops earlier.
_FIRST_WITH_ONEDNN = (2, 5)

#: Attribute, kind, value, releases.
Fact = tuple[str, str, str, Collection[Version]]


@dataclass(frozen=True, slots=True)
class Wheel:
    ops: Mapping[str, Op]
    graph_def_version: int
    dtype_numbers: Collection[int]


def spans(chosen: Collection[Version], every: Collection[Version]) -> str:
    """Such as ``-2.3,2.6-``: an end is left open at the oldest and the newest release."""
    runs = [[*run] for is_in, run in groupby(sorted(every), chosen.__contains__) if is_in]
    return ",".join(
        ("" if run[0] == min(every) else version_text(run[0]))
        + "-"
        + ("" if run[-1] == max(every) else version_text(run[-1]))
        for run in runs
    )


def _is_onednn_op(name: str) -> bool:
    return name.lstrip("_").startswith("Mkl") or name == "QuantizedConcatV2"


def op_facts(name: str, ops: Mapping[Version, Op], every: Collection[Version]) -> Iterator[Fact]:
    if len(ops) < len(every):
        yield "", "exists", "", ops
    if _is_onednn_op(name) and min(ops) == _FIRST_WITH_ONEDNN:
        yield "", "unlinked", "", [release for release in every if release < min(ops)]
    elif name in bundled.names() and max(every) not in ops:
        yield "", "unlinked", "", [release for release in every if release > max(ops)]
    for attr in sorted({attr for op in ops.values() for attr in op.attrs}):
        attrs = {release: op.attrs[attr] for release, op in ops.items() if attr in op.attrs}
        if len(attrs) < len(ops):
            yield attr, "exists", "", attrs
        required = [release for release, it in attrs.items() if it.default is None]
        if 0 < len(required) < len(ops):
            yield attr, "required", "", required
        yield from _limits(attr, attrs)


def _limits(name: str, attrs: Mapping[Version, Attr]) -> Iterator[Fact]:
    minimums = {attr.minimum for attr in attrs.values()}
    for minimum in sorted(it for it in minimums if it is not None and len(minimums) > 1):
        releases = [release for release, attr in attrs.items() if attr.minimum == minimum]
        yield name, "minimum", str(minimum), releases
    unlimited = [release for release, attr in attrs.items() if not attr.allowed]
    if 0 < len(unlimited) < len(attrs):
        yield name, "allows", ANY_VALUE, unlimited
    for value in sorted({value for attr in attrs.values() for value in attr.allowed}):
        releases = [release for release, it in attrs.items() if value in (it.allowed or [value])]
        if unlimited or len(releases) < len(attrs):
            yield name, "allows", value_key(value), releases


def history_lines(wheels: Mapping[Version, Wheel]) -> list[str]:
    registries = {release: wheel.ops for release, wheel in wheels.items()}
    test_ops = registries[max(wheels)].keys() - bundled.names().keys()
    lines = []
    for name in sorted({name for ops in registries.values() for name in ops} - test_ops):
        versions = {release: ops[name] for release, ops in registries.items() if name in ops}
        for attr, kind, value, releases in op_facts(name, versions, wheels):
            lines.append("\t".join((name, attr, kind, value, spans(releases, wheels))) + "\n")
    return lines


def dtype_spans(wheels: Mapping[Version, Wheel]) -> dict[str, str]:
    """The releases of each dtype that not all of them have."""
    found = {}
    for number in wheels[max(wheels)].dtype_numbers:
        releases = [release for release, wheel in wheels.items() if number in wheel.dtype_numbers]
        if len(releases) < len(wheels) and not dtype_of(number).is_ref:
            found[str(dtype_of(number))] = spans(releases, wheels)
    return found
