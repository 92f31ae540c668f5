"""``tf-graph-diff``."""

import re
from typing import ClassVar

from docutils import nodes

from sphinxext.tfops.options import DIFF_OPTIONS, Option, text
from sphinxext.tfops.sphinx.directives.base import Directive
from sphinxext.tfops.sphinx.placeholders import diff_body
from sphinxext.tfops.sphinx.records import DiffRequest
from sphinxext.tfops.sphinx.warnings import Cause

_PATH = re.compile(r""""[^"]+"|'[^']+'|(?:\\ |\S)+""")


class DiffDirective(Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    OPTIONS: ClassVar = {
        "caption": Option("A line above the changes.", "TEXT", text),
        **DIFF_OPTIONS,
    }

    def make_nodes(self) -> list[nodes.Node]:
        docname, written = self.env.docname, _PATH.findall(" ".join(self.arguments))
        if len(written) != 2:
            message = "give the old graph's path and the new one's; quote a path that has spaces"
            return self.fail(Cause.OPTION, message)
        paths = tuple(map(self.resolve_path, written))
        request = DiffRequest(self.get_location(), tuple(written), paths, dict(self.options))
        self.domain.page(docname).diffs.append(request)
        for path in paths:
            self.domain.note_input(docname, "graph", path)
        node = diff_body(docname=docname, request=request)
        self.set_source_info(node)
        self.add_caption(node, "what changed")
        return [node]
