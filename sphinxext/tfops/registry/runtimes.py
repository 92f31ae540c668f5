"""What each converter made of one-op graphs, as ``scripts/refresh_runtimes.py`` recorded it."""

import json
from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from sphinxext.tfops.registry import bundled

FOLDER = bundled.DATA / "runtimes"
#: Stands for the probe that all of an op's others vary.
USUAL = ""


class Standing(IntEnum):
    """From best to worst."""

    TAKEN = 0
    UNKNOWN = 1
    #: TensorFlow Lite takes it only with Select TF ops.
    SELECT = 2
    REFUSED = 3


class Support(NamedTuple):
    #: With its version: "tf2onnx 1.16.1".
    converter: str
    date: str
    #: For each op, how its usual probe fared, and each probe that fared otherwise.
    ops: Mapping[str, Mapping[str, Standing]]

    def of(self, op: str) -> Mapping[str, Standing]:
        """Empty for an op that wasn't probed."""
        return self.ops.get(op, {})


def setting_case(attr: str, value: object) -> str:
    return f"{attr}={value.decode(errors='replace') if isinstance(value, bytes) else value}"


def fed_case(arg: str) -> str:
    """The probe in which this input is no constant."""
    return f"{arg} fed"


@cache
def support(runtime: str) -> Support:
    recorded = json.loads((FOLDER / f"{runtime}.json").read_bytes())
    ops = {op: _standings(tuple(cases.items())) for op, cases in recorded["ops"].items()}
    return Support(recorded["converter"], recorded["date"], ops)


@cache
def _standings(cases: tuple[tuple[str, str], ...]) -> Mapping[str, Standing]:
    """Most ops fared alike, and can share this."""
    return {case: Standing[word.upper()] for case, word in cases}
