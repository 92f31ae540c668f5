"""Lets ``:ref:`` reach a graph, by its ``:name:`` or by a label before it."""

from docutils import nodes
from sphinx.application import Sphinx

from sphinxext.tfops.render.anchors import graph_anchor, slug
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import graph_body


def label_graphs(app: Sphinx, doctree: nodes.document) -> None:
    """Runs once Sphinx has the page's own labels, which win over a graph's name."""
    docname, standard = app.env.docname, app.env.domains.standard_domain
    if docname not in TensorFlowDomain.of(app.env).pages:
        return
    for node in doctree.findall(graph_body):
        anchors = {label: doctree.nameids[label] for label in node["names"]}
        if name := node["request"].name:
            anchors.setdefault(nodes.fully_normalize_name(name), graph_anchor(slug(name)))
        for label, anchor in anchors.items():
            if anchor and standard.anonlabels.setdefault(label, (docname, anchor))[1] == anchor:
                standard.labels.setdefault(label, (docname, anchor, node["title"]))
