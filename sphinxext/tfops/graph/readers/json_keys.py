"""Finds misspelt keys in a JSON graph, which protobuf's parser would pass over.

It can't simply refuse every unknown key: converters and later releases add their own.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from sphinxext.tfops.errors import InputError, suggestion
from sphinxext.tfops.values import clipped

#: Every field of these is part of a value that a page shows.
_VALUES = ("AttrValue", "ListValue", "NameAttrList", "TensorProto", "TensorShapeProto", "Dim")
_NEVER_SHOWN = ("debug_info", "debugInfo", "experimental_debug_info", "experimentalDebugInfo")
_COMMENT_KEYS = ("_", "/", "#", "$", "comment")


def check_message(fields: object, descriptor: Any, where: str) -> None:
    """Values of the wrong type are left for protobuf to report."""
    if not isinstance(fields, dict):
        return
    known = _fields_by_key(descriptor)
    if descriptor.name == "NodeDef":
        where = f"node {clipped(str(fields.get('name', '')), 80)!r}"
    check_keys(fields, known.keys(), where, allows_others=descriptor.name not in _VALUES)
    for key, value in fields.items():
        field = known.get(key)
        if field is None or field.name in _NEVER_SHOWN:
            continue
        items = value if isinstance(value, list) else [value]
        if field.message_type and field.message_type.GetOptions().map_entry:
            field = field.message_type.fields_by_name["value"]
            items = list(value.values()) if isinstance(value, dict) else []
        if field.message_type:
            for item in items:
                check_message(item, field.message_type, where)
        elif field.enum_type and field.enum_type.name == "DataType":
            for item in items:
                _check_dtype(item, field.enum_type.values_by_name, where)


def check_keys(
    fields: Mapping[str, object], known: Collection[str], where: str, *, allows_others: bool = True
) -> None:
    """With `allows_others`, an unknown key is a mistake only if it resembles a missing one."""
    for key in fields:
        if key in known or key.lower().startswith(_COMMENT_KEYS):
            continue
        hint = _hint(
            key, tuple(name for name in known if name not in fields and name not in _NEVER_SHOWN)
        )
        if hint or not allows_others:
            remedy = hint or "; correct or remove it"
            raise InputError(f"{where} has the unknown key {clipped(key, 80)!r}{remedy}")


@lru_cache(maxsize=1024)
def _hint(key: str, missing: tuple[str, ...]) -> str:
    # As "attributes" is for "attr".
    longer = [name for name in missing if len(name) > 2 and key.lower().startswith(name)]
    return suggestion(longer[0] if longer else key, missing)


def _check_dtype(name: object, known: Collection[str], where: str) -> None:
    if isinstance(name, str) and name not in known and not name.isdecimal():
        hint = suggestion(name, known) or "; give one such as 'DT_FLOAT'"
        raise InputError(f"{where} has the unknown type {clipped(name, 80)!r}{hint}")


@lru_cache(maxsize=256)
def _fields_by_key(descriptor: Any) -> dict[str, Any]:
    return {key: field for field in descriptor.fields for key in (field.name, field.json_name)}
