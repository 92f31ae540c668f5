"""Each node's inputs: that they exist, in the number and of the types that its op takes."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from sphinxext.tfops.graph.checks.finding import counted, listed, quoted
from sphinxext.tfops.graph.checks.references import count_tensors, missing_node
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import Body, Endpoint, Slot, Wired, is_back_edge
from sphinxext.tfops.values import AttrRef, DType

_INVALID = DType("invalid")


def check_inputs(scope: Scope) -> None:
    for wired in scope.body.nodes:
        if wired.controls:
            _check_controls(scope, wired)
        count = _count_inputs(scope, wired)
        if wired.op is None or count is None or not (count or wired.op.inputs):
            continue
        slots = wired.slots(wired.op.inputs)
        lengths = [_input_length(scope, wired, slot) for slot in slots]
        if None in lengths:
            continue
        if count != (wanted := sum(filter(None, lengths))):
            names = f" ({listed([slot.arg.name for slot in slots])})" if wanted else ""
            message = f"Op {quoted(wired.op.name)} takes {counted(wanted, 'input')}{names}"
            scope.report(scope.building, "input-count", f"{message}, but gets {count:,}.", wired)
        elif count == len(wired.inputs):
            for slot in slots:
                _check_dtypes(scope, wired, slot)


def _input_length(scope: Scope, wired: Wired, slot: Slot) -> int | None:
    # In a function, a list of types that is of the wrong kind reads as an empty one.
    name = slot.arg.type_list_attr
    if name and slot.length is None and _is_misread(scope, wired, name):
        return 0
    return slot.length


def _is_misread(scope: Scope, wired: Wired, attr: str) -> bool:
    """Whether TensorFlow would build the node from this unusable value rather than refuse it."""
    attrs = wired.node.attrs
    return not scope.is_top_level and attr in attrs and not isinstance(attrs[attr], AttrRef)


def _check_controls(scope: Scope, wired: Wired) -> None:
    body = scope.body
    for name in wired.controls:
        if name not in body.by_name and name not in body.args:
            if ":" in name:
                message = f"The control input {quoted('^' + name)} must name a node, not an output."
                scope.report(scope.building, "control-port", message, wired)
            else:
                missing_node(scope, wired, name)
    last = wired.node.inputs[-len(wired.controls) :]
    if late := next((name for name in last if not name.startswith("^")), None):
        message = f"The input {quoted(late)} follows a control input; put control inputs last."
        scope.report(scope.building, "control-order", message, wired)


def _count_inputs(scope: Scope, wired: Wired) -> int | None:
    """Reports the data inputs that lead nowhere. None when their number can't be told."""
    if not scope.is_top_level:
        total: int | None = 0
        for reference in wired.node.inputs:
            if not reference.startswith("^"):
                count = count_tensors(scope, wired, reference)
                total = None if count is None or total is None else total + count
        return total
    by_name = scope.body.by_name
    for name, port in wired.inputs:
        if (producer := by_name.get(name)) is None:
            missing_node(scope, wired, name)
        elif producer.op and producer.output_slot(port) is None:
            outputs = counted(sum(slot.length or 0 for slot in producer.output_slots), "output")
            message = f"Node {quoted(name)} has {outputs}, so there is no output {port}."
            scope.report(scope.building, "bad-port", message, wired)
    return len(wired.inputs)


def _check_dtypes(scope: Scope, wired: Wired, slot: Slot) -> None:
    arg = slot.arg
    for port in range(slot.start, slot.start + (slot.length or 0)):
        wanted, endpoint = _dtype_in(scope, wired, slot, port), wired.inputs[port]
        if wanted and (given := mismatch(scope, endpoint, wanted)):
            label = f"{arg.name}[{port - slot.start}]" if arg.is_list else arg.name
            attr = arg.type_attr or arg.type_list_attr
            origin = "attribute" if attr in wired.node.attrs else "the default of"
            message = f"Input {quoted(label)} must be {wanted}"
            message += f" (by {origin} {quoted(attr)})" if attr and given != wanted.base else ""
            message += f", but {quoted(endpoint.node)} gives {given}"
            message += "; feed it a variable itself." if given == wanted.base else "."
            scope.report(scope.building, "dtype-mismatch", message, wired)


def _dtype_in(scope: Scope, wired: Wired, slot: Slot, port: int) -> DType | None:
    dtype = wired.dtype_in(slot, port)
    if dtype is None and _is_misread(scope, wired, slot.arg.type_attr):
        return _INVALID
    return dtype


def mismatch(scope: Scope, endpoint: Endpoint, wanted: DType) -> DType | None:
    """The type of a tensor, if it is known and can't stand where `wanted` is asked for."""
    name, port = endpoint
    if (producer := scope.body.by_name.get(name)) is None:
        arg = scope.body.args.get(name)
        given = arg and arg.dtype and (DType(f"{arg.dtype}_ref") if arg.is_ref else arg.dtype)
    elif (slot := producer.output_slot(port)) and slot.length is not None:
        given, arg = _dtype_in(scope, producer, slot, port), slot.arg
    else:
        return None
    if not given or not arg or given == wanted:
        return None
    # In a function, only an argument that is declared as a reference may feed a value.
    return None if given.base == wanted and (arg.is_ref or scope.is_top_level) else given


def check_cycles(scope: Scope) -> None:
    body = scope.body
    if _is_in_order(body):
        return
    try:
        TopologicalSorter({wired: _awaited(body, wired) for wired in body.nodes}).prepare()
    except CycleError as error:
        first, *others, _ = error.args[1]
        through = f"through {listed([wired.node.name for wired in others])}" if others else "alone"
        message = f"The node feeds itself, {through}"
        message += "; only an edge from 'NextIteration' to 'Merge' may close a loop."
        scope.report(scope.building, "cycle", message, first)


def _is_in_order(body: Body) -> bool:
    """Whether each node follows its inputs, as in most files: a quick proof of no cycle."""
    seen = set(body.args)
    for wired in body.nodes:
        for name, _ in wired.inputs:
            if name not in seen:
                return False
        if not seen.issuperset(wired.controls):
            return False
        seen.add(wired.node.name)
    return True


def _awaited(body: Body, wired: Wired) -> Iterator[Wired]:
    """The nodes that must be there before this one can be."""
    producers = list(body.producers(wired))
    # A loop is entered through another data input of its Merge, so there must be one.
    data = producers[: len(wired.inputs)]
    forward = [producer for producer in data if not is_back_edge(producer.node, wired.node)]
    yield from forward or data
    yield from producers[len(data) :]
