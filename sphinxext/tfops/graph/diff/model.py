"""One change between two models."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from sphinxext.tfops.graph.compat.needs import Needs
from sphinxext.tfops.graph.model import Graph, Port
from sphinxext.tfops.graph.views.model import Terminal, View
from sphinxext.tfops.values import Value

#: "input" or "output", and its old name → the name of what the new graph has in its place.
Renames = Mapping[tuple[str, str], str]
#: The name of the change from TensorFlow to TensorFlow.js, or back.
RUNTIME = "runtime"


def end_name(end: Port | Terminal) -> str:
    return (end.key or "".join(end.tensors[:1])).removesuffix(":0")


class Side(NamedTuple):
    graph: Graph
    needs: Needs
    #: None where the graph lacks the signature that was asked for.
    view: View | None
    #: The same without the author's input shapes, which would hide a change in the file's own.
    offer: View | None


class Difference(NamedTuple):
    """A string is words for a reader, and any other value is an attribute's."""

    subject: str
    old: Value | str
    new: Value | str
    #: The values may hold a path or a key.
    is_private: bool = False


def remark(words: str) -> Difference:
    """A difference that has no values to show."""
    return Difference(words, "", "")


class Change(NamedTuple):
    change: Literal["added", "removed", "changed"]
    what: Literal["signature", "input", "output", "layer", "node", "needs"]
    #: In the new model, unless it was removed.
    name: str
    #: What it is, where it was added or removed.
    description: str = ""
    differences: Sequence[Difference] = ()
    is_breaking: bool = False
    #: For a layer, its name without the scope around the whole model.
    label: str = ""
    #: For an input or output: the signatures in which it changed, unless that is all of them.
    signatures: tuple[str, ...] = ()
    #: For a layer or node that was added or removed: its kind, without settings.
    kind: str = ""
    #: It was added or removed together with the change before it, and is connected to it.
    continues: bool = False
