"""The worked examples: for each category, their code and the results that TensorFlow gave."""

import json
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sphinxext.tfops.registry import bundled

FOLDER = bundled.DATA / "examples"


class Result(NamedTuple):
    #: The op's name for the output, or else the expression that the example ends in.
    label: str
    #: ``int32[2,1]``; nothing for what is no tensor.
    type: str
    value: str


class Example(NamedTuple):
    #: Runs after ``import tensorflow as tf``, and ends in the expression whose result is shown.
    code: str
    results: Sequence[Result]


@cache
def sources(category: str) -> dict[str, str]:
    path = FOLDER / f"{category}.toml"
    found = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    return {op: code.strip("\n") for op, code in found.items()}


@cache
def _results(category: str) -> dict[str, list[list[str]]]:
    return dict(json.loads((FOLDER / f"{category}.json").read_bytes()))


def example_of(op: str) -> Example | None:
    facts = bundled.facts(op)
    if not facts or not (code := sources(facts.category).get(op)):
        return None
    return Example(code, [Result(*row) for row in _results(facts.category)[op]])
