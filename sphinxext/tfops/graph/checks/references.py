"""Checks the references in a function's inputs.

`Body` resolves a malformed reference as best it can, so that a page can still be drawn. TensorFlow
refuses one, so they are read strictly here.
"""

from sphinxext.tfops.graph.checks.finding import quoted
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import Slot, Wired
from sphinxext.tfops.values import AttrRef, DType, counted

INVALID = DType("invalid")


def length_of(scope: Scope, wired: Wired, slot: Slot) -> int | None:
    attr = slot.arg.type_list_attr
    return 0 if attr and lists_no_types(scope, wired, attr) else slot.length


def lists_no_types(scope: Scope, wired: Wired, attr: str) -> bool:
    types = wired.node.attrs.get(attr)
    has_types = isinstance(types, tuple) and types and isinstance(types[0], DType)
    return not has_types and _is_unvalidated(scope, wired, attr)


def port_dtype(scope: Scope, wired: Wired, slot: Slot, port: int) -> DType | None:
    dtype = wired.dtype_in(slot, port)
    return INVALID if not dtype and _is_unvalidated(scope, wired, slot.arg.type_attr) else dtype


def _is_unvalidated(scope: Scope, wired: Wired, attr: str) -> bool:
    """Whether TensorFlow builds the node from this value whatever its kind.

    Read as a type, a value of another kind is invalid; read as a list of types, it is empty.
    """
    value = wired.node.attrs.get(attr)
    if isinstance(value, AttrRef):
        return scope.is_top_level or bool(scope.rebuilding)
    return not scope.is_top_level and value is not None


def missing_node(scope: Scope, consumer: Wired | None, name: str) -> None:
    place = "node in the graph" if scope.is_top_level else "node or argument in the function"
    subject = "An input" if consumer else "A result"
    message = f"{subject} comes from {quoted(name)}, but no {place} has that name."
    scope.report(scope.building, "missing-input", message, consumer)


def count_tensors(scope: Scope, consumer: Wired | None, reference: str) -> int | None:
    """How many tensors a reference names. None if that is unknown, or if it is reported as bad."""
    name, _, rest = reference.partition(":")
    if arg := scope.body.args.get(name):
        if arg.is_list:
            return None
        if reference == name or rest == "0":
            _check_spelling(scope, consumer, reference, name)
            return 1
        complaint = f"an argument goes by its name alone, {quoted(name)}"
    elif (producer := scope.body.by_name.get(name)) is None:
        missing_node(scope, consumer, name)
        return None
    elif producer.op is None:
        return None
    else:
        output, has_index, index = rest.partition(":")
        if slot := producer.output_named(output):
            length = length_of(scope, producer, slot)
            if not has_index:
                _check_spelling(scope, consumer, reference, f"{name}:{output}:0")
            if length is None or not has_index:
                return length
            if _is_index(index, length):
                return 1
            complaint = f"that output holds {counted(length, 'tensor')}, counted from 0"
        elif producer.output_slots:
            example = f"{name}:{producer.output_slots[0].arg.name}:0"
            complaint = f"in a function, name the output too, as in {quoted(example)}"
        elif reference == name:
            _check_spelling(scope, consumer, reference, f"^{name}")
            return 0
        else:
            complaint = "that node has no outputs"
    message = f"The reference {quoted(reference)} names no tensor; {complaint}."
    scope.report(scope.building, "bad-port", message, consumer)
    return None


def _check_spelling(scope: Scope, consumer: Wired | None, reference: str, usual: str) -> None:
    """The runtime takes several spellings of a reference, and Python only the usual one."""
    if scope.rebuilding and reference != usual:
        message = f"The reference {quoted(reference)} must be written like {quoted(usual)}."
        scope.report(scope.rebuilding, "bad-port", message, consumer, stops_running=False)


def _is_index(text: str, length: int) -> bool:
    if text == "0":
        return length > 0
    is_number = text.isascii() and text.isdecimal() and len(text) < 20 and text[0] != "0"
    return is_number and int(text) < length
