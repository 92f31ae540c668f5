"""OpDef messages as ops and prose."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sphinxext.tfops.proto.attrs import value_from_proto
from sphinxext.tfops.proto.schema import dtype_of, new_message
from sphinxext.tfops.registry.model import Arg, Attr, Deprecation, Op, Prose, Source

_FLAGS = (
    "is_stateful",
    "is_commutative",
    "is_aggregate",
    "allows_uninitialized_input",
    "is_distributed_communication",
)
_HELD_BY_HANDLES = {
    "TFT_DATASET": "dataset",
    "TFT_ITERATOR": "iterator",
    "TFT_OPTIONAL": "optional value",
    "TFT_ARRAY": "tensor list",
    "TFT_RAGGED": "ragged tensor",
    "TFT_MUTEX_LOCK": "mutex lock",
}


# Most ops have members that others have too, such as `x: T`, and so share them.
@lru_cache(maxsize=1024)
def _arg(data: bytes) -> Arg:
    proto = new_message("OpDef.ArgDef").FromString(data)
    holds = ""
    if proto.HasField("experimental_full_type"):
        full_type = proto.experimental_full_type
        known = full_type.DESCRIPTOR.fields_by_name["type_id"].enum_type.values_by_number
        if full_type.type_id in known:
            holds = _HELD_BY_HANDLES.get(known[full_type.type_id].name, "")
    return Arg(
        proto.name,
        dtype_of(proto.type) if proto.type else None,
        proto.type_attr,
        proto.number_attr,
        proto.type_list_attr,
        proto.is_ref,
        holds,
    )


@lru_cache(maxsize=1024)
def _attr(data: bytes) -> Attr:
    proto = new_message("OpDef.AttrDef").FromString(data)
    allowed = proto.allowed_values.list
    default = value_from_proto(proto.default_value)
    if default is None and proto.HasField("default_value") and proto.type.startswith("list("):
        default = ()
    return Attr(
        proto.name,
        proto.type,
        default,
        (*map(dtype_of, allowed.type), *allowed.s),
        proto.minimum if proto.has_minimum else None,
    )


def op_from_proto(proto: Any) -> Op:
    deprecation = None
    if proto.HasField("deprecation"):
        deprecation = Deprecation(proto.deprecation.version, proto.deprecation.explanation)
    return Op(
        proto.name,
        tuple(_arg(arg.SerializeToString()) for arg in proto.input_arg),
        tuple(_arg(arg.SerializeToString()) for arg in proto.output_arg),
        {attr.name: _attr(attr.SerializeToString()) for attr in proto.attr},
        tuple(proto.control_output),
        deprecation,
        frozenset(flag for flag in _FLAGS if getattr(proto, flag)),
    )


def _descriptions(members: Iterable[Any]) -> dict[str, str]:
    return {member.name: member.description for member in members if member.description}


def source_from_protos(op_defs: Iterable[Any], origin: str) -> Source:
    ops, prose = {}, {}
    for proto in op_defs:
        ops[proto.name] = op_from_proto(proto)
        words = Prose(
            origin,
            proto.summary,
            proto.description,
            _descriptions(proto.input_arg),
            _descriptions(proto.output_arg),
            _descriptions(proto.attr),
        )
        if words != Prose(origin):
            prose[proto.name] = words
    return Source(ops, prose)
