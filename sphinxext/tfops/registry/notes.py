"""The bundled one-line notes: a TOML file per category, and one that all categories share."""

import tomllib
from functools import cache

from sphinxext.tfops.registry.bundled import DATA

SHARED = "shared"


def table(file: str, name: str) -> dict[str, str]:
    """The table "ops", "inputs", "outputs", "attrs" or "values" of one file."""
    return _file(file).get(name, {})


@cache
def _file(file: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((DATA / "notes" / f"{file}.toml").read_text(encoding="utf-8"))


def op_note(category: str, op: str) -> str:
    return table(category, "ops").get(op, "")


def own_attr_note(category: str, op: str, attr: str) -> str:
    """The note that was written for this op's attribute alone."""
    return table(category, "attrs").get(f"{op}.{attr}", "")


def shared_attr_note(category: str, attr: str) -> str:
    """The note for this name in this category, else in all."""
    return table(category, "attrs").get(attr) or table(SHARED, "attrs").get(attr, "")


def arg_note(category: str, op: str, side: str, name: str) -> str:
    """`side` is "inputs" or "outputs". The op's own note wins over its category's."""
    found = _arg_notes(category, side)
    return found.get(f"{op}.{name}") or found.get(name, "")


@cache
def _arg_notes(category: str, side: str) -> dict[str, str]:
    """One key may name several ops, as in "MaxPool AvgPool.input"."""
    found = {}
    for key, note in table(category, side).items():
        ops, dot, name = key.rpartition(".")
        found.update({f"{op}.{name}": note for op in ops.split()} if dot else {name: note})
    return found


def value_notes(category: str, op: str, attr: str) -> dict[str, str]:
    """Value → note. The op's own notes win over the category's, and those over the shared ones."""
    own = _values_by_attr(category)
    return {
        **_values_by_attr(SHARED).get(attr, {}),
        **own.get(attr, {}),
        **own.get(f"{op}.{attr}", {}),
    }


@cache
def _values_by_attr(file: str) -> dict[str, dict[str, str]]:
    grouped: dict[str, dict[str, str]] = {}
    for key, note in table(file, "values").items():
        attr, _, value = key.partition("=")
        grouped.setdefault(attr, {})[value] = note
    return grouped


def own_values(category: str, op: str, attr: str) -> list[str]:
    """The values that are listed for this op's attribute in particular."""
    return list(_values_by_attr(category).get(f"{op}.{attr}", ()))
