"""The faults in attributes that an op's shape function notices, as a script finds them."""

from enum import StrEnum
from functools import cache

from sphinxext.tfops.registry.bundled import DATA

TABLE = DATA / "shape_attrs.tsv"


class Known(StrEnum):
    """What a shape function must know of a node's inputs before it reads an attribute."""

    NOTHING = "nothing"
    RANKS = "ranks"
    #: The ranks, and the values of the integer inputs after the first.
    VALUES = "values"


@cache
def noticed_faults() -> dict[tuple[str, str, str], Known]:
    """By op, attribute, and the rule of the checks that the value breaks."""
    rows = (line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines())
    return {(op, attr, rule): Known(known) for attr, rule, known, ops in rows for op in ops.split()}
