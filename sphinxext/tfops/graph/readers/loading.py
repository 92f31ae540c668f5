"""Reads a MetaGraph's saver, init op, collections and object graph, for the checks."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from google.protobuf.message import DecodeError

from sphinxext.tfops.graph.loading import (
    INIT_OP_KEY,
    Loading,
    Member,
    ObjectGraph,
    SavedObject,
    Saver,
    Trace,
)
from sphinxext.tfops.graph.readers.contexts import context_members
from sphinxext.tfops.proto.schema import new_message

_INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op")
_UNBOUND_INPUTS = "unbound_inputs"
_VARIABLE_COLLECTIONS = (
    *("variables", "trainable_variables", "local_variables", "model_variables"),
    *("metric_variables", "moving_average_variables", "global_step"),
)


def read_loading(meta_graph: Any, is_sole_meta_graph: bool) -> Loading:
    collections, saver = meta_graph.collection_def, meta_graph.saver_def
    members: list[Member] = []
    damaged = []
    for key in sorted(set(collections) - {_UNBOUND_INPUTS}):
        try:
            members += _members(key, collections[key])
        except DecodeError:
            damaged.append(key)
    unbound = collections.get(_UNBOUND_INPUTS)
    has_objects = is_sole_meta_graph and meta_graph.HasField("object_graph_def")
    gradients = meta_graph.graph_def.library.registered_gradients
    assets = list(_assets(meta_graph))
    return Loading(
        Saver(saver.filename_tensor_name, saver.save_tensor_name, saver.restore_op_name)
        if meta_graph.HasField("saver_def")
        else None,
        _init_ops(meta_graph),
        tuple(asset.tensor_info.name for asset in assets),
        tuple(PureWindowsPath(asset.filename).name for asset in assets),
        tuple(members),
        tuple(damaged),
        unbound is not None and any(values.value for _, values in unbound.ListFields()),
        _object_graph(meta_graph.object_graph_def) if has_objects else None,
        {one.registered_op_type.encode(): one.gradient_func for one in gradients},
    )


def _decoded(message_name: str, content: bytes) -> Any:
    message = new_message(message_name)
    message.ParseFromString(content)
    return message


def _members(key: str, collection: Any) -> Iterator[Member]:
    yield from (Member(key, name) for name in collection.node_list.value)
    yield from context_members(key, collection.bytes_list.value)
    for content in collection.bytes_list.value if key in _VARIABLE_COLLECTIONS else ():
        variable = _decoded("VariableDef", content)
        yield Member(key, variable.variable_name, variable.is_resource, key == "variables")
        yield Member(key, variable.initializer_name)
        if variable.initial_value_name:
            yield Member(key, variable.initial_value_name)
        if variable.snapshot_name or not variable.is_resource:
            yield Member(key, variable.snapshot_name, variable.is_resource)
        else:
            yield Member(key, f"{variable.variable_name.partition(':')[0]}/Read/ReadVariableOp:0")


def _init_ops(meta_graph: Any) -> tuple[str, ...] | None:
    if INIT_OP_KEY in meta_graph.signature_def:
        outputs = meta_graph.signature_def[INIT_OP_KEY].outputs
        return (outputs[INIT_OP_KEY].name,) if INIT_OP_KEY in outputs else ()
    for key in _INIT_COLLECTIONS:
        if key in meta_graph.collection_def:
            return tuple(meta_graph.collection_def[key].node_list.value)
    return None


def _assets(meta_graph: Any) -> Iterator[Any]:
    yield from meta_graph.asset_file_def
    collection = meta_graph.collection_def.get("saved_model_assets")
    for packed in collection.any_list.value if collection and not meta_graph.asset_file_def else ():
        try:
            yield _decoded("AssetFileDef", packed.value)
        except DecodeError:
            yield new_message("AssetFileDef")


def _object_graph(proto: Any) -> ObjectGraph:
    traces = {name: proto.concrete_functions[name] for name in sorted(proto.concrete_functions)}
    specs = [one.function.function_spec for one in proto.nodes if one.HasField("function")]
    specs += [
        one.bare_concrete_function.function_spec
        for one in proto.nodes
        if one.bare_concrete_function.HasField("function_spec")
    ]
    pending = [value for spec in specs for value in (spec.fullargspec, spec.input_signature)]
    for trace in traces.values():
        pending += [trace.canonicalized_input_signature, trace.output_signature]
    kinds, registered = set(), set()
    while pending:
        value = pending.pop()
        kinds.add(kind := value.WhichOneof("kind") or "")
        if kind in ("list_value", "tuple_value"):
            pending += getattr(value, kind).values
        elif kind == "dict_value":
            pending += value.dict_value.fields.values()
        elif kind == "named_tuple_value":
            pending += [pair.value for pair in value.named_tuple_value.values]
        elif kind == "type_spec_value":
            spec = value.type_spec_value
            classes = spec.DESCRIPTOR.enum_types_by_name["TypeSpecClass"].values_by_number
            kinds.add(classes.get(spec.type_spec_class, classes[0]).name)
            if spec.type_spec_class == spec.REGISTERED_TYPE_SPEC:
                registered.add(spec.type_spec_class_name)
            pending.append(spec.type_state)
    return ObjectGraph(
        tuple(map(_saved_object, proto.nodes)),
        {name: _trace(trace) for name, trace in traces.items()},
        frozenset(kinds),
        tuple(sorted(registered)),
        frozenset(one.user_object.identifier for one in proto.nodes if one.slot_variables),
    )


def _trace(proto: Any) -> Trace:
    sides = proto.canonicalized_input_signature, proto.output_signature
    return Trace(tuple(proto.bound_inputs), all(side.WhichOneof("kind") for side in sides))


def _saved_object(proto: Any) -> SavedObject:
    kind = proto.WhichOneof("kind") or ""
    helpers = []
    for saveable in proto.saveable_objects.values():
        helpers += [saveable.save_function, saveable.restore_function]
    for slot in proto.slot_variables:
        helpers += [slot.original_variable_node_id, slot.slot_variable_node_id]
    functions = tuple(proto.function.concrete_functions)
    if kind == "bare_concrete_function":
        functions = (proto.bare_concrete_function.concrete_function_name,)
    return SavedObject(
        kind,
        tuple((child.local_name, child.node_id) for child in proto.children),
        tuple(one.node_id for one in proto.dependencies),
        tuple(sorted(helpers)),
        functions,
        proto.constant.operation,
        proto.asset.asset_file_def_index,
        kind == "variable" and not proto.variable.dtype,
    )
