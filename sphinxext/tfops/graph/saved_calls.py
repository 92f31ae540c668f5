"""How Python calls a SavedModel's saved function."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from sphinxext.tfops.graph.saved import Spec

Argument: TypeAlias = (
    "Spec | bool | int | float | str | list[Argument] | tuple[Argument, ...]"
    " | dict[str, Argument] | None"
)


class Step(NamedTuple):
    """From an object to one that it holds."""

    key: str | int
    #: Of a list or dict, and not an attribute.
    is_item: bool = False


class SavedCall(NamedTuple):
    #: From the loaded model to the function.
    steps: tuple[Step, ...]
    positional: tuple[Argument, ...]
    keywords: Mapping[str, Argument]
