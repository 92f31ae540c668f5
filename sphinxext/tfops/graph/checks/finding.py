"""What a check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.values import clipped

UNKNOWN_OP = "unknown-op"

_MAX_NAME_LENGTH = 80
_MAX_LISTED = 8


class Severity(StrEnum):
    #: ``tf.graph_util.import_graph_def`` raises an error, or crashes.
    REFUSED = "refused"
    LOGGED = "logged"
    FAILS = "fails when run"


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    #: A short slug that stays the same from release to release.
    rule: str
    #: One plain sentence, without the name of the node.
    message: str
    node: Node | None = None
    #: The library function that holds the fault; nothing for the top-level graph.
    function: str = ""


def quoted(name: str | bytes) -> str:
    """A name from the file, made safe for one line of a terminal."""
    text = name.decode(errors="replace") if isinstance(name, bytes) else name
    text = clipped(text, _MAX_NAME_LENGTH)
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
    return f"'{text}'"


def listed(names: Sequence[str | bytes]) -> str:
    shown = ", ".join(map(quoted, names[:_MAX_LISTED]))
    more = len(names) - _MAX_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown or "none"
