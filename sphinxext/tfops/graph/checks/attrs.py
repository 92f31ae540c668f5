"""Each node's attributes against its op's declarations."""

from sphinxext.tfops.graph.checks.calls import names_followed_call
from sphinxext.tfops.graph.checks.finding import quoted
from sphinxext.tfops.graph.checks.kinds import KINDS, attr_fault, element_types
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Scope
from sphinxext.tfops.graph.model import Loader
from sphinxext.tfops.graph.ops.loaders import TABLE_SHARING
from sphinxext.tfops.graph.ops.shape_attrs import Known, noticed_faults
from sphinxext.tfops.graph.ops.traits import CONSTANTS
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.model import Attr, Op
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import AttrRef, DType, Func, Value

_NEED_BINDING = (AttrRef, Func, type(None))


def check_attrs(scope: Scope) -> None:
    dtypes = element_types()
    for wired in scope.body.nodes:
        if (op := wired.op) is None:
            continue
        given, declared = wired.node.attrs, op.attrs
        for name, value in given.items():
            kind = type(value)
            is_open = kind in _NEED_BINDING and not scope.is_top_level
            if is_open and not _binds(scope, wired, name) and not scope.rebuilding:
                continue
            if (attr := declared.get(name)) is None:
                if not name.startswith("_"):
                    message = f"Op {quoted(op.name)} has no attribute {quoted(name)}"
                    message += ", so it is ignored; a newer release may have written it."
                    scope.log("unknown-attr", message, wired)
                continue
            # Most values are plainly good, and are spared the full check.
            if kind is DType:
                is_plain = value in (attr.allowed or dtypes)
            else:
                is_plain = not attr.allowed and attr.minimum is None
            if not is_plain or attr.kind != KINDS.get(kind):
                _check_value(scope, wired, op, attr)
        for name, attr in declared.items():
            if attr.default is None and name not in given:
                message = f"Op {quoted(op.name)} needs the attribute {quoted(name)}"
                message += f", of kind {attr.kind}, which has no default."
                is_read = name in governing_attrs(op) or _is_noticed(
                    scope, wired, name, "attr-kind"
                )
                step = scope.building if is_read else scope.validating
                scope.report(step, "missing-attr", message, wired)


def _check_value(scope: Scope, wired: Wired, op: Op, attr: Attr) -> None:
    value = wired.node.attrs[attr.name]
    if value is None and attr.default is not None:  # Only Python fills in the default.
        if (cpp := scope.validating & {Loader.CPP}) and not attr.kind.startswith("list("):
            scope.report(cpp, "attr-kind", f"Attribute {quoted(attr.name)} is empty.", wired)
        return
    fault: tuple[str, str] | None
    if not isinstance(value, AttrRef):
        fault, if_unread = attr_fault(attr, value), scope.validating
    elif scope.is_top_level or scope.rebuilding:  # Validation passes over a placeholder.
        fault = "unbound-placeholder", "is a placeholder, which nothing gives a value here"
        if_unread = WHEN_RUN
    else:
        return
    if fault:
        rule, complaint = fault
        broken = "attr-kind" if isinstance(value, AttrRef) else rule
        is_read = _spoils_a_list(op, attr, value, rule) or _is_noticed(
            scope, wired, attr.name, broken
        )
        step = scope.building if is_read else if_unread
        message = f"Attribute {quoted(attr.name)} {complaint}."
        if Loader.PYTHON in step | scope.rebuilding and _is_replaced_by_python(op, attr):
            step = (step | scope.starting) - {Loader.PYTHON}
            scope.report(step, rule, message, wired, stops_running=False)
        else:
            scope.report(step, rule, message, wired)


def _is_replaced_by_python(op: Op, attr: Attr) -> bool:
    """``tf.saved_model.load`` sets these, so that two loaded models share no resource."""
    return (op.name, attr.name) == TABLE_SHARING or attr.name == "shared_name"


def _is_noticed(scope: Scope, wired: Wired, attr: str, rule: str) -> bool:
    """Whether the importer finds the fault even where it doesn't validate the node."""
    node = wired.node
    if names_followed_call(node, attr) or (attr == "value" and node.op in CONSTANTS):
        return True
    needed = noticed_faults().get((node.op, attr, rule))
    if needed is None:
        return False
    return needed is Known.NOTHING or any(
        all(fact.dims is not None for fact in inputs)
        and (needed is Known.RANKS or all(map(Fact.is_constant, inputs[1:])))
        for inputs in scope.inferred_inputs(wired)
    )


def _spoils_a_list(op: Op, attr: Attr, value: Value, rule: str) -> bool:
    """What counts or types a repeated argument is read strictly as a function is built."""
    for arg in (*op.inputs, *op.outputs):
        if arg.number_attr == attr.name:
            return type(value) is not int or value < 0
        if arg.number_attr and arg.type_attr == attr.name:
            return rule != "attr-value"
    return False


def _binds(scope: Scope, wired: Wired, name: str) -> bool:
    """Whether a value in a function is complete once it is called; reports it if not."""
    declared = wired.op.attrs.get(name) if wired.op else None
    # As Python builds the function again, it overwrites some attributes and fills in empty ones.
    is_replaced = bool(wired.op and declared and _is_replaced_by_python(wired.op, declared))
    is_filled = name == "_output_shapes" or bool(declared and declared.default is not None)
    step = scope.instantiating | (scope.running(wired) - scope.rebuilding)
    pending = [wired.node.attrs[name]]
    while pending:
        value = pending.pop()
        if isinstance(value, Func):
            pending += [inner for _, inner in value.attrs]
        elif value is None:
            message = f"Attribute {quoted(name)} is empty, which a function doesn't allow."
            scope.report(step, "attr-kind", message, wired, stops_running=not is_filled)
            return False
        elif isinstance(value, AttrRef) and not scope.binds(value.name):
            message = f"Attribute {quoted(name)} stands for {quoted(value.name)}"
            message += ", which is no attribute of the function."
            scope.report(step, "unbound-placeholder", message, wired, stops_running=not is_replaced)
            return False
    return True
