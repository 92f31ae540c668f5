"""Finds ops by the names that people know, and ranks them.

``static/tfops_ops.js`` matches names in the same way in a browser.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from sphinxext.tfops.registry import bundled, notes
from sphinxext.tfops.registry.categories import EXTERNAL

#: A line for each traced call: the op that does its work, and the function's public names.
PYTHON_NAMES = bundled.DATA / "python_names.tsv"
USAGE = bundled.DATA / "usage.tsv"
_INTERNAL_CATEGORIES = ("internal", "mkl", "risc", "tpu", "tpu-embedding", "xla")
_PASTED_ERROR = re.compile(r"""Op type not registered\W+([\w>]+)""", re.IGNORECASE)
_ARGUMENTS = re.compile(r"(?<=\w)\(.*")
_PACKAGE = re.compile(r"^(?:tf|tensorflow)\.")


@cache
def _traced() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for line in PYTHON_NAMES.read_text("utf-8").splitlines():
        op, *names = line.split()
        found[op] += names
    return dict(found)


@cache
def _usage() -> dict[str, int]:
    _, *lines = USAGE.read_text("utf-8").splitlines()
    return {op: int(count) for op, count in map(str.split, lines)}


def python_names(op: str) -> list[str]:
    """The public functions whose work the op does: those traced, then its generated wrapper."""
    facts = bundled.facts(op)
    return [*dict.fromkeys([*_traced().get(op, ()), *(facts.python[1:] if facts else ())])]


def commonest_first(ops: Iterable[str]) -> list[str]:
    """A project's own ops lead, and TensorFlow's internal ones come last."""
    traced = {op: place for place, op in enumerate(_traced())}

    def rank(op: str) -> tuple[bool, bool, int, int, int, str]:
        facts = bundled.facts(op)
        is_internal = op.startswith("_") or bool(facts and facts.category in _INTERNAL_CATEGORIES)
        is_known = bool(facts or notes.op_note(EXTERNAL, op))
        uses = _usage().get(op, 0)
        return is_internal, is_known, -uses, traced.get(op, len(traced)), len(op), op

    return sorted(ops, key=rank)


def asked_name(query: str) -> str:
    """The name in what somebody typed or pasted."""
    pasted = _PASTED_ERROR.search(query)
    return pasted[1] if pasted else _ARGUMENTS.sub("", query.strip().strip("'\"`"))


def ops_named(query: str, ops: Sequence[str]) -> list[str]:
    """Those of `ops` that the query is a name of, the best fit first."""
    asked = asked_name(query)
    bare = _PACKAGE.sub("", asked)
    is_python = bare != asked and not bare.startswith("raw_ops.")
    is_op_only = bare.startswith("raw_ops.") or bool(_PASTED_ERROR.search(query))
    bare = bare.removeprefix("raw_ops.")
    lower = bare.lower()
    ending = "." + "_".join(lower.split())

    def fit(op: str) -> tuple[bool, ...]:
        """Each way to fit outweighs all later ones."""
        names = [] if is_op_only else python_names(op)
        is_function = f"tf.{bare}" in names
        return (
            is_function and is_python,
            op == bare,
            is_function,
            lower in (op.lower(), f"flex{op.lower()}"),  # TensorFlow Lite adds this prefix.
            any(name.lower().endswith(ending) for name in names),
        )

    fits = {op: points for op in ops if any(points := fit(op))}
    return sorted(commonest_first(fits), key=fits.__getitem__, reverse=True)


def lookup_text(ops: Iterable[str]) -> str:
    """What ``static/tfops_ops.js`` needs to know of these ops."""
    return ",".join(
        " ".join([op, *(name.removeprefix("tf.") for name in python_names(op))])
        for op in commonest_first(ops)
    )
