"""Each node's attributes against its op's declarations."""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.finding import Severity, counted, listed, quoted
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.schema import dtypes_by_number
from sphinxext.tfops.registry.model import Attr, Op
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import AttrRef, Blob, DType, Func, Shape, Tensor, Value

_KINDS: dict[type, str] = {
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


def check_attrs(scope: Scope) -> None:
    passed = scope.passed_attrs
    for wired in scope.body.nodes:
        if (op := wired.op) is None:
            continue
        given, declared = wired.node.attrs, op.attrs
        for name, value in given.items():
            kind = type(value)
            if kind is AttrRef or kind is Func:
                _check_placeholders(scope, wired, name, value)
            if (attr := declared.get(name)) is None:
                if not name.startswith("_"):
                    message = f"Op {quoted(op.name)} has no attribute {quoted(name)}"
                    message += ", so it is ignored; a newer release may have written it."
                    scope.report(Severity.LOGGED, "unknown-attr", message, wired)
            elif kind is DType:
                if (key := (op.name, name, value)) not in passed and _check(scope, wired, op, attr):
                    passed.add(key)
            elif attr.kind != _KINDS.get(kind) or attr.allowed or attr.minimum is not None:
                _check(scope, wired, op, attr)
        for name, attr in declared.items():
            if attr.default is None and name not in given:
                message = f"Op {quoted(op.name)} needs the attribute {quoted(name)}"
                message += f", of kind {attr.kind}, which has no default."
                is_needed_to_build = name in governing_attrs(op)
                severity = scope.building if is_needed_to_build else scope.validating
                scope.report(severity, "missing-attr", message, wired)


def _check(scope: Scope, wired: Wired, op: Op, attr: Attr) -> bool:
    """Whether the node's value for the attribute is good; reports it if not."""
    value = wired.node.attrs[attr.name]
    # The importer fills an empty value with the default, but not inside functions.
    is_filled_in = value is None and scope.is_top_level and attr.default is not None
    if is_filled_in or isinstance(value, AttrRef):
        return True
    if (fault := attr_fault(attr, value)) is None:
        return True
    rule, complaint = fault
    severity = scope.building if _stops_building(op, attr, value, rule) else scope.validating
    scope.report(severity, rule, f"Attribute {quoted(attr.name)} {complaint}.", wired)
    return False


def _stops_building(op: Op, attr: Attr, value: Value, rule: str) -> bool:
    """Only what counts or types a repeated argument is read strictly as a body is built."""
    for arg in (*op.inputs, *op.outputs):
        if arg.number_attr == attr.name:
            return type(value) is not int or value < 0
        if arg.number_attr and arg.type_attr == attr.name:
            return rule != "attr-value"
    return False


def attr_fault(attr: Attr, value: Value) -> tuple[str, str] | None:
    """The rule that a value breaks, and the words that follow the attribute's name."""
    if value is None and attr.kind.startswith("list("):
        value = ()
    if not has_kind(value, attr.kind):
        return "attr-kind", f"must be of kind {attr.kind}, but is {_kind_of(value)}"
    for item in value if isinstance(value, tuple) else (value,):
        if isinstance(item, DType) and item.is_ref:
            return "attr-dtype", f"can't be a reference type; use {quoted(item.base)}"
        if isinstance(item, DType) and (item == "invalid" or not _is_known(item)):
            return "attr-dtype", f"holds {quoted(item)}, which is no type that TensorFlow knows"
        if attr.allowed and item not in attr.allowed:
            shown = quoted(item) if isinstance(item, str | bytes) else "this value"
            return "attr-value", f"can't be {shown}; it allows {listed(attr.allowed)}"
    if attr.minimum is not None:
        if isinstance(value, tuple) and len(value) < attr.minimum:
            found = counted(len(value), "item")
            return "attr-minimum", f"has {found}, but needs at least {attr.minimum}"
        if isinstance(value, int) and value < attr.minimum:
            return "attr-minimum", f"is {value}, but must be at least {attr.minimum}"
    return None


def _is_known(dtype: DType) -> bool:
    return dtype in dtypes_by_number().values()


def has_kind(value: Value, kind: str) -> bool:
    if isinstance(value, tuple):
        found = {f"list({_KINDS[item]})" for item in set(map(type, value))}
        return kind.startswith("list(") and found <= {kind}
    return _KINDS.get(type(value)) == kind


def _kind_of(value: Value) -> str:
    if isinstance(value, tuple):
        kinds = " and ".join(dict.fromkeys(_KINDS[type(item)] for item in value))
        return f"a list({kinds})" if value else "an empty list"
    return "empty" if value is None else f"of kind {_KINDS[type(value)]}"


def _check_placeholders(scope: Scope, wired: Wired, name: str, value: Value) -> None:
    if scope.is_top_level:
        is_declared = wired.op is not None and name in wired.op.attrs
        if is_declared and isinstance(value, AttrRef):
            message = f"Attribute {quoted(name)} is a placeholder, which only a function may hold."
            scope.report(scope.validating, "unbound-placeholder", message, wired)
        return
    for placeholder in _placeholders(value):
        if placeholder not in scope.bound_attrs:
            message = f"Attribute {quoted(name)} stands for {quoted(placeholder)}"
            message += ", which is no attribute of the function."
            scope.report(scope.building, "unbound-placeholder", message, wired)


def _placeholders(value: Value) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, AttrRef):
            yield item.name
        elif isinstance(item, Func):
            pending += [inner for _, inner in item.attrs]
