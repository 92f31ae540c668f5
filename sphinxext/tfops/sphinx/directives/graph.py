"""``tf-graph``. It only records the request: another page may define the graph's ops."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import ClassVar

from docutils import nodes
from docutils.statemachine import StringList

from sphinxext.tfops.options import GRAPH_OPTIONS, Option, text
from sphinxext.tfops.sphinx.bodies import Body
from sphinxext.tfops.sphinx.directives.base import Directive
from sphinxext.tfops.sphinx.placeholders import authored, graph_body
from sphinxext.tfops.sphinx.records import GraphRequest
from sphinxext.tfops.sphinx.warnings import Cause

_DEFINITION_MARKER = re.compile(r" {0,2}[:~] +")
_TEXT_GRAPH = re.compile(r"node\s*:?\s*{")


def _name(value: str | None) -> str:
    if ":" in text(value):
        raise ValueError("a name can't hold a colon, which separates it from a node's name")
    return " ".join(text(value).split())


class GraphDirective(Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    OPTIONS: ClassVar = {
        "name": Option("Names the graph for `:tfnode:` and `:ref:`.", "NAME", _name),
        "caption": Option("A line above the graph.", "TEXT", text),
        **GRAPH_OPTIONS,
        "python": Option("The body is Python code that leaves the graph in `graph`."),
    }

    def make_nodes(self) -> list[nodes.Node]:
        docname = self.env.docname
        written = self.arguments[0] if self.arguments else ""
        if written and "python" in self.options:
            return self.fail(Cause.OPTION, "with :python:, the body is the graph; remove the path")
        if "\n" in written or _TEXT_GRAPH.match(written):
            return self.fail(Cause.OPTION, "put a blank line between the directive and its body")
        if not written and not self.content:
            return self.fail(
                Cause.UNREADABLE, "give a graph's path, or a text GraphDef as the body"
            )

        node = graph_body(docname=docname)
        self.set_source_info(node)
        notes = [*self.notes()] if written else []
        node += notes
        self.add_caption(node, self.options.get("name") or written or "the graph")
        request = node["request"] = GraphRequest(
            self.get_location(),
            written,
            self.resolve_path(written) if written else self.document_folder,
            None if written else Body.of("\n".join(self.content)),
            dict(self.options),
            tuple(note["target"] for note in notes),
        )
        self.domain.page(docname).graphs.append(request)
        if written:
            self.domain.note_input(docname, "graph", request.path)
        return [node]

    def notes(self) -> Iterator[authored]:
        """Splits the body here, not in the parser.

        Node names aren't markup, and MyST's definition lists are off by default.
        """
        lines = list(self.content)
        starts = [index for index in range(len(lines)) if _starts_item(lines, index)]
        if stray := [lines[index] for index in starts if not _is_term(lines, index)]:
            message = (
                "with a path, the body is a definition list: a node's name, then its note, "
                f"indented or after a colon. There is no note below {stray[0].strip()[:40]!r}"
            )
            self.warn(Cause.OPTION, message)
        for start, end in pairwise([*starts, len(lines)]):
            if not _is_term(lines, start):
                continue
            text_lines = [_unmarked(line) for line in lines[start + 1 : end]]
            body = self.content[start + 1 : end]
            body = StringList(textwrap.dedent("\n".join(text_lines)).split("\n"), items=body.items)
            note = authored(target=re.sub(r"\\(.)", r"\1", lines[start].strip().strip("`")))
            self.state.nested_parse(body, self.content_offset + start + 1, note)
            yield note


def _is_flush(line: str) -> bool:
    return bool(line[:1].strip()) and not _DEFINITION_MARKER.match(line)


def _starts_item(lines: list[str], index: int) -> bool:
    """A line at the margin that follows text directly may only continue it, as in Markdown."""
    if index == 0:
        return bool(lines[0].strip())
    return _is_term(lines, index) or (_is_flush(lines[index]) and not lines[index - 1].strip())


def _is_term(lines: list[str], index: int) -> bool:
    if not _is_flush(lines[index]):
        return False
    following = lines[index + 1 : index + 3]
    first = next((one for one in following if one.strip()), "")
    return first[:1].isspace() or bool(_DEFINITION_MARKER.match(first))


def _unmarked(line: str) -> str:
    marker = _DEFINITION_MARKER.match(line)
    return " " * marker.end() + line[marker.end() :] if marker else line
