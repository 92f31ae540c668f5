"""Shape rules that many ops share, kept as data that a script finds by probing TensorFlow."""

from functools import cache

from sphinxext.tfops.graph.ops.helpers.patterns import signature_rule
from sphinxext.tfops.graph.ops.table import ShapeRule
from sphinxext.tfops.registry.bundled import DATA

SIGNATURES = DATA / "shapes.tsv"


@cache
def signatures() -> dict[str, str]:
    """By op."""
    rows = (line.split("\t") for line in SIGNATURES.read_text(encoding="utf-8").splitlines())
    return {op: signature for signature, ops in rows for op in ops.split()}


def family_rule(op: str) -> ShapeRule | None:
    """For an op that has no rule of its own."""
    signature = signatures().get(op)
    return signature_rule(signature) if signature else None
