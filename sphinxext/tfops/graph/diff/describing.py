"""Describes each layer of a model, or each node of a graph that has none."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from sphinxext.tfops.graph.diff.arguments import AXIS, integer_arguments, softmax_axis
from sphinxext.tfops.graph.diff.units import Insides, Trait, Traits, Unit, connected
from sphinxext.tfops.graph.layers.activations import activation_of
from sphinxext.tfops.graph.layers.build import Layers
from sphinxext.tfops.graph.layers.model import Kind, Layer, walk
from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops import layer_parts, privacy
from sphinxext.tfops.graph.ops.training import CHECKS_AND_PRINTS
from sphinxext.tfops.graph.views.model import Entry, View
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import Func, Scalar, Tensor

#: Each export makes these up anew, or they only repeat the shapes.
_INCIDENTAL = re.compile(
    r"_.*|(shared|debug|frame|tensor_array|stack|var)_name|container|config(_proto)?|token|seed2?"
    r"|output_shapes|use_cudnn_on_gpu|grad_[abxy]|allowed_devices|use_node_name_sharing"
)
#: A larger constant is compared by its type and shape alone.
MAX_COMPARED_ELEMENTS = 8


def has_layers(view: View) -> bool:
    return any(
        layer.weights or (layer.kind.is_recognised and _is_scope(layer))
        for layer in walk(view.layers.top if view.layers else ())
        if layer.steps
    )


def _is_scope(leaf: Layer) -> bool:
    return all(step.name != leaf.name for step in leaf.steps)


def unknown_leaves(layers: Layers) -> set[str]:
    return {label for leaf, label, _ in _leaves(layers.top, (), ()) if not leaf.kind.is_recognised}


def layer_units(
    view: View, layers: Layers, whole: Container[str], *, counts_arrays: bool
) -> list[Unit]:
    """`counts_arrays`: take any array of floats for a weight, as one must in a frozen graph.

    `whole` has the labels of scopes to take for one layer, as the other model has them.
    """
    secrets = privacy.key_constants(view.program)
    units: dict[Layer | Entry, Unit] = {}
    for layer, label, scopes in _leaves(layers.top, (), whole):
        unit = Unit(layer.name, label, layer.kind)
        units.update(dict.fromkeys(layer.leaves(), unit))
        _describe(unit, view, layers, _as_leaf(layer), scopes, secrets, counts_arrays)
    ends = []
    for terminal in layers.inputs:
        ends.append(Unit.of_end("input", terminal))
        units.update((edge.source, ends[-1]) for edge in terminal.edges)
    for part, unit in units.items():
        if isinstance(part, Layer):
            sources = [units[it] for it in part.sources if it in units]
            known = {unit, *unit.sources}
            unit.sources += [it for it in sources if it not in known]
    for terminal in layers.outputs:
        ends.append(Unit.of_end("output", terminal))
        ends[-1].sources = [units[it] for it in layers.behind(terminal) if it in units]
    return connected([*ends, *units.values()])


def _as_leaf(layer: Layer) -> Layer:
    if not layer.children:
        return layer
    leaves = layer.leaves()
    return replace(
        layer,
        children=[],
        steps=[it for leaf in leaves for it in leaf.steps],
        entries=[it for leaf in leaves for it in leaf.entries],
        weights=[it for leaf in leaves for it in leaf.weights],
    )


def _leaves(
    layers: Sequence[Layer], scopes: tuple[tuple[Layer, str], ...], whole: Container[str]
) -> Iterator[tuple[Layer, str, Sequence[tuple[Layer, str]]]]:
    for layer in layers:
        label = f"{scopes[-1][1]}/{layer.label}" if scopes else layer.label
        if layer.children and label in whole:
            yield replace(layer, kind=layer.kind._replace(is_recognised=False)), label, scopes
        elif layer.children:
            yield from _leaves(layer.children, (*scopes, (layer, label)), whole)
        elif layer.steps:
            yield layer, label, scopes


def _describe(
    unit: Unit,
    view: View,
    layers: Layers,
    leaf: Layer,
    scopes: Sequence[tuple[Layer, str]],
    secrets: set[Node],
    counts_arrays: bool,
) -> None:
    flow, inside = layers.flow, set(leaf.entries)
    computing = {it for it in leaf.steps if it.op not in layer_parts.LAYOUT} or {*leaf.steps}
    unit.is_cast = all(step.op in layer_parts.RECODINGS for step in leaf.steps)
    unit.is_ordered = len(leaf.steps) == 1 and not _commutes(leaf.steps[0])
    found: dict[tuple[str, str], list[Trait]] = defaultdict(list)
    weights = dict.fromkeys(leaf.weights)
    sizes: list[Trait] = []
    named: dict[tuple[str, str], list[Trait]] = defaultdict(list)
    wiring, lacks_values = [], False
    for step in leaf.steps:
        own = _attributes(view, step) if step in computing else {}
        traits = [*own.items()]
        told = set()
        for name, edge, numbers in integer_arguments(step):
            if secrets.isdisjoint(it.wired.node for it in flow.serving([edge]) if it.wired):
                told.add(edge)
                named["", name].append(Trait(numbers[0] if len(numbers) == 1 else numbers))
        for entry in flow.serving(it for it in step.inputs if it not in told):
            tensor = entry.wired.constant if entry.wired else None
            if not (entry.wired and tensor) or _is_weight(view, entry):
                continue
            is_small = 0 < (tensor.shape.size or 0) <= MAX_COMPARED_ELEMENTS
            lacks_values |= is_small and not tensor.head
            is_array = "float" in tensor.dtype and tensor.shape.dims and tensor.shape.size
            if entry.wired.node in secrets:
                traits.append((("", "key"), Trait(_compared(tensor), True)))
            elif tensor.dtype == "string":
                traits.append((("", "strings"), Trait(_plain(tensor), True)))
            elif "int" in tensor.dtype and step.op not in layer_parts.ELEMENTWISE:
                sizes.append(Trait(_plain(tensor)))
            elif is_array and counts_arrays:
                weights[entry] = None
            else:
                subject = "integers" if "int" in tensor.dtype else "constants"
                traits.append((("", subject), Trait(_plain(tensor))))
        for key, trait in traits:
            found[key].append(trait)
        if step in computing:
            before = [it.op if it in inside else "" for it in flow.sources[step]]
            values = sorted(repr(it) for it in traits if it[0] != ("", "integers"))
            wiring.append(repr((step.op, sorted(before) if _commutes(step) else before, values)))
    # Arithmetic on integers may as well be on sizes.
    sizes += found.pop(("", "integers"), ())
    unit.traits = {key: _joined(traits) for key, traits in found.items()}
    if (axis := softmax_axis(leaf)) is not None:
        named["", AXIS].append(Trait(axis))
    sized = {key: _in_turn(traits) for key, traits in named.items()}
    sized |= {("", "sizes"): _joined(sizes)} if sizes else {}
    if leaf.kind.is_recognised and not weights and (taken := leaf.steps[0].inputs):
        unit.activation = activation_of(flow, leaf.steps, taken[0].source)
    if leaf.loop and leaf.loop.trips:
        sized["", "steps"] = Trait(leaf.loop.trips)
    outer = {edge for entry in leaf.entries for edge in entry.inputs if edge.source not in inside}
    unit.insides = Insides(
        ops=sorted(step.op for step in computing),
        wiring=sorted(wiring),
        weights=sorted((weight.stored_type for weight in weights), key=repr),
        sized=sized,
        output=(leaf.output.dtype, leaf.output.shape) if leaf.output else (None, None),
        taken=sorted({(it.dtype, it.shape) for it in outer if it.source in flow.data}, key=repr),
        scopes=scopes,
        lacks_values=lacks_values,
    )


def _is_weight(view: View, entry: Entry) -> bool:
    return view.parameters is not None and entry in view.parameters.weights


def _commutes(step: Entry) -> bool:
    return step.op in layer_parts.ADDS or step.op == layer_parts.MULTIPLY


def _joined(traits: Iterable[Trait]) -> Trait:
    """The different values that the nodes of one layer have, in no order of the file's."""
    distinct = [trait for _, trait in sorted({repr(it): it for it in traits}.items())]
    if len(distinct) == 1:
        return distinct[0]
    items: list[Scalar] = []
    for value, _ in distinct:
        if isinstance(value, tuple):
            items += value
        elif value is not None:
            items.append(value)  # type: ignore[arg-type]  # No node's trait is words.
    return Trait(tuple(items), any(it.is_private for it in distinct))


def _in_turn(traits: Iterable[Trait]) -> Trait:
    """Like `_joined`, but each list of numbers stays one."""
    values = sorted({trait.value for trait in traits}, key=repr)
    if len(values) == 1:
        return Trait(values[0])
    return Trait(" and ".join(str([*it] if isinstance(it, tuple) else it) for it in values))


def _compared(tensor: Tensor) -> Tensor:
    """The same values can be stored in several ways."""
    is_small = tensor.is_complete and len(tensor.head) <= MAX_COMPARED_ELEMENTS
    return Tensor(tensor.dtype, tensor.shape, tensor.head if is_small else ())


def _plain(tensor: Tensor) -> Scalar:
    """A single number without its type."""
    tensor = _compared(tensor)
    is_number = len(tensor.head) == 1 and isinstance(tensor.head[0], int | float)
    return tensor.head[0] if is_number else tensor  # type: ignore[return-value]


def _attributes(view: View, entry: Entry) -> Traits:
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
        value = _compared(value) if isinstance(value, Tensor) else value
        found[entry.op, name] = Trait(value, is_private)
    return found


def node_units(view: View) -> list[Unit]:
    secrets = privacy.key_constants(view.program)
    listed = view.layers.flow.entries if view.layers else view.selected
    folded = (edge.source for entry in listed for edge in entry.inputs if edge.source.folded)
    ends, units = [], {}
    for terminal in view.inputs:
        ends.append(Unit.of_end("input", terminal))
        units.update({edge.source: ends[-1] for edge in terminal.edges})
    entries = [entry for entry in dict.fromkeys([*folded, *listed]) if entry not in units]
    for entry in entries:
        unit = units[entry] = Unit(entry.name, entry.name, Kind(entry.op, is_recognised=False))
        unit.is_cast, unit.is_ordered = entry.op in layer_parts.RECODINGS, not _commutes(entry)
        is_secret = entry.wired is not None and entry.wired.node in secrets
        for key, trait in {} if _is_message(entry) else _attributes(view, entry).items():
            unit.traits[key] = trait._replace(is_private=trait.is_private or is_secret)
        if ports := tuple(edge.port for edge in entry.inputs if edge.port):
            unit.traits["", "outputs taken"] = Trait(ports)
    for entry in entries:
        units[entry].sources = [units[edge.source] for edge in entry.inputs if edge.source in units]
    for terminal in view.outputs:
        ends.append(Unit.of_end("output", terminal))
        ends[-1].sources = [units[edge.source] for edge in terminal.edges if edge.source in units]
    return connected([*ends, *units.values()])


def _is_message(entry: Entry) -> bool:
    """An assertion's text names tensors, which each export numbers anew."""
    tensor = entry.wired.constant if entry.wired else None
    if tensor is None or tensor.dtype != "string":
        return False
    users = {user.op for port in entry.consumers.values() for user in port}
    return bool(users) and users <= CHECKS_AND_PRINTS
