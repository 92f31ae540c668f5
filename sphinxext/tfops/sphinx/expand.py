"""Replaces the placeholders with content, just before a document is written."""

from docutils import nodes
from sphinx.application import Sphinx

from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import placeholder


def expand_placeholders(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    TensorFlowDomain.of(app.env).workspace.written.add(docname)
    if found := list(doctree.findall(placeholder)):
        from sphinxext.tfops.sphinx.expansion import Expansion

        Expansion(app, doctree, found).run()
