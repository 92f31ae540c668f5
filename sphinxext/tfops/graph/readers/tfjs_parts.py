"""What ``loadGraphModel`` reads from a model.json beside the graph itself."""

import re
from typing import Any

from sphinxext.tfops.graph.loading import WebParts

_CONVERTER = re.compile(r"TensorFlow\.js Converter v(\d[\w.-]{0,19})", re.ASCII)


def web_parts(document: dict[str, Any]) -> WebParts:
    converter = _CONVERTER.fullmatch(str(document.get("convertedBy")))
    groups = _members(document, "weightsManifest")
    weights = [weight for group in groups for weight in _members(group, "weights")]
    initializer = _members(document.get("modelInitializer"), "node")
    return WebParts(
        converter[1] if converter else "",
        document["modelTopology"].get("versions") is not None,
        {str(weight.get("name")): str(weight.get("dtype")) for weight in weights},
        tuple(dict.fromkeys(str(node.get("op")) for node in initializer)),
    )


def _members(owner: object, key: str) -> list[dict[str, Any]]:
    found = owner.get(key) if isinstance(owner, dict) else None
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
