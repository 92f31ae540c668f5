"""How readers report bad input. They never log: the caller knows where the author is."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass


class InputError(Exception):
    """Input that can't be used at all. The message names the cause and the remedy."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def about(self, name: object) -> str:
        """The message, led by the name of the file and the line in it."""
        return f"{name}:{self.line}: {self}" if self.line else f"{name}: {self}"


class ChoiceError(InputError):
    """An option names a tag, signature, node or category that doesn't exist."""


class ChildError(InputError):
    """A job in a child process failed or ran out of time, or TensorFlow is missing for it."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A part of a source that was skipped, while the rest was read."""

    message: str
    path: str
    line: int | None = None


def suggestion(name: str, known: Iterable[str]) -> str:
    """``"; did you mean 'X'?"``, or nothing when no known name is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower()[:200], by_lower_case, n=3, cutoff=0.7)
    if not near:
        return ""
    return "; did you mean " + " or ".join(repr(by_lower_case[key]) for key in near) + "?"


def op_suggestion(name: str, known: Iterable[str]) -> str:
    """`suggestion`, also for a Python name (``tf.nn.relu``) or a member (``Conv2D.strides``)."""
    parts = name.split(".")
    return suggestion(parts[-1] if parts[0] in ("tf", "tensorflow") else parts[0], known)
