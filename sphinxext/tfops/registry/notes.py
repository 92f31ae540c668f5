"""The bundled one-line notes: a TOML file per category, and one that all categories share."""

import tomllib
from functools import cache

from sphinxext.tfops.registry.bundled import DATA

SHARED = "shared"


@cache
def table(file: str, name: str) -> dict[str, str]:
    """The table "ops", "attrs" or "values" of one file."""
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


def value_note(category: str, op: str, attr: str, value: str) -> str:
    key = f"{attr}={value}"
    values = table(category, "values")
    return values.get(f"{op}.{key}") or values.get(key) or table(SHARED, "values").get(key, "")
