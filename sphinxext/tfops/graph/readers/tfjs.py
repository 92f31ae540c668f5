"""TensorFlow.js graph models, and GraphDefs in protobuf's JSON form."""

import base64
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.readers import mistakes
from sphinxext.tfops.graph.readers.convert import Parsed, node_lists
from sphinxext.tfops.graph.readers.json_keys import VALUE_ERRORS, check_keys, parse_message
from sphinxext.tfops.graph.readers.tfjs_parts import web_parts
from sphinxext.tfops.graph.readers.tfjs_weights import Weights
from sphinxext.tfops.proto.schema import dtype_of, new_message
from sphinxext.tfops.proto.slim import MAX_TEXT_BYTES
from sphinxext.tfops.proto.tensors import MAX_RANK
from sphinxext.tfops.proto.text import MAX_NESTING
from sphinxext.tfops.proto.utf8 import file_text, require_utf8

_WRONG_NUMBER = "a weight's shape or a list of bytes holds a wrong value, or a number is too long"
_BYTES_FIELDS = ("s", "tensorContent", "stringVal")
_VALUE_FIELDS: dict[str, tuple[str, type]] = {
    "int32": ("int_val", int),
    "int64": ("int64_val", int),
    "bool": ("bool_val", bool),
    "float32": ("float_val", float),
}
_MODEL_KEYS = ("modelTopology", "weightsManifest", "signature", "userDefinedMetadata")


def parse_json(path: Path) -> Parsed:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"this JSON file is over {MAX_TEXT_BYTES >> 20} MiB, the limit")
    try:
        text = require_utf8(file_text(path))
        return _parse_document(json.loads(text, object_hook=_modernize), path.parent)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON, or truncated: {error.msg}", error.lineno) from None
    except RecursionError:
        raise InputError(f"JSON nests more than {MAX_NESTING} deep") from None
    except VALUE_ERRORS:
        raise InputError(f"not a valid graph model: {_WRONG_NUMBER}") from None


def _modernize(fields: dict[str, Any]) -> dict[str, Any]:
    """Old converters wrote bytes as lists of numbers, where protobuf expects base64."""
    for name in _BYTES_FIELDS:
        if isinstance(fields.get(name), list):
            value = _as_base64(fields[name])
            fields[name] = value if isinstance(value, str) else list(map(_as_base64, value))
    # An empty list is empty bytes, except where it is one of several empty lists.
    if fields == {"s": []}:
        return {"s": ""}
    if fields.get("tensorContent") == []:
        del fields["tensorContent"]
    return fields


def _as_base64(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], int):
        return base64.b64encode(bytes(value)).decode()
    return value


def _parse_document(document: dict[str, Any], folder: Path) -> Parsed:
    topology = document.get("modelTopology", document)
    meta_graph = new_message("MetaGraphDef")
    check_keys(document, _MODEL_KEYS, "the file")
    if not isinstance(topology, dict) or "node" not in topology:
        raise InputError(mistakes.explain_json(document))
    graph_def = meta_graph.graph_def
    parse_message(topology, graph_def, "the graph")
    if topology is document:
        return Parsed(Format.GRAPH_DEF, graph_def)

    metadata = document.get("userDefinedMetadata")
    older_signature = metadata.get("signature") if isinstance(metadata, dict) else None
    if isinstance(signature := document.get("signature") or older_signature, dict):
        _parse_signature(signature, meta_graph.signature_def["serving_default"])
    if isinstance(version := document.get("generatedBy"), str) and version[:1].isdigit():
        meta_graph.meta_info_def.tensorflow_version = version
    weights = Weights(document.get("weightsManifest"), folder)
    _fill_constants(graph_def, weights)
    stored, web = weights.stored_bytes(), web_parts(document)
    return Parsed(
        Format.TFJS, graph_def, meta_graph, stored_bytes=stored, also_read=weights.files, web=web
    )


def with_weights_of(manifest: Path, parsed: Parsed) -> Parsed:
    """The first converters wrote a binary GraphDef with empty constants, and a manifest."""
    listed = None
    # Without a manifest that can be read, the constants are unknown.
    with suppress(OSError, ValueError, RecursionError):
        if manifest.stat().st_size <= MAX_TEXT_BYTES:
            listed = json.loads(manifest.read_bytes())
    weights = Weights(listed, manifest.parent)
    _fill_constants(parsed.graph_def, weights)
    return parsed._replace(also_read=(manifest, *weights.files))


def _fill_constants(graph_def: Any, weights: Weights) -> None:
    values = weights.small_values()
    for _, nodes in node_lists(graph_def):
        for node in nodes:
            if node.op == traits.CONST and "value" in node.attr:
                _fill_from_weight_files(node.attr["value"].tensor, values.get(node.name))


def _parse_signature(fields: dict[str, Any], signature: Any) -> None:
    parse_message(fields, signature, "the signature")
    for key, port in (fields.get("inputs") or {}).items():
        # TensorFlow.js fills such an input itself, with a table that the model's initializer made.
        if isinstance(port, dict) and port.get("resourceId") is not None:
            del signature.inputs[key]


def _fill_from_weight_files(tensor: Any, values: Sequence[float] | None) -> None:
    if any(field.name not in ("dtype", "tensor_shape") for field, _ in tensor.ListFields()):
        return
    field, kind = _VALUE_FIELDS.get(dtype_of(tensor.dtype), ("", float))
    size = math.prod(dim.size for dim in tensor.tensor_shape.dim[:MAX_RANK])
    if field and values and len(values) == size and all(type(it) is kind for it in values):
        getattr(tensor, field).extend(values)
    else:  # Unmarked, a tensor with no values would read as zeros.
        tensor.omitted_bytes.append(0)
