"""Narrows a view to the entries that a page lists."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fnmatch import translate

from sphinxext.tfops.errors import ChoiceError, suggestion
from sphinxext.tfops.graph.views.model import FILTERED, Entry, Selection, View

_MAX_NAMES_IN_A_MESSAGE = 20


def select(whole: View, selection: Selection) -> View:
    """Cheap beside building `whole`, which many directives can share."""
    entries = whole.selected
    for glob in selection.include:
        _require_match(glob, entries)
    if selection.include:
        included = _matcher(selection.include)
        entries = [entry for entry in entries if included(entry.name)]
    if selection.exclude:
        excluded = _matcher(selection.exclude)
        entries = [entry for entry in entries if not excluded(entry.name)]
    return replace(
        whole,
        selected=entries,
        listed=dict.fromkeys(entries[: selection.max_nodes or None]),
        left_out=whole.left_out + Counter({FILTERED: len(whole.selected) - len(entries)}),
    )


def _matcher(globs: Iterable[str]) -> Callable[[str], object]:
    # A name as it stands matches too, although "[" is special in a glob.
    forms = (form for glob in globs for form in (translate(glob), re.escape(glob) + r"\Z"))
    return re.compile("|".join(forms)).match


def _require_match(glob: str, entries: Sequence[Entry]) -> None:
    names = [entry.name for entry in entries]
    if not any(map(_matcher([glob]), names)):
        scopes = [*dict.fromkeys(name.partition("/")[0] for name in names)]
        near = suggestion(glob.strip("*"), names) or "."
        raise ChoiceError(
            f"no node of this view matches {glob!r}{near} "
            f"Names start with: {', '.join(scopes[:_MAX_NAMES_IN_A_MESSAGE])}"
        )
