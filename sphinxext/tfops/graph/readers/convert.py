"""Turns parsed messages into the graph model."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.loading import WebParts
from sphinxext.tfops.graph.model import Format, Function, Graph, Node, Port, Signature
from sphinxext.tfops.graph.readers.loading import read_loading
from sphinxext.tfops.graph.readers.saved import composite_spec, saved_parts
from sphinxext.tfops.graph.readers.saved_calls import saved_calls
from sphinxext.tfops.proto.attrs import attrs_from_proto, value_from_proto
from sphinxext.tfops.proto.schema import dtype_of, new_message
from sphinxext.tfops.proto.slim import MAX_FIELDS
from sphinxext.tfops.proto.tensors import shape_from_proto
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.opdef import op_from_proto
from sphinxext.tfops.values import Shape, Value

MAX_NODES = MAX_FIELDS


class Parsed(NamedTuple):
    format: Format
    graph_def: Any
    meta_graph: Any = None
    tag_sets: tuple[tuple[str, ...], ...] = ()
    # These pass into the Graph as they are.
    chosen: str = ""
    stored_bytes: Mapping[str, int] = {}
    is_in_saved_models_place: bool = False
    also_read: tuple[Path, ...] = ()
    web: WebParts = WebParts()


def node_lists(graph_def: Any) -> list[tuple[str, Any]]:
    """The top-level NodeDefs, with no name, then those of each function with its name."""
    functions = graph_def.library.function
    return [("", graph_def.node), *((one.signature.name, one.node_def) for one in functions)]


def graph_from_parsed(parsed: Parsed) -> Graph:
    graph_def = parsed.graph_def
    functions = graph_def.library.function
    count = sum(len(nodes) for _, nodes in node_lists(graph_def))
    if count > MAX_NODES:
        raise InputError(f"the graph has {count:,} nodes; the limit is {MAX_NODES:,}")
    meta_graph = parsed.meta_graph or new_message("MetaGraphDef")
    info = meta_graph.meta_info_def
    signatures = meta_graph.signature_def
    saved = saved_parts(meta_graph)
    return Graph(
        parsed.format,
        tuple(map(_node, graph_def.node)),
        tuple(map(_function, functions)),
        graph_def.versions.producer,
        graph_def.versions.min_consumer,
        tuple(graph_def.versions.bad_consumers),
        info.tensorflow_version,
        tuple(info.tags),
        parsed.tag_sets,
        {name: _signature(name, signatures[name]) for name in sorted(signatures)},
        tuple((one.function_name, one.gradient_func) for one in graph_def.library.gradient),
        {
            proto.name: op_from_proto(proto)
            for proto in info.stripped_op_list.op
            if proto.name not in bundled.names()
        },
        saved,
        parsed.chosen,
        parsed.stored_bytes,
        parsed.is_in_saved_models_place,
        read_loading(meta_graph, parsed.format is Format.SAVED_MODEL and len(parsed.tag_sets) < 2),
        saved_calls(meta_graph.object_graph_def, saved.functions),
        parsed.web,
    )


def _node(proto: Any) -> Node:
    attrs = attrs_from_proto(proto.attr)
    return Node(proto.name, sys.intern(proto.op), tuple(proto.input), attrs, proto.device)


def _function(proto: Any) -> Function:
    attrs = attrs_from_proto(proto.attr)
    return Function(
        op_from_proto(proto.signature),
        tuple(map(_node, proto.node_def)),
        dict(sorted(proto.ret.items())),
        dict(sorted(proto.control_ret.items())),
        attrs,
        _arg_shapes(proto, attrs.get("_input_shapes")),
    )


def _arg_shapes(function: Any, input_shapes: Value) -> dict[str, Shape]:
    shapes = {}
    for index, arg in enumerate(function.signature.input_arg):
        found = input_shapes[index : index + 1] if isinstance(input_shapes, tuple) else None
        if index in function.arg_attr and "_output_shapes" in function.arg_attr[index].attr:
            own = value_from_proto(function.arg_attr[index].attr["_output_shapes"])
            found = own if isinstance(own, tuple) else found
        if found and isinstance(found[0], Shape):
            shapes[arg.name] = found[0]
    return shapes


def _signature(name: str, proto: Any) -> Signature:
    return Signature(name, _ports(proto.inputs), _ports(proto.outputs), proto.method_name)


def _ports(infos: Mapping[str, Any]) -> tuple[Port, ...]:
    return tuple(_port(key, infos[key]) for key in sorted(infos))


def _port(key: str, info: Any) -> Port:
    dtype = dtype_of(info.dtype) if info.dtype else None
    shape = shape_from_proto(info.tensor_shape) if info.HasField("tensor_shape") else None
    kind = "sparse" if info.HasField("coo_sparse") else ""
    if info.HasField("composite_tensor"):
        spec = composite_spec(key, info.composite_tensor.type_spec)
        kind = spec.kind
        if shape is None and spec.dtype:
            shape = spec.shape
    return Port(key, _tensor_names(info), dtype, shape, kind)


def _tensor_names(info: Any) -> tuple[str, ...]:
    match info.WhichOneof("encoding"):
        case "coo_sparse":
            parts = info.coo_sparse
            return (
                parts.indices_tensor_name,
                parts.values_tensor_name,
                parts.dense_shape_tensor_name,
            )
        case "composite_tensor":
            components = info.composite_tensor.components
            return tuple(name for part in components for name in _tensor_names(part))
    return (info.name,) if info.name else ()
