"""How a function's body names tensors. The wiring forgives spellings that TensorFlow doesn't."""

from sphinxext.tfops.graph.checks.finding import counted, listed, quoted
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import Wired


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
            return 1
        complaint = f"an argument goes by its name alone, {quoted(name)}"
    elif (producer := scope.body.by_name.get(name)) is None:
        missing_node(scope, consumer, name)
        return None
    elif producer.op is None:
        return None
    else:
        output, has_index, index = rest.partition(":")
        for slot in producer.output_slots:
            if slot.arg.name == output:
                if slot.length is None or not has_index:
                    return slot.length
                if _is_index(index, slot.length):
                    return 1
                complaint = f"that output holds {counted(slot.length, 'tensor')}, counted from 0"
                break
        else:
            if reference == name and not producer.output_slots:
                return 0
            outputs = listed([slot.arg.name for slot in producer.output_slots])
            complaint = f"in a function write 'node:output:0', and that node has outputs {outputs}"
    message = f"The reference {quoted(reference)} names no tensor; {complaint}."
    scope.report(scope.building, "bad-port", message, consumer)
    return None


def _is_index(text: str, length: int) -> bool:
    if text == "0":
        return length > 0
    is_number = text.isascii() and text.isdecimal() and len(text) < 20 and text[0] != "0"
    return is_number and int(text) < length
