"""Seeded changes to what a MetaGraph holds beside its GraphDef. Some are harmless on purpose."""

from collections.abc import Callable
from random import Random
from typing import Any

from sphinxext.tfops.proto.schema import new_message


def _bad_name(random: Random, name: str) -> str:
    node = name.partition(":")[0]
    return random.choice(["", "absent", "absent:0", node, f"{node}:0", f"{node}:7", f"{node}:x"])


def _value(random: Random, mapping: Any) -> Any:
    return mapping[random.choice(sorted(mapping))]


def change_saver(random: Random, meta: Any) -> None:
    field = random.choice(["filename_tensor_name", "save_tensor_name", "restore_op_name", ""])
    if field:
        setattr(meta.saver_def, field, _bad_name(random, getattr(meta.saver_def, field)))
    else:
        meta.ClearField("saver_def")


def change_port(random: Random, meta: Any) -> None:
    signature = _value(random, meta.signature_def)
    ports = random.choice([signature.inputs, signature.outputs])
    key = random.choice(sorted(ports))
    if random.random() < 0.3:
        del ports[key]
    else:
        ports[key].name = _bad_name(random, ports[key].name)


def change_collection(random: Random, meta: Any) -> None:
    key = random.choice(sorted(meta.collection_def))
    collection = meta.collection_def[key]
    if names := collection.node_list.value:
        names[:] = random.choice([[], [*names, names[0]], [_bad_name(random, names[0])]])
    elif key.endswith("variables"):
        variable = new_message("VariableDef")
        variable.ParseFromString(collection.bytes_list.value[0])
        field = random.choice(["variable", "initializer", "snapshot", "initial_value"]) + "_name"
        setattr(variable, field, _bad_name(random, getattr(variable, field)))
        collection.bytes_list.value[0] = variable.SerializeToString()


def change_asset(random: Random, meta: Any) -> None:
    info = random.choice(meta.asset_file_def).tensor_info
    info.name = _bad_name(random, info.name)


def change_object(random: Random, meta: Any) -> None:
    objects = meta.object_graph_def.nodes
    kind = random.choice(sorted({one.WhichOneof("kind") for one in objects}))
    saved = random.choice([one for one in objects if one.WhichOneof("kind") == kind])
    match random.choice([kind, kind, "child", "dependency", "kind"]):
        case "child":
            random.choice(saved.children).node_id = len(objects) + random.randrange(2)
        case "dependency":
            saved.dependencies.add(node_id=random.randrange(len(objects) + 1), local_name="added")
        case "kind":
            saved.ClearField(kind)
        case "function":
            saved.function.concrete_functions.append("absent")
        case "bare_concrete_function":
            saved.bare_concrete_function.concrete_function_name = "absent"
        case "constant":
            saved.constant.operation = "absent"
        case "asset":
            saved.asset.asset_file_def_index += 1
        case "variable":
            saved.variable.dtype = 0


def change_trace(random: Random, meta: Any) -> None:
    traces = meta.object_graph_def.concrete_functions
    name = random.choice(sorted(traces))
    match random.randrange(4):
        case 0:
            del traces[name]
        case 1:
            traces["absent"].CopyFrom(traces[name])
        case 2:
            traces[name].bound_inputs.append(len(meta.object_graph_def.nodes))
        case 3:
            traces[name].ClearField(
                random.choice(["canonicalized_input_signature", "output_signature"])
            )


META_DAMAGE: tuple[Callable[[Random, Any], None], ...] = (
    *(change_saver, change_port, change_collection, change_asset, change_object, change_trace),
)
