"""Turns the calls of one chain into an OpDef, as TensorFlow does when it registers the op."""

import re
import string
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import dtype_of, new_message
from sphinxext.tfops.proto.utf8 import NOT_UTF8
from sphinxext.tfops.registry.sources.cpp.chains import FLAGS, Call, Chain
from sphinxext.tfops.registry.sources.cpp.specs import check_default, read_argument, read_attr

_OP_NAME = re.compile(r"_.*|[A-Z]\w*+(?:>[A-Z]\w*+)*+", re.ASCII)
_DOC_ENTRY = re.compile(r"([A-Za-z]\w*+)\s*+:\s*+", re.ASCII)


def build_op_def(chain: Chain) -> Any:
    """Raises InputError for an op that TensorFlow would refuse."""
    if not _OP_NAME.fullmatch(chain.name):
        raise InputError("its name must be in CamelCase, or `Prefix>CamelCase`", chain.line)
    op_def = new_message("OpDef")
    op_def.name = chain.name
    members = _add_members(chain, op_def)
    arguments = (*op_def.input_arg, *op_def.output_arg)
    op_def.is_stateful = any(dtype_of(argument.type) == "resource" for argument in arguments)
    has_doc = False
    for call in chain.calls:
        if call.method in FLAGS:
            setattr(op_def, FLAGS[call.method], True)
        elif call.method == "Deprecated":
            if op_def.HasField("deprecation") or abs(call.number) >= 2**31:
                raise InputError("Deprecated() takes one GraphDef version, once", call.line)
            op_def.deprecation.version = call.number
            op_def.deprecation.explanation = _prose(call)
        elif call.method == "Doc":
            if has_doc:
                raise InputError("Doc() may be called only once", call.line)
            has_doc = bool(call.text)
            _add_doc(call, op_def, members)
    if op_def.output_arg:
        full_type = op_def.output_arg[0].experimental_full_type
        known = full_type.DESCRIPTOR.fields_by_name["type_id"].enum_type.values_by_name
        if chain.full_type in known:
            full_type.type_id = chain.full_type
    return op_def


@contextmanager
def _spec_of(call: Call) -> Iterator[str]:
    # Bytes that aren't UTF-8 become the escapes that mean the same in a default.
    spec = call.text.decode(errors="backslashreplace")
    try:
        yield spec
    except InputError as error:
        raise InputError(f"in {call.method}({spec[:80]!r}), {error}", call.line) from None


def _add_members(chain: Chain, op_def: Any) -> dict[str, Any]:
    """Attributes come first, whatever the order of the calls. Returns all members by name."""
    members: dict[str, Any] = {}

    def claim_name(member: Any) -> None:
        if member.name in members:
            raise InputError(f"the name {member.name[:80]!r} is already taken")
        members[member.name] = member

    attr_calls = [call for call in chain.calls if call.method == "Attr"]
    for call in attr_calls:
        with _spec_of(call) as spec:
            read_attr(spec, attr := op_def.attr.add())
            claim_name(attr)
    attrs = dict(members)
    arguments = {"Input": op_def.input_arg, "Output": op_def.output_arg}
    for call in chain.calls:
        if call.method in arguments:
            with _spec_of(call) as spec:
                read_argument(spec, argument := arguments[call.method].add(), attrs)
                claim_name(argument)
    for call, attr in zip(attr_calls, op_def.attr, strict=True):
        with _spec_of(call):
            check_default(attr)
    return members


def _prose(call: Call) -> str:
    try:
        return call.text.decode()
    except UnicodeDecodeError:
        raise InputError(NOT_UTF8, call.line) from None


def _add_doc(call: Call, op_def: Any, members: Mapping[str, Any]) -> None:
    lines = _prose(call).split("\n")
    text = "\n".join(line.rstrip(string.whitespace) for line in lines)
    op_def.summary, *rest = text.strip("\n").split("\n")
    description: list[str] = []
    entries: dict[str, list[str]] = {}
    current = description
    for line in rest:
        entry = _DOC_ENTRY.match(line)
        if entry is None:
            current.append(line)
        elif entry[1] in members:
            current = entries[entry[1]] = [line[entry.end() :]]
        else:
            raise InputError(
                f"Doc() has a line that starts with `{entry[1][:80]}:`, "
                "but no input, output or attribute has that name",
                call.line,
            )
    op_def.description = "\n".join(description).strip("\n")
    for name, (first, *more) in entries.items():
        indent = min((len(line) - len(line.lstrip(" ")) for line in more if line), default=0)
        words = "\n".join([first, *(line[indent:] for line in more)])
        members[name].description = words.rstrip("\n")
