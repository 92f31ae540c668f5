"""Compares the graphs that pages ask for, warns at each directive, and gives its content."""

from sphinxext.tfops.errors import ChoiceError
from sphinxext.tfops.graph.diff import Diff
from sphinxext.tfops.graph.diff.opening import SideError, compare_files
from sphinxext.tfops.render.content import Authored, Box, Content, Line
from sphinxext.tfops.render.graph.diff import render_diff
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.graphs import analyses_of
from sphinxext.tfops.sphinx.placeholders import diff_body
from sphinxext.tfops.sphinx.records import DiffRequest
from sphinxext.tfops.sphinx.warnings import Cause, warn
from sphinxext.tfops.sphinx.workspace import real_path


def _key(request: DiffRequest) -> str:
    return repr((request.paths, request.options))


def _open_diff(domain: TensorFlowDomain, request: DiffRequest) -> Diff:
    """Keeps its content, which is small, unlike the graphs. Raises SideError."""
    diff = compare_files(analyses_of(domain), [*map(real_path, request.paths)], request.options)
    domain.workspace.diffs[_key(request)] = render_diff(diff, "strings" in request.options)
    return diff


def check_diffs(domain: TensorFlowDomain, docname: str) -> None:
    page = domain.pages[docname]
    for request in page.diffs:
        try:
            diff = _open_diff(domain, request)
        except SideError as error:
            page.has_failed = True
            cause = Cause.OPTION if isinstance(error.cause, ChoiceError) else Cause.UNREADABLE
            warn(cause, error.cause.about(request.written_paths[error.side]), request.location)
            continue
        for path in (*diff.old.graph.reading.also_read, *diff.new.graph.reading.also_read):
            domain.note_input(docname, "file", path)


def diff_content(domain: TensorFlowDomain, node: diff_body) -> list[Content]:
    kept, key = domain.workspace.diffs, _key(node["request"])
    try:
        if key not in kept:
            _open_diff(domain, node["request"])
    except SideError:
        notice = "These graphs could not be compared; the build's log says why."
        return [Box([Line([notice], "tf-notice")], "tf-graph")]
    caption = [Box([Authored(part)], "tf-caption") for part in node.own_text]
    return [kept[key]._replace(children=[*caption, *kept[key].children])]
