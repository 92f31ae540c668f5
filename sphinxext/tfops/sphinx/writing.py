"""Replaces the placeholders with content, just before a document is written."""

from collections.abc import Iterable

from docutils import nodes
from sphinx.application import Sphinx

from sphinxext.tfops.render.escaping import name_parts
from sphinxext.tfops.sphinx.conditions import conditions_of
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import html_name, op_body, placeholder


def fill_placeholders(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    workspace = TensorFlowDomain.of(app.env).workspace
    workspace.written.add(docname)
    # `ifconfig` may not yet have dropped its blocks.
    if found := [
        one for one in doctree.findall(placeholder) if workspace.is_shown(conditions_of(one))
    ]:
        from sphinxext.tfops.sphinx.page_content import PageContent

        if app.builder.format == "html":
            _let_names_break(found)
        PageContent(app, doctree, found).run()


def _let_names_break(found: Iterable[placeholder]) -> None:
    for title in (node.parent[0] for node in found if isinstance(node, op_body)):
        if isinstance(title, nodes.title) and len(name_parts(title.astext())) > 1:
            title[:] = [html_name("", title.astext())]
