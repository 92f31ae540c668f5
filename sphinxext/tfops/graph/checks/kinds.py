"""Whether one value suits one attribute."""

from functools import cache

from sphinxext.tfops.graph.checks.finding import listed, quoted
from sphinxext.tfops.graph.ops.privacy import is_choice
from sphinxext.tfops.proto.schema import dtypes_by_number
from sphinxext.tfops.registry.model import Attr
from sphinxext.tfops.values import Blob, DType, Func, Shape, Tensor, Value, counted, text_of

KINDS: dict[type, str] = {
    bytes: "string",
    Blob: "string",
    bool: "bool",
    int: "int",
    float: "float",
    DType: "type",
    Shape: "shape",
    Tensor: "tensor",
    Func: "func",
}


@cache
def element_types() -> frozenset[DType]:
    """The types that an attribute or a constant may have."""
    return frozenset(it for it in dtypes_by_number().values() if not it.is_ref and it != "invalid")


def attr_fault(attr: Attr, value: Value) -> tuple[str, str] | None:
    """The rule that a value breaks, and the words that follow the attribute's name."""
    if value is None and attr.kind.startswith("list("):
        value = ()
    if not has_kind(value, attr.kind):
        return "attr-kind", f"must be of kind {attr.kind}, but is {_kind_of(value)}"
    for item in value if isinstance(value, tuple) else (value,):
        if isinstance(item, DType) and item not in element_types():
            if item.is_ref:
                return "attr-dtype", f"can't be a reference type; use {item.base}"
            return "attr-dtype", f"holds {quoted(item)}, which is no type that TensorFlow knows"
        if attr.allowed and item not in attr.allowed:
            # What stands in an enum's place may be anything, such as a path.
            shown = "this value"
            if isinstance(item, str) or (isinstance(item, bytes) and is_choice(text_of(item))):
                shown = quoted(item)
            return "attr-value", f"can't be {shown}; it allows {listed(attr.allowed)}"
    if attr.minimum is not None:
        if isinstance(value, tuple) and len(value) < attr.minimum:
            found = counted(len(value), "item")
            return "attr-minimum", f"has {found}, but needs at least {attr.minimum}"
        if isinstance(value, int) and value < attr.minimum:
            return "attr-minimum", f"is {value}, but must be at least {attr.minimum}"
    return None


def has_kind(value: Value, kind: str) -> bool:
    if isinstance(value, tuple):
        found = {f"list({KINDS[item]})" for item in set(map(type, value))}
        return kind.startswith("list(") and found <= {kind}
    return KINDS.get(type(value)) == kind


def _kind_of(value: Value) -> str:
    if isinstance(value, tuple):
        kinds = " and ".join(dict.fromkeys(KINDS[type(item)] for item in value))
        return f"a list({kinds})" if value else "an empty list"
    return "empty" if value is None else f"of kind {KINDS[type(value)]}"
