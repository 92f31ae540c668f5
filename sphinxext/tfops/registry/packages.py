"""The packages that register ops which TensorFlow itself doesn't."""

import json
from functools import cache
from typing import NamedTuple

from sphinxext.tfops.registry.bundled import DATA


class Package(NamedTuple):
    title: str
    #: What to install, pinned if later versions lack the ops. Empty where no wheel has them.
    distribution: str = ""
    module: str = ""
    #: The Python that registers the ops: the import, and more where libraries load lazily.
    #: Empty where no one statement does.
    statement: str = ""


@cache
def _packages_by_op() -> dict[str, Package]:
    by_op: dict[str, Package] = {}
    for entry in json.loads((DATA / "packages.json").read_bytes()):
        by_op |= dict.fromkeys(entry["ops"], Package(**entry["package"]))
    return by_op


def package_of(op: str) -> Package | None:
    return _packages_by_op().get(op)
