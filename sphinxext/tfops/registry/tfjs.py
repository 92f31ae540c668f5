"""The ops that TensorFlow.js can run, as ``scripts/refresh_tfjs.py`` recorded them."""

import json
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from sphinxext.tfops.registry import bundled

FILE = bundled.DATA / "tfjs.json"
OLDEST = (2, 0)


class ExecutorOp(NamedTuple):
    #: Every release from this one on has it. The oldest on record stands for earlier ones too.
    since: str
    #: How many inputs it surely reads.
    inputs: int
    #: Only ``executeAsync`` can run it.
    is_async: bool


class Executor(NamedTuple):
    release: str
    ops: Mapping[str, ExecutorOp]


@cache
def executor() -> Executor:
    recorded = json.loads(FILE.read_bytes())
    ops = {name: ExecutorOp(**facts) for name, facts in recorded["ops"].items()}
    return Executor(recorded["release"], ops)
