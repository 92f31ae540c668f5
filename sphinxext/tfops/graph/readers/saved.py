"""Reads what a MetaGraph says of a model's named functions, variables and asset files."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

from google.protobuf.message import DecodeError

from sphinxext.tfops.graph.saved import SavedFunction, SavedParts, SavedVariable, Spec
from sphinxext.tfops.proto.schema import dtype_of, new_message
from sphinxext.tfops.proto.tensors import shape_from_proto
from sphinxext.tfops.values import Shape

_MAX_PATH_LENGTH = 300
# Copies of functions that have a better name elsewhere.
_ALIASES = ("signatures", "keras_api")


def saved_parts(meta_graph: Any) -> SavedParts:
    graph = meta_graph.object_graph_def
    objects = dict(enumerate(graph.nodes))
    # TensorFlow 1 lists assets in a collection.
    assets = [
        *meta_graph.asset_file_def,
        *_collection(meta_graph, "saved_model_assets", "AssetFileDef"),
    ]
    local_variables = _collection(meta_graph, "local_variables", "VariableDef")
    asset_nodes = [asset.tensor_info.name.partition(":")[0] for asset in assets]
    variables, nodes, creators = {}, {}, {}
    for number, one in objects.items():
        match one.WhichOneof("kind"):
            case "variable":
                saved = one.variable
                dtype, shape = dtype_of(saved.dtype), shape_from_proto(saved.shape)
                variables[number] = SavedVariable(saved.name, dtype, shape, saved.trainable)
            case "constant":
                nodes[number] = one.constant.operation
            case "asset" if 0 <= one.asset.asset_file_def_index < len(assets):
                nodes[number] = asset_nodes[one.asset.asset_file_def_index]
            case "resource" if creator := _child(objects, one, "_create_resource"):
                creators[number] = next(iter(_traces(creator)), "")
    listed = _child(objects, objects[0], "variables") if objects else None
    # Some writers leave a whole path here. Windows' rules split at either kind of slash.
    names = (PureWindowsPath(asset.filename).name for asset in assets)
    return SavedParts(
        tuple(dict.fromkeys(filter(None, names))),
        frozenset(asset_nodes),
        _functions(objects, graph.concrete_functions),
        {name: tuple(one.bound_inputs) for name, one in graph.concrete_functions.items()},
        variables,
        nodes,
        creators,
        frozenset(child.node_id for child in listed.children) if listed else None,
        frozenset(one.variable_name.partition(":")[0] for one in local_variables),
    )


def _collection(meta_graph: Any, name: str, message_name: str) -> Iterator[Any]:
    if name in meta_graph.collection_def:
        held = meta_graph.collection_def[name]
        for serialized in (*held.bytes_list.value, *(one.value for one in held.any_list.value)):
            with suppress(DecodeError, UnicodeDecodeError):
                yield new_message(message_name).FromString(serialized)


def _child(objects: dict[int, Any], parent: Any, name: str) -> Any:
    named = (child.node_id for child in parent.children if child.local_name == name)
    return objects.get(next(named, -1))


def _traces(one: Any) -> list[str]:
    bare = one.bare_concrete_function.concrete_function_name
    return [bare] if bare else [*one.function.concrete_functions]


def _functions(objects: dict[int, Any], concrete: Any) -> dict[str, SavedFunction]:
    found: dict[str, SavedFunction] = {}
    read: set[str] = set()
    for path, one in sorted(_paths(objects), key=lambda item: _rank(item[0])):
        spec = (
            one.function if one.HasField("function") else one.bare_concrete_function
        ).function_spec
        names = [name for name in dict.fromkeys(_traces(one)) if name in concrete]
        traces = [_function(name, concrete[name], spec) for name in names if name not in read]
        read.update(names)
        traces.sort(key=lambda trace: "training=True" in trace.fixed)
        for count, trace in enumerate(traces, 1):
            found[path if count == 1 else f"{path}~{count}"] = trace
    return found


def _rank(path: str) -> tuple[bool, int, bool]:
    parts = path.split(".")
    is_private = any(part.startswith("_") and part != "__call__" for part in parts)
    return is_private, len(parts), parts[-1] != "__call__"


def _paths(objects: dict[int, Any]) -> Iterator[tuple[str, Any]]:
    """Each function with its shortest path."""
    queue, seen = [("", objects[0])] if objects else [], {0}
    for path, one in queue:
        if _traces(one):
            yield path or "__call__", one
        elif not one.HasField("resource") and len(path) < _MAX_PATH_LENGTH:
            for child in one.children:
                number, name = child.node_id, child.local_name
                if number in objects and number not in seen and name not in _ALIASES:
                    seen.add(number)
                    queue.append((f"{path}.{name}" if path else name, objects[number]))


def _function(name: str, concrete: Any, spec: Any) -> SavedFunction:
    declared = dict(members_of(spec.fullargspec)).get("args")
    names = [item.string_value for _, item in members_of(declared)] if declared else []
    by_position = {str(index): one for index, one in enumerate(names[spec.is_method :])}
    # The signature is a pair: positional arguments, and those given by keyword.
    arguments = [
        (by_position.get(key, f"args_{key}" if key.isdecimal() else key), value)
        for _, group in members_of(concrete.canonicalized_input_signature)
        for key, value in members_of(group)
    ]
    inputs = [one for key, value in arguments for one in specs_in(key, value)]
    fixed = [
        f"{key}={getattr(value, kind)}"
        for key, value in arguments
        if (kind := value.WhichOneof("kind")) in ("bool_value", "int64_value", "float64_value")
    ]
    results = concrete.output_signature
    is_named = results.WhichOneof("kind") in ("dict_value", "named_tuple_value")
    parts = members_of(results) or [("0", results)]
    outputs = [
        one for key, value in parts for one in specs_in(key if is_named else f"output_{key}", value)
    ]
    return SavedFunction(name, tuple(inputs), tuple(outputs), tuple(fixed))


def members_of(value: Any) -> list[tuple[str, Any]]:
    """The members of a list, tuple or dict, in the order in which TensorFlow flattens them."""
    match kind := value.WhichOneof("kind"):
        case "list_value" | "tuple_value":
            return [(str(index), one) for index, one in enumerate(getattr(value, kind).values)]
        case "dict_value":
            return [(key, value.dict_value.fields[key]) for key in sorted(value.dict_value.fields)]
        case "named_tuple_value":
            return [(pair.key, pair.value) for pair in value.named_tuple_value.values]
    return []


def specs_in(key: str, value: Any) -> Iterator[Spec]:
    kind = value.WhichOneof("kind")
    if kind in ("tensor_spec_value", "bounded_tensor_spec_value"):
        spec = getattr(value, kind)
        yield Spec(key, dtype_of(spec.dtype), shape_from_proto(spec.shape))
    elif kind == "type_spec_value":
        yield composite_spec(key, value.type_spec_value)
    for name, member in members_of(value):
        yield from specs_in(f"{key[:_MAX_PATH_LENGTH]}.{name}", member)


def composite_spec(key: str, spec: Any) -> Spec:
    kinds = {spec.SPARSE_TENSOR_SPEC: "sparse", spec.RAGGED_TENSOR_SPEC: "ragged"}
    kind = kinds.get(spec.type_spec_class, "composite")
    state = [value for _, value in members_of(spec.type_state)]
    if kind == "composite" or len(state) < 2:
        return Spec(key, None, Shape(None), kind, max(spec.num_flat_components, 1))
    # Both begin with shape and dtype. A ragged tensor goes on with its number of ragged axes.
    tensors = 3 if kind == "sparse" else 1 + sum(max(one.int64_value, 0) for one in state[2:3])
    dtype, shape = state[1].tensor_dtype_value, state[0].tensor_shape_value
    return Spec(key, dtype_of(dtype), shape_from_proto(shape), kind, tensors)
