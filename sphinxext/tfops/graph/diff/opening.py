"""Opens two files with one set of options, of which some may suit only one of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import ChoiceError, InputError
from sphinxext.tfops.graph.analysis import Analyses, Analysis
from sphinxext.tfops.graph.diff import Diff, compare
from sphinxext.tfops.graph.diff.model import Side
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import LAYERS, NODES
from sphinxext.tfops.graph.views.trace import ExpansionError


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
    signature = given.get("signature", "")
    offers = [{*real_signatures(one.graph), *saved_functions(one.graph)} for one in both]
    sides = []
    for side, analysis in enumerate(both):
        options = {name: given[name] for name in ("signature", "input-shapes") if name in given}
        if signature not in offers[side] and signature in offers[1 - side]:
            if offers[side]:  # It was added or removed, which is the change to report.
                sides.append(Side(analysis.graph, analysis.needs, None))
                continue
            del options["signature"]
        try:
            try:
                view = analysis.view({**options, "view": LAYERS})
            except ExpansionError:
                view = analysis.view({**options, "view": NODES})
        except InputError as error:
            raise SideError(side, error) from None
        sides.append(Side(analysis.graph, analysis.needs, view))
    return compare(sides[0], sides[1], signature if all(offers) else "")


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
