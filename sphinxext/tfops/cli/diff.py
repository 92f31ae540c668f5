"""``tfops diff``."""

from argparse import Namespace

from sphinxext.tfops.cli.common import OK, CommandError, Result, json_text, read_registry
from sphinxext.tfops.graph.analysis import Analyses
from sphinxext.tfops.graph.diff import Diff
from sphinxext.tfops.graph.diff.opening import SideError, compare_files
from sphinxext.tfops.render.graph.diff import change_text, render_diff
from sphinxext.tfops.render.writers.terminal import terminal_text

_CHANGED = 1


def run(arguments: Namespace) -> Result:
    given, paths = vars(arguments), (arguments.old, arguments.new)
    try:
        diff = compare_files(Analyses(read_registry(arguments.source)), paths, given)
    except SideError as error:
        raise CommandError(error.cause.about(paths[error.side])) from None
    strings, status = "strings" in given, _CHANGED if diff.changes else OK
    if arguments.json:
        return json_text(_json(diff, strings)), status
    return terminal_text([render_diff(diff, strings)]), status


def _json(diff: Diff, strings: bool) -> dict[str, object]:
    views = {"old": diff.old.view, "new": diff.new.view}
    return {
        "breaking": diff.is_breaking,
        "changes": [
            {
                "change": change.change,
                "what": change.what,
                "name": change.name,
                "breaking": change.is_breaking,
                "signatures": change.signatures,
                "detail": change_text(change, strings),
            }
            for change in diff.changes
        ],
        "parameters": {side: view and view.parameter_count for side, view in views.items()},
        "multiply_adds": {side: view and view.multiply_adds for side, view in views.items()},
    }
