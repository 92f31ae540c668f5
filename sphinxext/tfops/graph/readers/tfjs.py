"""TensorFlow.js graph models, and GraphDefs in protobuf's JSON form."""

import base64
import json
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers import mistakes
from sphinxext.tfops.graph.readers.convert import Parsed, node_lists
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.proto.slim import MAX_TEXT_BYTES
from sphinxext.tfops.proto.text import MAX_NESTING

_BYTES_FIELDS = ("s", "tensorContent", "stringVal")


def parse_json(path: Path) -> Parsed:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"this JSON file is over {MAX_TEXT_BYTES >> 20} MiB, the limit")
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        return _parse_document(json.loads(text, object_hook=_modernize))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON, or truncated: {error.msg}", error.lineno) from None
    except RecursionError:
        raise InputError(f"JSON nests more than {MAX_NESTING} deep") from None
    # Protobuf raises SystemError for a name that holds half of a surrogate pair.
    except (json_format.ParseError, ValueError, TypeError, OverflowError, SystemError) as error:
        raise InputError(f"not a valid graph model: {str(error)[:200]}") from None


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


def _parse_document(document: dict[str, Any]) -> Parsed:
    topology = document.get("modelTopology", document)
    if not isinstance(topology, dict) or "node" not in topology:
        raise InputError(mistakes.explain_json(document))
    meta_graph = new_message("MetaGraphDef")
    graph_def = json_format.ParseDict(topology, meta_graph.graph_def, ignore_unknown_fields=True)
    if topology is document:
        return Parsed(Format.GRAPH_DEF, graph_def)

    metadata = document.get("userDefinedMetadata")
    older_signature = metadata.get("signature") if isinstance(metadata, dict) else None
    if isinstance(signature := document.get("signature") or older_signature, dict):
        json_format.ParseDict(signature, meta_graph.signature_def["serving_default"], True)
    if isinstance(version := document.get("generatedBy"), str) and version[:1].isdigit():
        meta_graph.meta_info_def.tensorflow_version = version
    for _, nodes in node_lists(graph_def):
        for node in nodes:
            if node.op == "Const" and "value" in node.attr:
                _mark_if_in_weight_files(node.attr["value"].tensor)
    return Parsed(Format.TFJS, graph_def, meta_graph)


def _mark_if_in_weight_files(tensor: Any) -> None:
    # Unmarked, a tensor with no values would read as zeros.
    if all(field.name in ("dtype", "tensor_shape") for field, _ in tensor.ListFields()):
        tensor.omitted_bytes.append(0)
