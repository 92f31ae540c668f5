"""What a check reports."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from sphinxext.tfops.graph.model import WEB_LOADERS, Loader, Node
from sphinxext.tfops.values import and_more, clipped

Loaders: TypeAlias = frozenset[Loader]

UNKNOWN_OP = "unknown-op"

_MAX_NAME_LENGTH = 80
_MAX_LISTED = 8


class Severity(StrEnum):
    #: A loader of the format raises an error, or crashes.
    REFUSED = "refused"
    LOGGED = "logged"
    FAILS = "fails when run"


class Finding(NamedTuple):
    severity: Severity
    #: A short slug that stays the same from release to release.
    rule: str
    #: One plain sentence, without the name of the node.
    message: str
    node: Node | None = None
    #: The library function that holds the fault; nothing for the top-level graph.
    function: str = ""
    refused_by: Loaders = frozenset()

    @property
    def refuser(self) -> str:
        return "TensorFlow" if self.refused_by.isdisjoint(WEB_LOADERS) else "TensorFlow.js"


def fault(
    refused_by: Loaders, rule: str, message: str, node: Node | None = None, function: str = ""
) -> Finding:
    """A fault that no loader refuses fails when run."""
    severity = Severity.REFUSED if refused_by else Severity.FAILS
    return Finding(severity, rule, message, node, function, refused_by)


def refusing(findings: Iterable[Finding]) -> list[Loader]:
    found = {loader for finding in findings for loader in finding.refused_by}
    return [loader for loader in Loader if loader in found]


def loader_names(loaders: Iterable[Loader]) -> str:
    names = {Loader.CPP: "the C++ loader", Loader.WEB_RUN: "the executor"}
    return " and ".join(names.get(loader, loader) for loader in loaders)


def quoted(name: str | bytes) -> str:
    """A name from the file, made safe for one line of a terminal."""
    text = name.decode(errors="replace") if isinstance(name, bytes) else name
    text = clipped(text, _MAX_NAME_LENGTH)
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
    return f"'{text}'"


def listed(names: Sequence[str | bytes]) -> str:
    shown = ", ".join(map(quoted, names[:_MAX_LISTED]))
    return shown + and_more(len(names), _MAX_LISTED) or "none"


def through(names: Sequence[str]) -> str:
    """Names the rest of a cycle, if it has more than one member."""
    return f" through {listed(names)}" if names else ""


def refusals(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.REFUSED]
