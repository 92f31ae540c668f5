"""Narrows a view to the nodes and layers that a page shows."""

import re
from collections.abc import Callable, Iterable, Sequence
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
    for glob in selection.include:
        if not _matching(whole, [glob]):
            raise _no_match(glob, entries)
    if selection.include:
        entries = [*filter(_matching(whole, selection.include).__contains__, entries)]
    if selection.exclude:
        excluded = _matching(whole, selection.exclude)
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


def _matcher(globs: Iterable[str]) -> Callable[[str], object]:
    # A name as it stands matches too, although "[" is special in a glob.
    forms = (form for glob in globs for form in (translate(glob), re.escape(glob) + r"\Z"))
    return re.compile("|".join(forms)).match


def _matching(view: View, globs: Sequence[str]) -> set[Entry]:
    """The entries that have such a name, or lie in a layer that is named outright."""
    matches = _matcher(globs)
    named = (
        layer for layer in walk(view.outline.top) if layer.name in globs or layer.label in globs
    )
    inside = {
        view.identity(entry) for layer in named for it in layer.walk() for entry in it.entries
    }
    found = {entry for entry in view.selected if matches(entry.name)}
    if not found and not inside:  # The table shows names without the scope around them.
        named = (
            layer
            for layer in walk(view.outline.top)
            if any(map(matches, (layer.label, f"{layer.label}/", layer.name)))
        )
        inside = {
            view.identity(one) for layer in named for it in layer.walk() for one in it.entries
        }
    return (
        found.union(it for it in view.selected if view.identity(it) in inside) if inside else found
    )


def _no_match(glob: str, entries: Sequence[Entry]) -> ChoiceError:
    names = [entry.name for entry in entries]
    scopes = [*dict.fromkeys(name.partition("/")[0] for name in names)]
    near = suggestion(glob.strip("*"), names) or "."
    return ChoiceError(
        f"no node of this view matches {glob!r}{near} "
        f"Names start with: {', '.join(scopes[:_MAX_NAMES_IN_A_MESSAGE])}"
    )
