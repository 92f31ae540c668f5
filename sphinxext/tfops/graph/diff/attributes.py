"""What a node holds itself, in the form in which it is compared."""

import re

from sphinxext.tfops.graph.diff.units import Trait, Traits
from sphinxext.tfops.graph.ops import layer_parts, privacy, traits
from sphinxext.tfops.graph.views.model import Entry, View
from sphinxext.tfops.graph.views.tables import table_identity
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import Func, Tensor

#: Each export makes these up anew, or they only repeat the shapes.
_INCIDENTAL = re.compile(
    r"_.*|(shared|debug|frame|tensor_array|stack|var)_name|container|config(_proto)?|token|seed2?"
    r"|output_shapes|use_cudnn_on_gpu|grad_[abxy]|allowed_devices|use_node_name_sharing"
)
#: A larger constant is compared by its type and shape alone.
MAX_COMPARED_ELEMENTS = 8


def commutes(entry: Entry) -> bool:
    return entry.op in layer_parts.ADDS or entry.op == layer_parts.MULTIPLY


def compared(tensor: Tensor) -> Tensor:
    """The same values can be stored in several ways."""
    is_small = tensor.is_complete and len(tensor.head) <= MAX_COMPARED_ELEMENTS
    return Tensor(tensor.dtype, tensor.shape, tensor.head if is_small else ())


def attributes_of(view: View, entry: Entry) -> Traits:
    """With defaults filled in. Types and counts follow from the inputs, and are left out."""
    wired, found = entry.wired, {}
    if wired is None:
        return {}
    declared = wired.op.attrs if wired.op else {}
    implied = governing_attrs(wired.op, inputs_only=True) if wired.op else ()
    for name in {**declared, **wired.node.attrs}:
        if name in implied or _INCIDENTAL.fullmatch(name):
            continue
        value = wired.attr(name)
        items = value if isinstance(value, tuple) else (value,)
        if any(isinstance(item, Func) for item in items):
            continue
        is_private = privacy.is_private_attr(view.program.registry, wired, name, value) or any(
            isinstance(item, Tensor) and item.dtype == "string" for item in items
        )
        value = compared(value) if isinstance(value, Tensor) else value
        found[entry.op, name] = Trait(value, is_private)
    return found


def table_traits(view: View, entry: Entry) -> Traits:
    """Nothing unless the entry is a table whose keys the graph holds."""
    if not traits.TABLES.match(entry.op) or not (table := view.tables.get(table_identity(entry))):
        return {}
    found = {("", "table size"): Trait(table.entries)}
    for name, tensor in zip(("table keys", "table values"), table.contents, strict=True):
        if tensor:
            is_private = tensor.dtype == "string"
            found["", name] = Trait(Tensor(tensor.dtype, tensor.shape, tensor.head), is_private)
    return found
