"""Narrows a view to the nodes and layers that a page shows."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from fnmatch import translate

from sphinxext.tfops.errors import ChoiceError, suggestion
from sphinxext.tfops.graph.layers.model import Layer, walk
from sphinxext.tfops.graph.layers.outline import in_blocks, outline_of
from sphinxext.tfops.graph.views.model import Block, Entry, Selection, View
from sphinxext.tfops.graph.views.targets import Targets

_MAX_NAMES_IN_A_MESSAGE = 20


def select(whole: View, selection: Selection) -> View:
    """Cheap beside building `whole`, which many directives can share."""
    entries = whole.selected
    if selection.include:
        included: set[Entry] = set()
        for glob in selection.include:
            if not (found := _matching(whole, glob)):
                raise _no_match(glob, entries)
            included |= found
        entries = [*filter(included.__contains__, entries)]
    if selection.exclude:
        excluded = {entry for glob in selection.exclude for entry in _matching(whole, glob)}
        entries = [entry for entry in entries if entry not in excluded]
    view = replace(
        whole,
        selected=entries,
        listed=dict.fromkeys(entries[: selection.max_nodes or None] if whole.lists_nodes else ()),
        filtered=len(whole.selected) - len(entries),
    )
    if layers := whole.layers:
        top = whole.outline.top
        if len(entries) < len(whole.selected):
            kept = {*map(whole.identity, entries)}
            homes = (layers.home[it] for it in layers.flow.steps if whole.identity(it) in kept)
            top = in_blocks(layers, set(homes))
        view = replace(view, outline=outline_of(layers, top, selection.depth, selection.max_nodes))
    return _with_noted(view, selection.noted)


def _with_noted(view: View, names: Sequence[str]) -> View:
    """No limit drops what the author has a note on."""
    if names and view.past_limit:
        targets = Targets(replace(view, listed=dict.fromkeys(view.selected)))
        noted = [*map(targets.get, names)]
        # A function is shown if one of its nodes is.
        firsts = (entry for it in noted if isinstance(it, Block) for entry in it.entries[:1])
        kept = {*view.listed, *noted, *firsts}
        view = replace(view, listed={entry: None for entry in view.selected if entry in kept})
    if view.layers:
        home = view.layers.home
        view.outline.unfold(home[entry] for entry in view.listed if entry in home)
        if names:
            found = map(Targets(view).get, names)
            view.outline.unfold(target for target in found if isinstance(target, Layer))
    return view


def _matching(view: View, glob: str) -> set[Entry]:
    """The entries that have such a name, or lie in a layer that is named outright."""
    # A name as it stands matches too, although "[" is special in a glob.
    matches = re.compile(rf"{translate(glob)}|{re.escape(glob)}\Z").match
    layers = [*walk(view.outline.top)]
    found = {entry for entry in view.selected if matches(entry.name)}
    inside = _inside(view, (layer for layer in layers if glob in (layer.name, layer.label)))
    if not found and not inside:  # The table shows names without the scope around them.
        forms = ((layer, (layer.label, f"{layer.label}/", layer.name)) for layer in layers)
        inside = _inside(view, (layer for layer, names in forms if any(map(matches, names))))
    if inside:
        found.update(entry for entry in view.selected if view.identity(entry) in inside)
    return found


def _inside(view: View, layers: Iterable[Layer]) -> set[Hashable]:
    return {view.identity(entry) for layer in walk(layers) for entry in layer.entries}


def _no_match(glob: str, entries: Sequence[Entry]) -> ChoiceError:
    names = [entry.name for entry in entries]
    scopes = [*dict.fromkeys(name.partition("/")[0] for name in names)]
    near = suggestion(glob.strip("*"), names) or "."
    return ChoiceError(
        f"no node of this view matches {glob!r}{near} "
        f"Names start with: {', '.join(scopes[:_MAX_NAMES_IN_A_MESSAGE])}"
    )
