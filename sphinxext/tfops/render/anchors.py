"""The anchors and addresses of ops, graphs and nodes."""

import hashlib
import re
from functools import lru_cache

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Op

OP_PREFIX = "op-"
_UNSAFE = re.compile(r"[^A-Za-z0-9_/-]")
_MAX_SLUG_LENGTH = 240


def op_anchor(name: str) -> str:
    """The anchor of an op ("Conv2D") or of one of its members ("Conv2D.strides")."""
    return OP_PREFIX + name


def member_names(op: Op | None) -> list[str]:
    """Where an attribute, an input and an output share a name, the first has the anchor."""
    if op is None:
        return []
    return [*dict.fromkeys([*op.attrs, *(arg.name for arg in (*op.inputs, *op.outputs))])]


def python_docs(name: str) -> str:
    """The page on tensorflow.org for a Python name such as ``tf.raw_ops.Conv2D``."""
    return "https://www.tensorflow.org/api_docs/python/" + name.replace(".", "/")


def raw_ops_page(name: str) -> str:
    """The op's page on tensorflow.org, if it has one."""
    facts = bundled.facts(name)
    return python_docs(facts.python[0]) if facts and facts.python else ""


@lru_cache(maxsize=64)
def slug(name: str) -> str:
    """`name` as part of an anchor in HTML, EPUB and LaTeX. Different names stay different."""
    if len(name) > _MAX_SLUG_LENGTH:
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
        return f"{slug(name[: _MAX_SLUG_LENGTH // 2])}..{digest}"
    return _UNSAFE.sub(lambda match: f".{ord(match[0]):x}.", name)


def graph_anchor(graph_id: str) -> str:
    return f"graph-{slug(graph_id)}"


def part_anchor(kind: str, graph_id: str, name: str) -> str:
    return f"{kind}-{slug(graph_id)}/{slug(name)}"


def entry_anchor(graph_id: str, key: str) -> str:
    """A key that starts with "@" is of a library function, or of a node in one."""
    kind = "function" if key.startswith("@") else "node"
    return part_anchor(kind, graph_id, key.removeprefix("@"))
