"""The names by which an author's notes and links reach the parts of a view."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from sphinxext.tfops.graph.layers.model import Layer, walk
from sphinxext.tfops.graph.views.model import Block, Entry, Terminal, View
from sphinxext.tfops.graph.views.naming import MAX_SCOPE_LENGTH, function_stem

Target: TypeAlias = Entry | Block | Layer | Terminal


class Targets(Mapping[str, Target | None]):
    """Name → what shows it on the page; None for a part of the graph that nothing shows."""

    def __init__(self, view: View) -> None:
        self.view = view
        terminals = [*view.inputs, *view.outputs][::-1]
        self.terminals = {
            name: one for one in terminals for name in (*one.tensors, one.key) if name
        }
        self._named = model_names(view, view.outline.top)
        self.parts: dict[str, Target | None] = dict.fromkeys(view.program.main.by_name)
        self.parts.update(dict.fromkeys(layer_names(view.layers.top if view.layers else ())))
        # Later ones win, unless they aren't shown.
        for name, part in (
            *_nodes_of(terminals),
            *self._functions(),
            *self._followed(),
            *self._listed(),
        ):
            if part or name not in self.parts:
                self.parts[name] = part

    def __getitem__(self, name: str) -> Target | None:
        terminal = self.terminals.get(name)
        # With no tensors of its own, an output only borrows the name of a layer or a node.
        if terminal and terminal.tensors:
            return terminal
        return self.parts.get(name) or terminal or self.parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self.parts, **self.terminals})

    def __len__(self) -> int:
        return len({**self.parts, **self.terminals})

    def is_by_proxy(self, name: str) -> bool:
        """Whether a layer stands for the node of this name, or either stands for a weight."""
        named, target = self._named.get(name), self[name]
        if not isinstance(named, Entry):
            return False
        if isinstance(target, Layer):
            return name not in (target.name, target.label)
        return isinstance(target, Entry) and named.folded and target.wired is not named.wired

    def _followed(self) -> Iterator[tuple[str, Entry | Layer | None]]:
        view = self.view
        for name, part in self._named.items():
            if isinstance(part, Layer):
                yield name, part if view.shows_layers else None
            else:
                users = (user for port in part.consumers.values() for user in port)
                shown = map(view.showing, sorted(users, key=self._place) if part.folded else [part])
                yield name, next(filter(None, shown), None)

    def _place(self, entry: Entry) -> float:
        position = self.view.layers.flow.position if self.view.layers else {}
        return position.get(entry, len(position))

    def _functions(self) -> Iterator[tuple[str, Entry | Block | None]]:
        """The nodes view shows a function by its name, and its nodes by their bare names."""
        view = self.view
        for block in reversed(view.functions.values()):
            listed = [entry for entry in block.entries if entry in view.listed]
            yield from ((entry.name, entry) for entry in reversed(listed))
            names = (block.key.removeprefix("@"), block.title)
            yield from ((name, block if listed else None) for name in names)

    def _listed(self) -> Iterator[tuple[str, Entry | None]]:
        """In the nodes view, a function's node is "function/node", with or without the counter."""
        view = self.view
        for block in () if view.is_model else (*view.functions.values(), view.main):
            title = block.title[:MAX_SCOPE_LENGTH]
            for entry in reversed(block.entries):
                names = [entry.name]
                if block is not view.main:
                    names = [entry.key.removeprefix("@"), f"{title}/{entry.name}"]
                names += [f"{name}:{port}" for name in names for port in entry.consumers if port]
                yield from ((name, entry if entry in view.listed else None) for name in names)


def _nodes_of(terminals: Iterable[Terminal]) -> Iterator[tuple[str, Terminal]]:
    for one in terminals:
        yield from ((tensor.rpartition(":")[0] or tensor, one) for tensor in one.tensors)


def model_names(view: View, top: Sequence[Layer]) -> dict[str, Entry | Layer]:
    """Every name of the model's layers, nodes and weights. Of two alike, the later here wins."""
    entries = (view.layers.flow.entries if view.layers else [])[::-1]
    stored = [edge.source for entry in entries for edge in entry.inputs if edge.source.folded]
    names: dict[str, Entry | Layer] = {**_short_names(top)}
    for entry in entries:
        if function := entry.body.function:
            for title in (function.name[:MAX_SCOPE_LENGTH], function_stem(function.name)):
                names[f"{title}/{entry.local_name}"] = entry
    names.update(layer_names(top))
    # A node's own name is short for nothing else, even where this view lacks the node.
    for name in names.keys() & view.program.main.by_name.keys():
        if names[name].name != name:
            del names[name]
    names.update((name, entry) for entry in stored for name in (entry.name, entry.stored_name))
    names.update(view.aliases)
    names.update((entry.name, entry) for entry in entries)
    return names


def name_within(layer: Layer, entry: Entry) -> str:
    """What a long page calls a node or a weight inside a layer's row."""
    name = entry.stored_name if entry.folded else entry.name
    if name.startswith(f"{layer.name}/"):
        return name.removeprefix(f"{layer.name}/")
    return name.removeprefix(f"{layer.label}/")


def _short_names(top: Sequence[Layer]) -> dict[str, Entry]:
    """A name within a layer, after the layer's label or, if no other layer has it, alone."""
    found: dict[str, set[Entry]] = defaultdict(set)
    for layer in walk(top):
        stored = (edge.source for it in layer.entries for edge in it.inputs if edge.source.folded)
        for entry in (*layer.entries, *stored):
            name = name_within(layer, entry)
            found[name].add(entry)
            if name not in (entry.name, entry.stored_name):
                found[f"{layer.label}/{name}"].add(entry)
    return {name: entries.pop() for name, entries in found.items() if len(entries) == 1}


def layer_names(top: Iterable[Layer]) -> dict[str, Layer]:
    """By full name, by label, and by any end of the name that starts at a scope."""
    layers = [*walk(top)]
    names: dict[str, Layer] = {}
    for layer in layers:
        names.setdefault(layer.name, layer)
    for layer in sorted(layers, key=lambda one: one.is_block):
        names.setdefault(layer.label, layer)
    for layer in layers:
        parts = layer.name.split("/", 4) if not layer.is_block else []
        for start in range(1, len(parts)):
            names.setdefault("/".join(parts[start:]), layer)
    return names
