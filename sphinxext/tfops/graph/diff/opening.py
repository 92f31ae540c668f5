"""Opens two files with one set of options, of which some may suit only one of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import ChoiceError, InputError
from sphinxext.tfops.graph.analysis import Analyses, Analysis
from sphinxext.tfops.graph.diff import Diff, compare
from sphinxext.tfops.graph.diff.model import Side, end_name
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import LAYERS, NODES, Terminal, View
from sphinxext.tfops.graph.views.trace import ExpansionError
from sphinxext.tfops.values import Shape


class SideError(Exception):
    def __init__(self, side: int, cause: InputError) -> None:
        super().__init__(cause)
        #: 0 for the old file, 1 for the new.
        self.side = side
        self.cause = cause


def compare_files(analyses: Analyses, paths: Sequence[Path], given: Mapping[str, Any]) -> Diff:
    """Raises SideError."""
    both = [_analysis(analyses, side, path, given) for side, path in enumerate(paths)]
    if given.get("tags") and not any(one.graph.tag_sets for one in both):
        raise SideError(0, ChoiceError("neither file has tags; leave them out"))
    offers = [[*real_signatures(one.graph), *saved_functions(one.graph)] for one in both]
    asked = given.get("signature", "")
    options: list[dict[str, Any] | None] = []
    for own, other in (offers, offers[::-1]):
        if asked and (asked in own or asked not in other):
            options.append({"signature": asked})
        else:  # A signature that only the other file has was added or removed.
            options.append(None if asked and own else {})
    plain = _views(both, options)
    if not asked and plain[0] and plain[1] and plain[0].signature != plain[1].signature:
        shown = (view.signature for view in plain if view)
        shared = {*offers[0]} & {*offers[1]}
        if name := next((it for it in (*shown, *offers[0]) if it in shared), ""):
            options = [{"signature": name}, {"signature": name}]
            plain = _views(both, options)
    views = plain
    if shapes := given.get("input-shapes"):
        for side, own_options in enumerate(options):
            if own_options is not None:
                own_options["input-shapes"] = _shapes_for(plain[side], plain[1 - side], shapes)
        views = _views(both, options)
    old, new = (
        Side(one.graph, one.needs, view, offer)
        for one, view, offer in zip(both, views, plain, strict=True)
    )
    return compare(old, new, asked if all(offers) else "")


def _views(
    both: Sequence[Analysis], options: Sequence[Mapping[str, Any] | None]
) -> list[View | None]:
    views = []
    for side, (analysis, given) in enumerate(zip(both, options, strict=True)):
        try:
            views.append(None if given is None else _view(analysis, given))
        except InputError as error:
            raise SideError(side, error) from None
    return views


def _view(analysis: Analysis, given: Mapping[str, Any]) -> View:
    try:
        return analysis.view({**given, "view": LAYERS})
    except ExpansionError:
        return analysis.view({**given, "view": NODES})


def _shapes_for(
    view: View | None, other: View | None, shapes: Sequence[tuple[str, Shape]]
) -> list[tuple[str, Shape]]:
    """A name that only the other graph knows is that of an input that was added or renamed."""
    own, others = (it.inputs if it else () for it in (view, other))
    foreign = _names(others) - _names(own)
    if len(own) == len(others) == 1:
        renamed = ((end_name(own[0]) if name in foreign else name, it) for name, it in shapes)
        return [*dict.fromkeys(renamed)]
    return [(name, shape) for name, shape in shapes if name not in foreign]


def _names(inputs: Sequence[Terminal]) -> set[str]:
    names = {name for one in inputs for name in (one.key, *one.tensors)}
    return names | {name.removesuffix(":0") for name in names}


def _analysis(analyses: Analyses, side: int, path: Path, given: Mapping[str, Any]) -> Analysis:
    try:
        try:
            return analyses.of(Origin.of(path, None, given))
        except ChoiceError:
            if (untagged := analyses.of(Origin(path))).graph.tag_sets:
                raise
            return untagged
    except InputError as error:
        raise SideError(side, error) from None
