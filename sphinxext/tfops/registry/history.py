"""Which releases of TensorFlow have each op, attribute and allowed value.

``history.tsv`` has one fact a line: op, attribute, kind, value, and the releases in which the
fact holds, as in ``-2.3,2.6-``. What never changed has no line. The kinds are ``exists``,
``required`` (the attribute has no default), ``allows``, ``minimum`` and ``unlinked`` (the wheel
lacks the op, but other builds of that release may have it).
"""

import json
import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any, TypeAlias

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.bundled import DATA
from sphinxext.tfops.values import DType

Version: TypeAlias = tuple[int, int]
Releases: TypeAlias = frozenset[Version]

OLDEST: Version = (1, 15)
#: In an ``allows`` line: the attribute has no list of allowed values.
ANY_VALUE = "*"

_VERSION = re.compile(r"v?(\d{1,4})(?:\.(\d{1,4})(?:\.(?:\d+|x|\*)[\w.+-]*)?)?", re.A | re.I)


def parse_version(text: str) -> Version:
    found = _VERSION.fullmatch(text.strip())
    if not found:
        raise InputError(f"{text[:40]!r} is not a TensorFlow version; write one such as '2.4'")
    return int(found[1]), int(found[2] or 0)


def version_text(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def value_key(value: DType | bytes) -> str:
    return value if isinstance(value, str) else repr(value).removeprefix("b")


@cache
def _summary() -> Any:
    return json.loads((DATA / "history.json").read_bytes())


@cache
def graph_def_versions() -> dict[Version, int]:
    """Each release, oldest first, with the producer version that it writes into graphs."""
    table = _summary()["graph_def_versions"]
    return {parse_version(release): number for release, number in table.items()}


@cache
def every_release() -> Releases:
    return frozenset(graph_def_versions())


@cache
def _parse_spans(text: str) -> Releases:
    releases: set[Version] = set()
    for span in filter(None, text.split(",")):
        first, _, last = span.partition("-")
        low = parse_version(first) if first else OLDEST
        high = parse_version(last) if last else max(every_release())
        releases.update(release for release in every_release() if low <= release <= high)
    return frozenset(releases)


@cache
def _lines() -> dict[str, list[str]]:
    by_op = defaultdict(list)
    for line in (DATA / "history.tsv").read_text(encoding="utf-8").splitlines():
        op, _, rest = line.partition("\t")
        by_op[op].append(rest)
    return dict(by_op)


@lru_cache(maxsize=512)
def _facts(op: str) -> dict[tuple[str, str], dict[str, Releases]]:
    """(attribute, kind) → value → releases."""
    facts: dict[tuple[str, str], dict[str, Releases]] = defaultdict(dict)
    for line in _lines().get(op, ()):
        attr, kind, value, spans = line.split("\t")
        facts[attr, kind][value] = _parse_spans(spans)
    return dict(facts)


def _fact(op: str, attr: str, kind: str) -> Releases:
    return _facts(op).get((attr, kind), {}).get("", frozenset())


def with_op(op: str) -> Releases:
    """The releases whose wheel has the op. Here and below, what is unknown limits nothing."""
    return _fact(op, "", "exists") or every_release()


def with_attr(op: str, attr: str) -> Releases:
    return _fact(op, attr, "exists") or with_op(op)


def with_value(op: str, attr: str, value: DType | bytes) -> Releases:
    allowed = _facts(op).get((attr, "allows"), {})
    return allowed.get(value_key(value)) or allowed.get(ANY_VALUE) or with_attr(op, attr)


def with_dtype(dtype: DType) -> Releases:
    return _parse_spans(_summary()["dtypes"].get(dtype.base, "-"))


def minimums(op: str, attr: str) -> dict[int, Releases]:
    """Where an attribute's minimum changed: the releases that ask for each."""
    found = _facts(op).get((attr, "minimum"), {})
    return {int(minimum): releases for minimum, releases in found.items()}


def sometimes_required(op: str) -> dict[str, Releases]:
    """The attributes that only some releases demand of a node, each with those releases."""
    return {attr: found[""] for (attr, kind), found in _facts(op).items() if kind == "required"}


def _since(releases: Releases, within: Releases) -> Version | None:
    return min(releases) if min(releases) > min(within) else None


def _in_some_build(op: str) -> Releases:
    return with_op(op) | _fact(op, "", "unlinked")


def op_since(op: str) -> Version | None:
    return _since(_in_some_build(op), every_release())


def attr_since(op: str, attr: str) -> Version | None:
    return _since(with_attr(op, attr), with_op(op))


def value_since(op: str, attr: str, value: DType | bytes) -> Version | None:
    return _since(with_value(op, attr, value), with_attr(op, attr))


def op_removed(op: str) -> Version | None:
    """The release from which on the op is gone."""
    last = max(_in_some_build(op))
    return min((release for release in every_release() if release > last), default=None)


def release_of_producer(producer: int) -> str:
    """The release that writes this producer version, or the two between which it falls."""
    if producer <= 0:
        return ""
    numbers = graph_def_versions()
    if same := [release for release, number in numbers.items() if number == producer]:
        return " or ".join(map(version_text, same))
    # 1.15 branched after 2.0, so the order of the numbers is not that of the releases.
    earlier = [release for release, number in numbers.items() if number < producer]
    later = [release for release, number in numbers.items() if number > producer]
    if not later:
        return f"after {version_text(earlier[-1])}"
    if later[0] == OLDEST:
        return f"before {version_text(OLDEST)}"
    return f"between {version_text(earlier[-1])} and {version_text(later[0])}"
