"""Replaces the placeholders with content, just before a document is written."""

from docutils import nodes
from sphinx.application import Sphinx

from sphinxext.tfops.sphinx.conditions import conditions_of
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import placeholder


def fill_placeholders(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    workspace = TensorFlowDomain.of(app.env).workspace
    workspace.written.add(docname)
    # `ifconfig` may not yet have dropped its blocks.
    if found := [
        one for one in doctree.findall(placeholder) if workspace.is_shown(conditions_of(one))
    ]:
        from sphinxext.tfops.sphinx.page_content import PageContent

        PageContent(app, doctree, found).run()
