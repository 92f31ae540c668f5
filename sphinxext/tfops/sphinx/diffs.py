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


def _open_diff(domain: TensorFlowDomain, request: DiffRequest) -> Diff:
    """Raises SideError."""
    return compare_files(analyses_of(domain), [*map(real_path, request.paths)], request.options)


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
    try:
        diff = _open_diff(domain, node["request"])
    except SideError:
        notice = "These graphs could not be compared; the build's log says why."
        return [Box([Line([notice], "tf-notice")], "tf-graph")]
    caption = [Box([Authored(part)], "tf-caption") for part in node.own_text]
    return [render_diff(diff, caption, "strings" in node["request"].options)]
