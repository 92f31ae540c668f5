"""What a model keeps beside its graph: named functions, the objects they use, and asset files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sphinxext.tfops.values import DType, Shape


@dataclass(frozen=True, slots=True)
class Spec:
    """One tensor among a function's arguments or results."""

    key: str
    dtype: DType | None = None
    shape: Shape | None = None
    #: "sparse", "ragged" or "composite" for a value that is passed as several tensors.
    kind: str = ""
    tensors: int = 1


class SavedFunction(NamedTuple):
    """One trace of a ``tf.function``."""

    #: Its name in the graph's library.
    function: str
    inputs: tuple[Spec, ...]
    outputs: tuple[Spec, ...]
    #: The Python flags and numbers that it was traced with, as ``training=False``.
    fixed: tuple[str, ...]


class SavedVariable(NamedTuple):
    name: str
    dtype: DType
    shape: Shape
    is_trainable: bool


class SavedParts(NamedTuple):
    """Objects go by their number in the file's object graph."""

    #: The names of the files in a SavedModel's ``assets`` folder.
    assets: tuple[str, ...] = ()
    #: The nodes that the loader feeds with those files' paths.
    asset_nodes: frozenset[str] = frozenset()
    #: By their path from the loaded object, as ``encoder.f``; the likeliest to be called first.
    functions: Mapping[str, SavedFunction] = {}
    #: Library function → the objects that its last arguments stand for.
    captures: Mapping[str, tuple[int, ...]] = {}
    variables: Mapping[int, SavedVariable] = {}
    #: The node of each constant and asset.
    nodes: Mapping[int, str] = {}
    #: The library function that creates each table or other resource.
    creators: Mapping[int, str] = {}
    #: The model's own list ``variables``, which Keras writes. None where there is no such list.
    weights: frozenset[int] | None = None
    #: TensorFlow 1: the nodes of the variables that no checkpoint keeps, such as a metric's.
    local_variables: frozenset[str] = frozenset()
