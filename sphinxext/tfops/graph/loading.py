"""What a loader reads from a MetaGraph beside the graph itself."""

from collections.abc import Mapping
from typing import NamedTuple

#: The name of the signature, and of its output, that holds a SavedModel's init op.
INIT_OP_KEY = "__saved_model_init_op"


class Saver(NamedTuple):
    filename_tensor: str
    save_tensor: str
    restore_op: str


class Member(NamedTuple):
    """A node or tensor that a collection names."""

    collection: str
    name: str
    must_be_tensor: bool = False
    is_global_variable: bool = False


class SavedObject(NamedTuple):
    """An object of the Python program. Others refer to it by its position."""

    #: "variable", "function", "resource" and so on; nothing if the file gives no known kind.
    kind: str
    children: tuple[tuple[str, int], ...]
    #: The objects that must be made before this one.
    dependencies: tuple[int, ...]
    #: The objects that save and restore this one, and the variables of an optimizer's slots.
    helpers: tuple[int, ...]
    #: The library functions that a function object stands for.
    functions: tuple[str, ...]
    #: The top-level node that holds a constant's value.
    constant: str
    #: The position of an asset among the MetaGraph's.
    asset: int
    lacks_dtype: bool


class Trace(NamedTuple):
    """What the object graph records of one library function."""

    captures: tuple[int, ...]
    has_signature: bool


class ObjectGraph(NamedTuple):
    objects: tuple[SavedObject, ...]
    traces: Mapping[str, Trace]
    #: The kinds of value in its signatures: "numpy_value", "VARIABLE_SPEC" and so on.
    value_kinds: frozenset[str]
    #: The names of the ``TypeSpec`` classes that the loading program must have registered.
    registered_types: tuple[str, ...]
    #: The identifiers of the objects that have slot variables, as optimizers do.
    slot_owners: frozenset[str] = frozenset()

    @property
    def needs_keras_2(self) -> bool:
        """Only Keras 2 registers a class for this identifier, and slots are added through it."""
        return "optimizer" in self.slot_owners


class Loading(NamedTuple):
    saver: Saver | None = None
    #: What is named as the op to run after loading, where the file has a place for it.
    init_ops: tuple[str, ...] | None = None
    #: The tensors that are fed the paths of the asset files.
    asset_tensors: tuple[str, ...] = ()
    #: Those files' base names, in the same order.
    asset_files: tuple[str, ...] = ()
    members: tuple[Member, ...] = ()
    #: The collections whose content can't be decoded.
    damaged_collections: tuple[str, ...] = ()
    has_unbound_inputs: bool = False
    #: Where ``tf.saved_model.load`` reads one; otherwise it imports the top-level graph.
    object_graph: ObjectGraph | None = None
    #: By a node's ``_gradient_op_type``: the function that is its custom gradient.
    custom_gradients: Mapping[bytes, str] = {}


class WebParts(NamedTuple):
    """What a TensorFlow.js model has in place of a MetaGraph."""

    #: The release of the converter that wrote it, where it says.
    converter: str = ""
    has_versions: bool = True
    #: The dtype of each weight in the manifest, by name.
    weights: Mapping[str, str] = {}
    #: The ops of the graph that fills its tables, which runs before the first call.
    initializer_ops: tuple[str, ...] = ()
