"""One change between two models."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sphinxext.tfops.graph.compat.needs import Needs
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.views.model import View
from sphinxext.tfops.values import Value


class Side(NamedTuple):
    graph: Graph
    needs: Needs
    #: None where the graph lacks the signature that was asked for.
    view: View | None


class Difference(NamedTuple):
    """A string is words for a reader, and any other value is an attribute's."""

    subject: str
    old: Value | str
    new: Value | str
    #: The values may hold a path or a key.
    is_private: bool = False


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
    #: For an input or output, where the files have several signatures.
    signature: str = ""
