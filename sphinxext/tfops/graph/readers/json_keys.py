"""Parses a JSON graph, and finds the misspelt keys that protobuf's parser would pass over.

It can't simply refuse every unknown key: converters and later releases add their own.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from google.protobuf import json_format, message_factory

from sphinxext.tfops.errors import InputError, suggestion
from sphinxext.tfops.values import clipped

#: Every field of these is part of a value that a page shows.
_VALUES = ("AttrValue", "ListValue", "NameAttrList", "TensorProto", "TensorShapeProto", "Dim")
_NEVER_SHOWN = ("debug_info", "debugInfo", "experimental_debug_info", "experimentalDebugInfo")
_COMMENT_KEYS = ("_", "/", "#", "$", "comment")
#: Protobuf raises SystemError for a name that holds half of a surrogate pair.
VALUE_ERRORS = (json_format.ParseError, ValueError, TypeError, OverflowError, SystemError)


def parse_message(fields: dict[str, Any], message: Any, where: str) -> None:
    """Fills `message`. Raises InputError, which quotes no value: that may be private."""
    _check_message(fields, message.DESCRIPTOR, where)
    try:
        json_format.ParseDict(fields, message, ignore_unknown_fields=True)
    except VALUE_ERRORS:
        raise _refusal(fields, message.DESCRIPTOR, where) from None


def _refusal(fields: object, descriptor: Any, where: str) -> InputError:
    return InputError(f"not a valid graph model: {_wrong_value(fields, descriptor, where)}")


def _parses(fields: dict[str, Any], descriptor: Any) -> bool:
    message = message_factory.GetMessageClass(descriptor)()
    try:
        json_format.ParseDict(fields, message, ignore_unknown_fields=True)
    except VALUE_ERRORS:
        return False
    return True


def _wrong_value(fields: object, descriptor: Any, where: str) -> str:
    """Narrows what protobuf refuses down to one value."""
    if not isinstance(fields, dict):
        example = ', such as {"s": …} or {"i": …}' if descriptor.name == "AttrValue" else ""
        return f"{where} must be an object{example}"
    where = _place(fields, descriptor, where)
    for key, field in _fields_by_key(descriptor).items():
        if key not in fields or _parses({key: fields[key]}, descriptor):
            continue
        value, inner, place = fields[key], field.message_type, f"{where}: {key!r}"
        if inner and inner.GetOptions().map_entry:
            if not isinstance(value, dict):
                return f"{place} must be an object"
            inner = inner.fields_by_name["value"].message_type
            items = {f"{where}: {key} {clipped(name, 80)!r}": it for name, it in value.items()}
        elif not _parses({key: []}, descriptor) or (inner and _parses({key: {}}, descriptor)):
            items = {place: value}
        elif isinstance(value, list):
            items = {f"{place}[{index}]": item for index, item in enumerate(value)}
        else:
            return f"{place} must be a list"
        if not inner:
            return f"{place} takes {_kind_of_scalar(field)}"
        for place, item in items.items():
            if not (isinstance(item, dict) and _parses(item, inner)):
                return _wrong_value(item, inner, place)
    return f"{where} has a key that is not valid text, or keys that exclude each other"


def _kind_of_scalar(field: Any) -> str:
    kinds = {
        field.TYPE_STRING: "text",
        field.TYPE_BYTES: "text in base64",
        field.TYPE_BOOL: "true or false",
        field.TYPE_ENUM: f"the name of a {field.enum_type and field.enum_type.name}",
        field.TYPE_FLOAT: "numbers within its type's range",
        field.TYPE_DOUBLE: "numbers",
    }
    return kinds.get(field.type, "integers within its type's range")


def _place(fields: dict[str, Any], descriptor: Any, where: str) -> str:
    name = fields.get("name")
    is_node = descriptor.name == "NodeDef" and isinstance(name, str)
    return f"node {clipped(str(name), 80)!r}" if is_node else where


def _check_message(fields: object, descriptor: Any, where: str) -> None:
    if not isinstance(fields, dict):
        return
    known = _fields_by_key(descriptor)
    where = _place(fields, descriptor, where)
    check_keys(fields, known.keys(), where, allows_others=descriptor.name not in _VALUES)
    for key, value in fields.items():
        field = known.get(key)
        if field is None or field.name in _NEVER_SHOWN:
            continue
        items = value if isinstance(value, list) else [value]
        labels = [repr(key)] * len(items)
        if field.message_type and field.message_type.GetOptions().map_entry:
            field = field.message_type.fields_by_name["value"]
            items = list(value.values()) if isinstance(value, dict) else []
            labels = [f"{key} {clipped(name, 80)!r}" for name in value] if items else []
        if field.message_type:
            for label, item in zip(labels, items, strict=True):
                # Protobuf would take each letter for an unknown key.
                if isinstance(item, str):
                    raise _refusal(item, field.message_type, f"{where}: {label}")
                _check_message(item, field.message_type, where)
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
        if not name.isidentifier():
            raise InputError(f"{where} has a type that is no name; give one such as 'DT_FLOAT'")
        hint = suggestion(name, known) or "; give one such as 'DT_FLOAT'"
        raise InputError(f"{where} has the unknown type {clipped(name, 80)!r}{hint}")


@lru_cache(maxsize=256)
def _fields_by_key(descriptor: Any) -> dict[str, Any]:
    return {key: field for field in descriptor.fields for key in (field.name, field.json_name)}
