"""How readers report bad input. They never log: the caller knows where the author is."""

import difflib
from bisect import bisect
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple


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


class Diagnostic(NamedTuple):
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


class NameIndex:
    """For many suggestions among many names: compares only those that start or end most alike."""

    _NEIGHBOURS = 6

    def __init__(self, known: Collection[str]) -> None:
        self._known = known

    @cached_property
    def _orders(self) -> dict[int, list[tuple[str, str]]]:
        """The names, sorted as read forwards and as read backwards."""
        return {
            step: sorted((name.lower()[::step], name) for name in self._known) for step in (1, -1)
        }

    def suggestion(self, name: str) -> str:
        if len(self._known) <= 10 * self._NEIGHBOURS:
            return suggestion(name, self._known)
        near = []
        for step, order in self._orders.items():
            place = bisect(order, (name.lower()[::step], ""))
            near += order[max(place - self._NEIGHBOURS, 0) : place + self._NEIGHBOURS]
        return suggestion(name, (known for _, known in near))


def op_suggestion(name: str, known: Iterable[str]) -> str:
    """`suggestion`, also for a Python name (``tf.nn.relu``) or a member (``Conv2D.strides``)."""
    parts = name.split(".")
    return suggestion(parts[-1] if parts[0] in ("tf", "tensorflow") else parts[0], known)
