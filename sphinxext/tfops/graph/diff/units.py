"""Describes each layer, or each node of a graph that has none, so that two can be compared."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sphinxext.tfops.graph.layers.build import Layers
from sphinxext.tfops.graph.layers.model import Kind, Layer, walk
from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops import layer_parts, privacy
from sphinxext.tfops.graph.views.model import Edge, Entry, View
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import DType, Func, Shape, Tensor, Value

#: Each export makes these up anew, or they only repeat the shapes.
_INCIDENTAL = re.compile(
    r"_.*|(shared|debug|frame|tensor_array|stack)_name|container|config(_proto)?|token|seed2?"
    r"|output_shapes|use_cudnn_on_gpu|grad_[abxy]|allowed_devices|use_node_name_sharing"
)
_COUNTER = re.compile(r"(_\d{1,9})+(?=/|$)|~\d+$")
_MAX_COMPARED_ELEMENTS = 8


class Trait(NamedTuple):
    value: Value | str
    is_private: bool = False


@dataclass(slots=True, eq=False)
class Unit:
    name: str
    label: str
    kind: Kind
    #: What is its own, whatever the size of its inputs: (op or "", subject) → value.
    traits: dict[tuple[str, str], Trait] = field(default_factory=dict)
    #: What its inputs' sizes may change too.
    sized: dict[tuple[str, str], Trait] = field(default_factory=dict)
    taken: Sequence[tuple[DType | None, Shape | None]] = ()
    #: The units, and the places among the model's inputs, that it takes data from.
    sources: list["Unit | int"] = field(default_factory=list)
    users: list["Unit | int"] = field(default_factory=list)

    @property
    def likeness(self) -> Hashable:
        return self.kind, repr(sorted(self.traits.items()))

    @property
    def chosen_name(self) -> str:
        """Its name if someone chose it; nothing if a counter may give it to another next time."""
        last = self.label.rpartition("/")[2]
        stem = _COUNTER.sub("", last).replace("_", "").lower()
        is_default = stem != last.replace("_", "").lower() or stem == self.kind.name.lower()
        return "" if is_default else _COUNTER.sub("", self.label)


def has_layers(view: View) -> bool:
    return bool(view.layers and any(layer.weights for layer in walk(view.layers.top)))


def layer_units(view: View, layers: Layers) -> list[Unit]:
    secrets = privacy.key_constants(view.program)
    units = {
        leaf: _layer_unit(view, layers, leaf, label, secrets)
        for leaf, label in _labelled(layers.top, "")
        if leaf.steps
    }
    places = {edge.source: place for place, one in enumerate(layers.inputs) for edge in one.edges}
    for leaf, unit in units.items():
        for source in leaf.sources:
            found = units.get(source) if isinstance(source, Layer) else places.get(source)
            unit.sources += [] if found is None else [found]
    for place, terminal in enumerate(layers.outputs):
        for source in layers.behind(terminal):
            if isinstance(source, Layer) and source in units:
                units[source].users.append(place)
    return _with_users([*units.values()])


def _labelled(layers: Sequence[Layer], outer: str) -> Iterator[tuple[Layer, str]]:
    for layer in layers:
        if layer.children:
            yield from _labelled(layer.children, f"{outer}{layer.label}/")
        else:
            yield layer, outer + layer.label


def _layer_unit(view: View, layers: Layers, leaf: Layer, label: str, secrets: set[Node]) -> Unit:
    unit = Unit(leaf.name, label, leaf.kind)
    flow, inside = layers.flow, set(leaf.entries)
    computing = [step for step in leaf.steps if step.op not in layer_parts.LAYOUT] or leaf.steps
    for step in computing:
        for key, trait in _attributes(view, step):
            unit.traits.setdefault(key, trait)
    served = dict.fromkeys(entry for step in leaf.steps for entry in flow.serving(step.inputs))
    numbers: dict[str, list[bool | int | float]] = {
        "constants": [],
        "sizes and axes": [],
        "key": [],
    }
    for entry in served:
        tensor = entry.wired.constant if entry.wired else None
        if entry.wired and tensor and _is_small(tensor) and not flow.weights_in([Edge(entry, 0)]):
            group = "sizes and axes" if "int" in tensor.dtype else "constants"
            found = numbers["key" if entry.wired.node in secrets else group]
            found += (it for it in tensor.head if isinstance(it, int | float))
    weights = [weight.stored_type for weight in leaf.weights]
    unit.traits["", "weight tensors"] = Trait(len(weights))
    unit.traits["", "weights of"] = Trait(", ".join(sorted({str(dtype) for dtype, _ in weights})))
    unit.traits["", "constants"] = Trait(tuple(sorted(set(numbers["constants"]), key=repr)))
    if numbers["key"]:
        unit.traits["", "key"] = Trait(tuple(numbers["key"]), True)
    ops = Counter(step.op for step in computing)
    if not leaf.kind.is_recognised:
        unit.traits["", "ops"] = Trait(
            ", ".join(f"{n} {op}" if n > 1 else op for op, n in sorted(ops.items()))
        )
    if leaf.loop:
        unit.sized["", "steps"] = Trait(leaf.loop.trips or "unknown")
    unit.sized["", "output"] = Trait(_type_text(leaf.output))
    unit.sized["", "weights"] = Trait(
        " ".join(sorted(str(shape or Shape(None)) for _, shape in weights))
    )
    unit.sized["", "sizes and axes"] = Trait(tuple(numbers["sizes and axes"]))
    outer = (edge for entry in leaf.entries for edge in entry.inputs if edge.source not in inside)
    unit.taken = [(it.dtype, it.shape) for it in dict.fromkeys(outer) if it.source in flow.data]
    return unit


def _is_small(tensor: Tensor) -> bool:
    return (
        tensor.dtype != "string"
        and tensor.is_complete
        and len(tensor.head) <= _MAX_COMPARED_ELEMENTS
    )


def _type_text(edge: Edge | None) -> str:
    return f"{edge.dtype or ''}{edge.shape or Shape(None)}" if edge else ""


def _attributes(view: View, entry: Entry) -> Iterator[tuple[tuple[str, str], Trait]]:
    """With defaults filled in. Types and counts follow from the inputs, and are left out."""
    wired = entry.wired
    if wired is None:
        return
    declared = wired.op.attrs if wired.op else {}
    implied = governing_attrs(wired.op, inputs_only=True) if wired.op else ()
    for name in {**declared, **wired.node.attrs}:
        value = wired.attr(name)
        if name in implied or _INCIDENTAL.fullmatch(name) or isinstance(value, Func):
            continue
        if isinstance(value, tuple) and value and isinstance(value[0], Func):
            continue
        if isinstance(value, Tensor):
            is_plain = _is_small(value) or (value.dtype == "string" and value.is_complete)
            # The same values can be stored in several ways.
            value = Tensor(value.dtype, value.shape, value.head if is_plain else ())
        is_private = privacy.is_private_attr(view.program.registry, wired, name, value)
        yield (entry.op, name), Trait(value, is_private)


def node_units(view: View) -> list[Unit]:
    secrets = privacy.key_constants(view.program)
    listed = view.layers.flow.entries if view.layers else view.selected
    folded = (edge.source for entry in listed for edge in entry.inputs if edge.source.folded)
    units: dict[Entry, Unit] = {}
    for entry in dict.fromkeys([*folded, *listed]):
        unit = units[entry] = Unit(entry.name, entry.name, Kind(entry.op, is_recognised=False))
        is_secret = entry.wired is not None and entry.wired.node in secrets
        for key, trait in _attributes(view, entry):
            is_text = isinstance(trait.value, Tensor) and trait.value.dtype == "string"
            unit.traits[key] = trait._replace(is_private=trait.is_private or is_secret or is_text)
    for entry, unit in units.items():
        unit.sources = [units[edge.source] for edge in entry.inputs if edge.source in units]
        if ports := tuple(edge.port for edge in entry.inputs if edge.port):
            unit.traits["", "ports taken"] = Trait(ports)
    for place, terminal in enumerate(view.outputs):
        for source, _ in terminal.edges:
            if source in units:
                units[source].users.append(place)
    return _with_users([*units.values()])


def _with_users(units: list[Unit]) -> list[Unit]:
    for unit in units:
        for source in unit.sources:
            if isinstance(source, Unit):
                source.users.append(unit)
    return units
