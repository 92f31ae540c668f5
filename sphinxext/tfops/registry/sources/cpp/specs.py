"""The little languages of ``.Attr()``, ``.Input()`` and ``.Output()``, with TensorFlow's checks."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from sphinxext.tfops.errors import InputError, suggestion
from sphinxext.tfops.proto.schema import dtypes_by_number
from sphinxext.tfops.proto.text import parse_text

MAX_SPEC_CHARACTERS = 20_000

#: Kind of attribute → the field of an AttrValue that holds it.
_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"} | {
    kind: kind for kind in ("type", "shape", "tensor", "func")
}
_REAL = "float32 float64 int32 uint8 int16 int8 int64 bfloat16 uint16 float16 uint32 uint64"
_QUANTIZED = "qint8 quint8 qint32 qint16 quint16"
_NUMBERS = f"{_REAL} {_QUANTIZED} complex64 complex128"
_FAMILIES = {
    "numbertype": _NUMBERS,
    "numerictype": _NUMBERS,
    "realnumbertype": _REAL,
    "realnumerictype": _REAL,
    "quantizedtype": _QUANTIZED,
}
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_RESPELLED = rf"""{_QUOTED}|["'].*|\#[^\n]*|(?<![\w.])0(?=[1-9])"""
_ARGUMENT = re.compile(
    r"""(?P<name>[a-z][a-z\d_]*+) \s*+:\s*+ (?P<ref>Ref\s*+\(\s*+)?
    (?:(?P<count>[A-Za-z]\w*+) \s*+\*\s*+)? (?P<type>[A-Za-z]\w*+) \s*+ (?(ref)\)\s*+)""",
    re.ASCII | re.VERBOSE,
)


class _Spec:
    def __init__(self, text: str) -> None:
        self.rest = text

    def accept(self, pattern: str) -> str:
        """Takes a match and the spaces after it; nothing if there is none."""
        match = re.match(rf"({pattern})\s*", self.rest, re.ASCII | re.DOTALL)
        if match is None:
            return ""
        self.rest = self.rest[match.end() :]
        return match[1]

    def expect(self, pattern: str, what: str) -> str:
        found = self.accept(pattern)
        if not found:
            place = repr(self.rest[:30]) if self.rest else "the end"
            raise InputError(f"expected {what} at {place}")
        return found


@cache
def _dtypes() -> dict[str, int]:
    numbers = {str(dtype): number for number, dtype in dtypes_by_number().items() if number}
    aliases = {"float": "float32", "double": "float64", "half": "float16"}
    return numbers | {
        alias + ref: numbers[name + ref] for alias, name in aliases.items() for ref in ("", "_ref")
    }


def _check_dtype(number: int) -> int:
    dtype = dtypes_by_number().get(number)
    if not number or dtype is None or dtype.is_ref:
        raise InputError(f"{dtype or number} is not a type that an op can name")
    return number


def read_attr(text: str, attr: Any) -> None:
    """Fills in an AttrDef. Raises InputError."""
    if len(text) > MAX_SPEC_CHARACTERS:
        raise InputError(f"it is longer than {MAX_SPEC_CHARACTERS:,} characters")
    spec = _Spec(text)
    attr.name = spec.expect(r"[A-Za-z]\w*", "a name")
    if attr.name in _dtypes():
        raise InputError("an attribute can't have the name of a dtype")
    spec.expect(":", "a colon")
    is_list = bool(spec.accept(r"list\s*\("))
    kind = _kind(spec, attr)
    attr.type = f"list({kind})" if is_list else kind
    if is_list:
        spec.expect(r"\)", "a closing bracket")
    if (is_list or kind == "int") and spec.accept(">="):
        attr.has_minimum = True
        digits = spec.expect(r"-?\d{1,19}(?!\d)", "an integer")
        if not (0 if is_list else -(2**63)) <= int(digits) < 2**63:
            raise InputError(f"the minimum can't be {digits}")
        attr.minimum = int(digits)
    if spec.rest:
        spec.expect("=", "`= default` or nothing")
        attr.default_value.CopyFrom(_value(spec.rest, kind, is_list))


def _kind(spec: _Spec, attr: Any) -> str:
    if not spec.accept(r"\{"):
        kind = spec.expect(rf"(?:{'|'.join([*_FIELDS, *_FAMILIES])})\b", "a kind such as int")
        if kind in _FIELDS:
            return kind
        attr.allowed_values.list.type.extend(_allowed_types(kind))
        return "type"
    kind = "string" if spec.rest.startswith(("'", '"')) else "type"
    allowed = attr.allowed_values.list
    while True:
        if kind == "string":
            allowed.s.append(_value(spec.expect(_QUOTED, "a quoted string"), kind, False).s)
        else:
            allowed.type.extend(_allowed_types(spec.expect(r"[a-z\d]+", "a dtype")))
        if spec.expect(r",?\s*\}|,", "a comma or a closing brace") != ",":
            return kind


def _allowed_types(name: str) -> list[int]:
    if name in _FAMILIES:
        return sorted(_dtypes()[member] for member in _FAMILIES[name].split())
    if name not in _dtypes():
        raise InputError(f"{name[:80]!r} is not a dtype{suggestion(name, _dtypes())}")
    return [_dtypes()[name]]


def _respell(match: re.Match[str]) -> str:
    """Unlike protobuf's parser, TensorFlow's takes a newline in quotes, and 010 as ten."""
    return match[0].replace("\n", r"\n") if match[0] != "0" else ""


def _value(text: str, kind: str, is_list: bool) -> Any:
    field = _FIELDS[kind]
    if is_list and not (text.startswith("[") and text.rstrip().endswith("]")):
        raise InputError("the default of a list needs square brackets")
    text = re.sub(_RESPELLED, _respell, text, flags=re.ASCII | re.DOTALL)
    value = parse_text(
        f"list {{ {field}: {text} }}" if is_list else f"{field}: {text}", "AttrValue"
    )
    if value.WhichOneof("value") != ("list" if is_list else field):
        raise InputError(f"the default is not of the kind {kind}")
    return value


def check_default(attr: Any) -> None:
    """Comes after the arguments are read, since they imply minimums. Raises InputError."""
    if not attr.HasField("default_value"):
        return
    is_list = attr.type.startswith("list(")
    field = _FIELDS[attr.type.removeprefix("list(").removesuffix(")")]
    default = attr.default_value
    items = getattr(default.list, field) if is_list else [getattr(default, field)]
    if attr.has_minimum and (len(items) if is_list else default.i) < attr.minimum:
        raise InputError(f"the default is below the minimum of {attr.minimum}")
    if field == "type":
        for number in items:
            _check_dtype(number)
    allowed = getattr(attr.allowed_values.list, field)
    if allowed and not set(items) <= set(allowed):
        raise InputError("the default is not among the allowed values")


def read_argument(text: str, argument: Any, attrs: Mapping[str, Any]) -> None:
    """Fills in an ArgDef, and the minimum that it implies for an attribute. Raises InputError."""
    match = _ARGUMENT.fullmatch(text)
    if match is None:
        raise InputError("expected a lower-case name, a colon, and `type`, `N * type` or `Ref(…)`")
    argument.name, argument.is_ref = match["name"], bool(match["ref"])
    argument.number_attr = match["count"] or ""
    name = match["type"]
    kind = attrs[name].type if name in attrs else ""
    if name in _dtypes():
        argument.type = _check_dtype(_dtypes()[name])
    elif kind == "type":
        argument.type_attr = name
    elif kind == "list(type)" and not argument.number_attr:
        argument.type_list_attr = name
    else:
        raise InputError(f"{name[:80]!r} is neither a dtype nor an attribute that gives one")
    length = attrs.get(argument.number_attr or argument.type_list_attr)
    if argument.number_attr and (length is None or length.type != "int" or length.minimum < 0):
        raise InputError(f"{match['count'][:80]!r} is not an int attribute that can be a count")
    if length is not None and not length.has_minimum:
        length.has_minimum, length.minimum = True, 1
