"""Each node's inputs: that they exist, in the number and of the types that its op takes."""

from sphinxext.tfops.graph.checks.finding import listed, quoted
from sphinxext.tfops.graph.checks.references import (
    count_tensors,
    length_of,
    missing_node,
    port_dtype,
)
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import Endpoint, Slot, Wired
from sphinxext.tfops.registry.model import Arg
from sphinxext.tfops.values import DType, counted


def check_inputs(scope: Scope) -> None:
    count_inputs = _count_inputs_at_top_level if scope.is_top_level else _count_inputs_in_function
    for wired in scope.body.nodes:
        if wired.controls:
            _check_controls(scope, wired)
        count = count_inputs(scope, wired)
        if wired.op is None or count is None or not (count or wired.op.inputs):
            continue
        slots = scope.body.program.slots(wired, "inputs")
        lengths = [length_of(scope, wired, slot) for slot in slots]
        if None in lengths:
            continue
        if count != (wanted := sum(filter(None, lengths))):
            names = f" ({listed([slot.arg.name for slot in slots])})" if wanted else ""
            message = f"Op {quoted(wired.op.name)} takes {counted(wanted, 'input')}{names}"
            scope.report(scope.building, "input-count", f"{message}, but gets {count:,}.", wired)
        elif count == len(wired.inputs):
            for slot in slots:
                _check_dtypes(scope, wired, slot)


def _check_controls(scope: Scope, wired: Wired) -> None:
    body = scope.body
    for name in wired.controls:
        if name in body.by_name or name in body.args:
            continue
        if ":" not in name:
            missing_node(scope, wired, name)
            continue
        message = f"The control input {quoted('^' + name)} must name a node, not an output."
        if scope.is_top_level:
            scope.report(scope.building, "control-port", message, wired)
        else:  # In a function, the runtime takes a tensor for its node, and Python doesn't.
            count_tensors(scope, wired, name)
            if scope.rebuilding:
                scope.report(scope.rebuilding, "control-port", message, wired, stops_running=False)
    last = wired.node.inputs[-len(wired.controls) :]
    if late := next((name for name in last if not name.startswith("^")), None):
        message = f"The input {quoted(late)} follows a control input; put control inputs last."
        scope.report(scope.building, "control-order", message, wired)


def _count_inputs_in_function(scope: Scope, wired: Wired) -> int | None:
    """Reports the data inputs that lead nowhere. None when their number can't be told."""
    total: int | None = 0
    count = None
    for reference in wired.node.inputs:
        if not reference.startswith("^"):
            count = count_tensors(scope, wired, reference)
            total = None if count is None or total is None else total + count
    # TensorFlow passes over such an input only while it is looking for more.
    if count == 0:
        message = "The last data input names no tensor; remove it, or make it a control input."
        scope.report(scope.building, "bad-port", message, wired)
        return None
    return total


def _count_inputs_at_top_level(scope: Scope, wired: Wired) -> int:
    """Reports the data inputs that lead nowhere."""
    by_name = scope.body.by_name
    for name, port in wired.inputs:
        if (producer := by_name.get(name)) is None:
            missing_node(scope, wired, name)
        elif producer.op and producer.output_slot(port) is None:
            outputs = counted(producer.output_count, "output")
            message = f"Node {quoted(name)} has {outputs}, so there is no output {port}."
            scope.report(scope.building, "bad-port", message, wired)
    return len(wired.inputs)


def _check_dtypes(scope: Scope, wired: Wired, slot: Slot) -> None:
    arg = slot.arg
    for port in range(slot.start, slot.start + (slot.length or 0)):
        wanted, endpoint = port_dtype(scope, wired, slot, port), wired.inputs[port]
        if wanted and (given := mismatch(scope, endpoint, wanted)):
            attr = arg.type_attr or arg.type_list_attr
            origin = "attribute" if attr in wired.node.attrs else "the default of"
            message = f"Input {quoted(slot.label(port))} must be {wanted}"
            message += f" (by {origin} {quoted(attr)})" if attr and given != wanted.base else ""
            message += f", but {quoted(endpoint.node)} gives {given}"
            message += "; feed it a variable itself." if given == wanted.base else "."
            scope.report(scope.building, "dtype-mismatch", message, wired)


def fixed_dtype(arg: Arg) -> DType | None:
    return DType(f"{arg.dtype}_ref") if arg.dtype and arg.is_ref else arg.dtype


def mismatch(scope: Scope, endpoint: Endpoint, wanted: DType) -> DType | None:
    """The type of a tensor, if it is known and can't stand where `wanted` is asked for."""
    name, port = endpoint
    if (producer := scope.body.by_name.get(name)) is None:
        arg = scope.body.args.get(name)
        given = arg and fixed_dtype(arg)
    elif (slot := producer.output_slot(port)) and slot.length is not None:
        given, arg = port_dtype(scope, producer, slot, port), slot.arg
    else:
        return None
    if not given or not arg or given == wanted:
        return None
    # In a function, only an argument that is declared as a reference may feed a value.
    return None if given.base == wanted and (arg.is_ref or scope.is_top_level) else given
