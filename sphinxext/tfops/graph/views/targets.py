"""The names by which an author's notes and links reach the parts of a view."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from sphinxext.tfops.graph.layers.model import Layer, walk
from sphinxext.tfops.graph.views.model import Entry, Terminal, View
from sphinxext.tfops.graph.views.naming import MAX_SCOPE_LENGTH

Target: TypeAlias = Entry | Layer | Terminal


class Targets(Mapping[str, Target | None]):
    """Name → what shows it on the page; None for a part of the graph that nothing shows."""

    def __init__(self, view: View) -> None:
        self.view = view
        terminals = reversed([*view.inputs, *view.outputs])
        self.terminals = {
            name: one for one in terminals for name in (*one.tensors, one.key) if name
        }
        self.parts: dict[str, Entry | Layer | None] = dict.fromkeys(view.program.main.by_name)
        # Later ones win, unless they aren't shown.
        for name, part in (*self._layers(), *self._followed(), *self._listed()):
            if part or name not in self.parts:
                self.parts[name] = part

    def __getitem__(self, name: str) -> Target | None:
        return self.terminals.get(name) or self.parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self.parts, **self.terminals})

    def __len__(self) -> int:
        return len({**self.parts, **self.terminals})

    def _layers(self) -> Iterator[tuple[str, Layer | None]]:
        view = self.view
        yield from ((name, None) for name in layer_names(view.layers.top if view.layers else ()))
        yield from layer_names(view.outline.top if view.shows_layers else ()).items()

    def _followed(self) -> Iterator[tuple[str, Entry | Layer | None]]:
        """The model's nodes and weights, by the names that its layers give them."""
        view = self.view
        entries = view.layers.flow.entries if view.layers else view.selected
        for entry in reversed(entries):
            shown = view.showing(entry)
            for source, _ in entry.inputs:
                if source.folded and shown:
                    yield from ((source.name, shown), (source.stored_name, shown))
        yield from ((name, view.showing(entry)) for name, entry in view.aliases.items())
        yield from ((entry.name, view.showing(entry)) for entry in reversed(entries))

    def _listed(self) -> Iterator[tuple[str, Entry | None]]:
        """In the nodes view, a function's node is "function/node", with or without the counter."""
        view = self.view
        for block in () if view.is_model else (*view.functions.values(), view.main):
            title = block.title[:MAX_SCOPE_LENGTH]
            for entry in reversed(block.entries):
                names = [entry.name]
                if block is not view.main:
                    names = [entry.key.removeprefix("@"), f"{title}/{entry.name}"]
                yield from ((name, entry if entry in view.listed else None) for name in names)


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
