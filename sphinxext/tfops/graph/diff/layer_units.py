"""Describes each layer of a model."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sphinxext.tfops.graph.diff.arguments import AXIS, integer_arguments, softmax_axis
from sphinxext.tfops.graph.diff.attributes import (
    MAX_COMPARED_ELEMENTS,
    attributes_of,
    commutes,
    compared,
    table_traits,
)
from sphinxext.tfops.graph.diff.units import Insides, Trait, Unit, connected, ports_taken
from sphinxext.tfops.graph.layers.activations import activation_of
from sphinxext.tfops.graph.layers.build import Layers
from sphinxext.tfops.graph.layers.model import Layer, walk
from sphinxext.tfops.graph.ops import layer_parts, privacy, traits
from sphinxext.tfops.graph.views.model import Edge, Entry, View
from sphinxext.tfops.values import Scalar, Tensor

_Key = tuple[str, str]
#: The scopes around a layer, from the outermost, each with its label.
_Scopes = tuple[tuple[Layer, str], ...]
#: Arithmetic on integers may as well be on sizes.
_INTEGERS = ("", "integers")


def has_layers(view: View) -> bool:
    """Whether one has weights, or is a scope of a known kind. If not, nodes tell more."""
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
    view: View,
    layers: Layers,
    whole: Container[str],
    *,
    counts_arrays: bool,
    with_control: bool,
    is_spelled_alike: bool,
) -> list[Unit]:
    """`whole` has the labels of scopes to take for one layer, as the other model has them.

    `counts_arrays`: take any array of floats for a weight, as one must in a frozen graph.
    `with_control`: also describe loops and branches, which both models must spell alike.
    `is_spelled_alike`: if not, the steps that only choose a branch count as part of that branch, as
    they do once it is lowered.
    """
    left_out = set() if is_spelled_alike else layers.flow.deciding()
    describer = _Describer(view, layers, counts_arrays, with_control, left_out)
    units: dict[Layer | Entry, Unit] = {}
    for layer, label, scopes in _leaves(layers.top, (), whole):
        if (leaf := _as_leaf(layer, left_out)).steps:
            units.update(dict.fromkeys(layer.leaves(), describer.unit(leaf, label, scopes)))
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
        ends[-1].traits = ports_taken([*map(describer.port, terminal.edges)])
    return connected([*ends, *units.values()])


def _as_leaf(layer: Layer, left_out: set[Entry]) -> Layer:
    if not layer.children and left_out.isdisjoint(layer.steps):
        return layer
    leaves = layer.leaves()
    return replace(
        layer,
        children=[],
        steps=[it for leaf in leaves for it in leaf.steps if it not in left_out],
        entries=[it for leaf in leaves for it in leaf.entries],
        weights=[it for leaf in leaves for it in leaf.weights],
    )


def _leaves(
    layers: Sequence[Layer], scopes: _Scopes, whole: Container[str]
) -> Iterator[tuple[Layer, str, _Scopes]]:
    for layer in layers:
        label = f"{scopes[-1][1]}/{layer.label}" if scopes else layer.label
        if layer.children and label in whole:
            yield replace(layer, kind=layer.kind._replace(is_recognised=False)), label, scopes
        elif layer.children:
            yield from _leaves(layer.children, (*scopes, (layer, label)), whole)
        elif layer.steps:
            yield layer, label, scopes


@dataclass
class _Held:
    """What the nodes of one layer hold and are given."""

    weights: dict[Entry, None]
    traits: dict[_Key, list[Trait]] = field(default_factory=lambda: defaultdict(list))
    #: Axes and sizes, under the names of their arguments where those are known.
    named: dict[_Key, list[Trait]] = field(default_factory=lambda: defaultdict(list))
    sizes: list[Trait] = field(default_factory=list)
    lacks_values: bool = False


class _Describer:
    def __init__(
        self,
        view: View,
        layers: Layers,
        counts_arrays: bool,
        with_control: bool,
        left_out: set[Entry],
    ) -> None:
        self._view, self._flow = view, layers.flow
        self._data = layers.flow.data - left_out if left_out else layers.flow.data
        self._counts_arrays, self._with_control = counts_arrays, with_control
        self._secrets = privacy.key_constants(view.program)
        self._weights = view.parameters.weights if view.parameters else ()
        branches = (it for it in self._flow.entries if it.blocks and it.op in traits.BRANCHES)
        self._branch_of = {
            entry: block.title for it in branches for block in it.blocks for entry in block.entries
        }

    def unit(self, leaf: Layer, label: str, scopes: _Scopes) -> Unit:
        flow, inside, held = self._flow, set(leaf.entries), _Held(dict.fromkeys(leaf.weights))
        computing = {it for it in leaf.steps if it.op not in layer_parts.LAYOUT} or {*leaf.steps}
        lines = {}
        for step in leaf.steps:
            own = [*attributes_of(self._view, step).items()] if step in computing else []
            own += self._constants(step, held)
            for key, trait in own:
                held.traits[key].append(trait)
            if step in computing:
                taken = [self._origin(edge, inside) for edge in flow.feeds[step]]
                values = sorted(repr(it) for it in own if it[0] != _INTEGERS)
                lines[step] = repr((step.op, sorted(taken) if commutes(step) else taken, values))
        held.sizes += held.traits.pop(_INTEGERS, ())
        if (axis := softmax_axis(leaf)) is not None:
            held.named["", AXIS].append(Trait(axis))
        sized = {key: _in_turn(found) for key, found in held.named.items()}
        if held.sizes:
            sized["", "sizes"] = _joined(held.sizes)
        if leaf.loop and leaf.loop.trips:
            sized["", "steps"] = Trait(leaf.loop.trips)
        outer = {edge for it in leaf.entries for edge in it.inputs if edge.source not in inside}
        outer = {edge for edge in outer if edge.source in flow.data}

        unit = Unit(leaf.name, label, leaf.kind)
        unit.is_cast = all(step.op in layer_parts.RECODINGS for step in leaf.steps)
        unit.is_ordered = len(leaf.steps) == 1 and not commutes(leaf.steps[0])
        unit.traits = {key: _joined(found) for key, found in held.traits.items()}
        unit.traits |= ports_taken(sorted({*map(self.port, outer)} - {0}))
        if leaf.kind.is_recognised and not held.weights and (given := leaf.steps[0].inputs):
            unit.activation = activation_of(flow, leaf.steps, given[0].source)
        control = [
            *self._conditions(leaf),
            *(self._control(leaf, lines) if self._with_control else ()),
        ]
        unit.insides = Insides(
            ops=sorted(step.op for step in computing),
            wiring=sorted([*lines.values(), *control]),
            weights=sorted((weight.stored_type for weight in held.weights), key=repr),
            sized=sized,
            output=(leaf.output.dtype, leaf.output.shape) if leaf.output else (None, None),
            taken=sorted({(edge.dtype, edge.shape) for edge in outer}, key=repr),
            scopes=scopes,
            lacks_values=held.lacks_values,
        )
        return unit

    def port(self, edge: Edge) -> int:
        """0 for what only carries a tensor along: each exporter numbers those outputs its way."""
        return edge.port if edge.source in self._flow.position else 0

    def _origin(self, edge: Edge, inside: Container[Entry]) -> tuple[list[str], int]:
        """The ops that a tensor's data comes from, with "" for another layer's, and its port."""
        return [it.op if it in inside else "" for it in self._flow.origins(edge)], self.port(edge)

    def _constants(self, step: Entry, held: _Held) -> Iterator[tuple[_Key, Trait]]:
        """The constants that a step takes. Sizes, axes and weights go into `held` instead."""
        serving, named = self._flow.serving, set()
        for name, edge, numbers in integer_arguments(step):
            if self._secrets.isdisjoint(it.wired.node for it in serving([edge]) if it.wired):
                named.add(edge)
                held.named["", name].append(Trait(numbers[0] if len(numbers) == 1 else numbers))
        for entry in serving(edge for edge in step.inputs if edge not in named):
            if traits.TABLES.match(entry.op):
                yield from (contents := table_traits(self._view, entry)).items()
                held.lacks_values |= not contents
            tensor = entry.constant
            if not (entry.wired and tensor) or entry in self._weights:
                continue
            is_small = 0 < (tensor.shape.size or 0) <= MAX_COMPARED_ELEMENTS
            held.lacks_values |= is_small and not tensor.head
            is_array = "float" in tensor.dtype and tensor.shape.dims and tensor.shape.size
            if entry.wired.node in self._secrets:
                yield ("", "key"), Trait(compared(tensor), True)
            elif tensor.dtype == "string":
                yield ("", "strings"), Trait(_plain(tensor), True)
            elif "int" in tensor.dtype and step.op not in layer_parts.ELEMENTWISE:
                held.sizes.append(Trait(_plain(tensor)))
            elif is_array and self._counts_arrays:
                held.weights[entry] = None
            else:
                key = _INTEGERS if "int" in tensor.dtype else ("", "constants")
                yield key, Trait(_plain(tensor))

    def _control(self, leaf: Layer, lines: Mapping[Entry, str]) -> Iterator[str]:
        """Which branch each step is in, and what each loop variable starts as and becomes."""

        def made_by(edge: Edge) -> list[str]:
            return [lines.get(it, "") for it in self._flow.origins(edge)]

        for entry in leaf.entries:
            if entry in lines and entry in self._branch_of:
                yield repr((self._branch_of[entry], lines[entry]))
            if entry not in self._flow.data:
                continue
            if entry.op in traits.MERGES:
                yield repr([*map(made_by, entry.inputs)])
            elif entry.op in traits.LOOPS and entry.blocks:
                for first, (_, last) in zip(entry.inputs, entry.blocks[-1].returns, strict=False):
                    if any(becomes := made_by(last)):
                        yield repr((made_by(first), becomes))
        if leaf.loop and leaf.output:
            yield repr(("gives", made_by(leaf.output)))

    def _conditions(self, leaf: Layer) -> set[str]:
        """The nodes that choose a branch and are no steps of any layer."""
        edges = []
        for entry in filter(self._data.__contains__, leaf.entries):
            if entry.op in traits.SWITCHES:
                edges += [it for it in entry.inputs[1:] if it.source.op != traits.LOOP_CONDITION]
            elif entry.op in traits.BRANCHES:
                edges += entry.inputs[:1]
        return {
            repr((entry.op, entry.constant and compared(entry.constant)))
            for entry in self._flow.serving(edges, self._data)
            if entry.wired and not layer_parts.is_carrier(entry.op)
        }


def _joined(found: Iterable[Trait]) -> Trait:
    """The different values that the nodes of one layer have, in no order of the file's."""
    distinct = [trait for _, trait in sorted({repr(it): it for it in found}.items())]
    if len(distinct) == 1:
        return distinct[0]
    items: list[Scalar] = []
    for value, _ in distinct:
        if isinstance(value, tuple):
            items += value
        elif value is not None:
            items.append(value)  # type: ignore[arg-type]  # No node's trait is words.
    return Trait(tuple(items), any(it.is_private for it in distinct))


def _in_turn(found: Iterable[Trait]) -> Trait:
    """Like `_joined`, but each list of numbers stays one."""
    values = sorted({trait.value for trait in found}, key=repr)
    if len(values) == 1:
        return Trait(values[0])
    return Trait(" and ".join(str([*it] if isinstance(it, tuple) else it) for it in values))


def _plain(tensor: Tensor) -> Scalar:
    """A single number without its type."""
    tensor = compared(tensor)
    is_number = len(tensor.head) == 1 and isinstance(tensor.head[0], int | float)
    return tensor.head[0] if is_number else tensor  # type: ignore[return-value]
