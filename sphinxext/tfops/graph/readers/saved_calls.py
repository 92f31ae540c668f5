"""Reads where each saved function is found, and the arguments that it was traced with."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from sphinxext.tfops.graph.readers.saved import members_of, specs_in
from sphinxext.tfops.graph.saved import SavedFunction
from sphinxext.tfops.graph.saved_calls import Argument, SavedCall, Step

_SEQUENCES = ("trackable_list_wrapper", "trackable_tuple_wrapper")
_PLAIN_VALUES = ("bool_value", "int64_value", "float64_value", "string_value")


def saved_calls(graph: Any, functions: Mapping[str, SavedFunction]) -> dict[str, SavedCall]:
    """`graph` is the object graph."""

    @cache
    def children(number: int) -> dict[str, int]:
        return {child.local_name: child.node_id for child in graph.nodes[number].children}

    # A function that was saved by itself is the root, and is called as it is.
    is_object = any(root.HasField("user_object") for root in graph.nodes[:1])
    calls = {}
    for path, function in functions.items():
        # A name with a dot in it, or an argument that has no literal.
        with suppress(LookupError):
            steps, number = [], 0
            for name in path.partition("~")[0].split(".") if is_object else ():
                holder = graph.nodes[number].user_object.identifier
                if holder in _SEQUENCES and name.isdecimal() and len(name) < 10:
                    steps.append(Step(int(name), True))
                else:
                    steps.append(Step(name, holder == "trackable_dict_wrapper"))
                number = children(number)[name]
            trace = graph.concrete_functions[function.function]
            calls[path] = _call(tuple(steps), graph.nodes[number].function.function_spec, trace)
    return calls


def _call(steps: tuple[Step, ...], spec: Any, trace: Any) -> SavedCall:
    groups = [group for _, group in members_of(trace.canonicalized_input_signature)]
    positional = tuple(_argument(value) for _, value in members_of(groups[0]))
    keywords = {key: _argument(value) for key, value in members_of(groups[1])}
    declared = dict(members_of(spec.fullargspec)).get("args")
    names = [item.string_value for _, item in members_of(declared)] if declared else []
    names = names[spec.is_method :]
    if len(names) < len(positional):
        return SavedCall(steps, positional, keywords)
    return SavedCall(steps, (), {**dict(zip(names, positional, strict=False)), **keywords})


def _argument(value: Any) -> Argument:
    match kind := value.WhichOneof("kind"):
        case "none_value":
            return None
        case "list_value":
            return [_argument(item) for _, item in members_of(value)]
        case "tuple_value":
            return tuple(_argument(item) for _, item in members_of(value))
        case "dict_value":
            return {key: _argument(item) for key, item in members_of(value)}
        case "tensor_spec_value" | "type_spec_value":
            return next(specs_in("", value))
    if kind not in _PLAIN_VALUES:
        raise LookupError(kind)
    plain: Argument = getattr(value, kind)
    return plain
