"""A graph as its file states it. Nothing here depends on the registry."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sphinxext.tfops.graph.loading import Loading, WebParts
from sphinxext.tfops.graph.saved import SavedParts
from sphinxext.tfops.graph.saved_calls import SavedCall
from sphinxext.tfops.registry.model import Op
from sphinxext.tfops.values import DType, Func, Shape, Value


class Format(StrEnum):
    GRAPH_DEF = "GraphDef"
    META_GRAPH = "MetaGraph"
    SAVED_MODEL = "SavedModel"
    EVENTS = "TensorBoard event file"
    TFJS = "TensorFlow.js graph model"
    PYTHON = "Traced from Python"


class Loader(StrEnum):
    """What people load a format with."""

    GRAPH_DEF = "import_graph_def"
    META_GRAPH = "import_meta_graph"
    PYTHON = "tf.saved_model.load"
    #: That of TensorFlow Serving, and of the bindings for Java and Go.
    CPP = "TF_LoadSessionFromSavedModel"
    #: The two steps of TensorFlow.js. The second stands for ``executeAsync`` too.
    WEB_LOAD = "loadGraphModel"
    WEB_RUN = "execute"


WEB_LOADERS = (Loader.WEB_LOAD, Loader.WEB_RUN)
_LOADERS = {
    Format.META_GRAPH: (Loader.META_GRAPH,),
    Format.SAVED_MODEL: (Loader.PYTHON, Loader.CPP),
    Format.TFJS: (),
}


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    name: str
    op: str
    #: As the file spells them: "a", "a:1", "^a", and in functions "a:output:0".
    inputs: tuple[str, ...] = ()
    attrs: Mapping[str, Value] = field(default_factory=dict)
    device: str = ""

    def function_attrs(self) -> Iterator[tuple[str, Func]]:
        """The functions that attributes name, each with its attribute."""
        for name, value in self.attrs.items():
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Func) and item.name:
                    yield name, item


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    signature: Op
    nodes: tuple[Node, ...]
    #: Output name → the tensor that it returns.
    returns: Mapping[str, str]
    #: Control output name → node name.
    control_returns: Mapping[str, str]
    attrs: Mapping[str, Value]
    #: By argument name, where the file has them.
    arg_shapes: Mapping[str, Shape]

    @property
    def name(self) -> str:
        return self.signature.name


class Port(NamedTuple):
    """One input or output of a signature."""

    key: str
    #: One tensor's name, or several for a sparse or composite value.
    tensors: tuple[str, ...]
    dtype: DType | None
    shape: Shape | None
    #: "sparse", "ragged" or "composite"; nothing for a plain tensor.
    kind: str = ""


class Signature(NamedTuple):
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    #: Such as ``tensorflow/serving/predict``.
    method: str = ""


ShapesByNode: TypeAlias = Mapping[Node, tuple[Shape, ...]]


class Reading(NamedTuple):
    """What it took to get a graph, besides its own file."""

    also_read: tuple[Path, ...] = ()
    #: Of the run of the Python code that gave the graph.
    run_id: str = ""
    #: Has TensorFlow infer shapes, given those of some placeholders. Raises ChildError.
    ask_tensorflow: Callable[[Mapping[str, Shape]], ShapesByNode] | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    format: Format
    nodes: tuple[Node, ...]
    #: In file order, duplicates included.
    functions: tuple[Function, ...] = ()
    producer: int = 0
    min_consumer: int = 0
    bad_consumers: tuple[int, ...] = ()
    #: The release that wrote the file, where it says.
    tensorflow_version: str = ""
    tags: tuple[str, ...] = ()
    #: The tags of every MetaGraph in the file.
    tag_sets: tuple[tuple[str, ...], ...] = ()
    signatures: Mapping[str, Signature] = field(default_factory=dict)
    #: Pairs of a function's name and that of its gradient function.
    gradients: tuple[tuple[str, str], ...] = ()
    #: The definitions in the file's ``stripped_op_list``.
    ops: Mapping[str, Op] = field(default_factory=dict)
    saved: SavedParts = field(default_factory=SavedParts)
    #: Where a folder was given: which of its versions or event files this is, in words.
    chosen: str = ""
    #: TensorFlow.js: the bytes that each weight takes in the weight files, by node name.
    stored_bytes: Mapping[str, int] = field(default_factory=dict)
    #: The file is named and placed like a SavedModel's, whatever it holds.
    is_in_saved_models_place: bool = False
    loading: Loading = field(default_factory=Loading)
    #: By the paths of ``saved.functions``. One that Python text can't call is missing.
    calls: Mapping[str, SavedCall] = field(default_factory=dict)
    web: WebParts = field(default_factory=WebParts)
    reading: Reading = field(default_factory=Reading)

    @property
    def loaders(self) -> tuple[Loader, ...]:
        """TensorFlow's that read this format. A TensorFlow.js model has `WEB_LOADERS` instead."""
        return _LOADERS.get(self.format, (Loader.GRAPH_DEF,))

    @property
    def runtime(self) -> str:
        return "TensorFlow" if self.loaders else "TensorFlow.js"

    @property
    def is_misplaced(self) -> bool:
        return self.is_in_saved_models_place and self.format is not Format.SAVED_MODEL

    def all_nodes(self) -> Iterator[Node]:
        yield from self.nodes
        for function in self.functions:
            yield from function.nodes
