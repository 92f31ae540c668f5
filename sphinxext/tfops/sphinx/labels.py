"""Lets ``:ref:`` reach a graph, and keeps labels and index entries to what the builder shows.

Our labels are taken out of Sphinx's tables before documents are read, and put in afterwards.
Which one wins thus doesn't depend on the order of reading, or on the builder that read them.
"""

from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform

from sphinxext.tfops.render.anchors import OP_PREFIX, graph_anchor, op_anchor
from sphinxext.tfops.sphinx.conditions import conditions_of
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import diff_body, graph_body, op_body
from sphinxext.tfops.sphinx.records import Label


def index_entry(op: str) -> tuple[str, str, str, str, None]:
    return "single", f"{op} (TensorFlow op)", op_anchor(op), "", None


def record_targets(app: Sphinx, doctree: nodes.document) -> None:
    """Notes a page's labels, and the blocks around its graphs and sections."""
    docname, standard = app.env.docname, app.env.domains.standard_domain
    page = TensorFlowDomain.of(app.env).pages.get(docname)
    if page is None:
        return
    places = {id(request): place for place, request in enumerate(page.graphs)}
    for graph in doctree.findall(graph_body):
        conditions, request, title = conditions_of(graph), graph["request"], graph["title"]
        if id(request) in places:
            page.graphs[places[id(request)]] = request._replace(conditions=conditions)
        for name in graph["names"]:
            if anchor := doctree.nameids[name]:
                page.labels.append(Label(name, anchor, title, conditions))
        if request.name:
            name, anchor = (
                nodes.fully_normalize_name(request.name),
                graph_anchor(request.name),
            )
            page.labels.append(Label(name, anchor, title, conditions, is_graph_name=True))

    for diff in doctree.findall(diff_body):
        anchors = ((name, doctree.nameids[name]) for name in diff["names"])
        page.labels += (
            Label(name, it, diff["title"], conditions_of(diff)) for name, it in anchors if it
        )

    conditional = {}
    for body in doctree.findall(op_body):
        if conditions := conditions_of(body):
            conditional.update(dict.fromkeys(body.parent["ids"], conditions))
            if body["anchor"] == op_anchor(body["op"]):
                page.ops[body["op"]] = page.ops[body["op"]]._replace(conditions=conditions)
    for name, (home, anchor) in standard.anonlabels.items() if conditional else ():
        if home == docname and anchor in conditional:
            title = standard.labels[name][2] if name in standard.labels else None
            page.labels.append(Label(name, anchor, title, conditional[anchor]))


def labels_of(domain: TensorFlowDomain) -> Iterator[tuple[str, Label]]:
    for docname, page in sorted(domain.pages.items()):
        for label in page.labels:
            yield docname, label


def withdraw_labels(app: Sphinx, env: BuildEnvironment, *_: object) -> None:
    standard = env.domains.standard_domain
    tables: tuple[dict[str, Any], ...] = (standard.labels, standard.anonlabels)
    for docname, label in labels_of(TensorFlowDomain.of(env)):
        for table in tables:
            if table.get(label.name, ())[:2] == (docname, label.anchor):
                del table[label.name]


def publish_targets(app: Sphinx, env: BuildEnvironment) -> None:
    withdraw_labels(app, env)
    domain, standard = TensorFlowDomain.of(env), env.domains.standard_domain
    is_shown = domain.workspace.is_shown
    for docname, label in sorted(labels_of(domain), key=lambda one: one[1].is_graph_name):
        place = docname, label.anchor
        if is_shown(label.conditions) and label.name not in standard.anonlabels:
            standard.anonlabels[label.name] = place
            if label.title is not None:
                standard.labels[label.name] = (*place, label.title)

    index = env.domains.index_domain.entries
    for docname, page in domain.pages.items():
        if conditional := {index_entry(op): one for op, one in page.ops.items() if one.conditions}:
            index[docname] = [entry for entry in index[docname] if entry not in conditional]
            index[docname] += [
                entry for entry, one in conditional.items() if is_shown(one.conditions)
            ]


class DropExcluded(SphinxPostTransform):
    """Sphinx resolves links before it drops blocks. A link that isn't shown must not warn."""

    default_priority = 5

    def run(self, **kwargs: Any) -> None:
        domain = TensorFlowDomain.of(self.env)
        is_shown, catalog = domain.workspace.is_shown, domain.catalog
        hidden = {one.name for _, one in labels_of(domain) if not is_shown(one.conditions)}
        if not (hidden or catalog.hidden_ops):
            return
        for link in [*self.document.findall(pending_xref)]:
            target = link.get("reftarget", "")
            is_to_hidden = (
                nodes.fully_normalize_name(target) in hidden
                or link.get("reftargetid") in hidden
                or target.partition(":")[0] in catalog.hidden_graphs
                or target.removeprefix(OP_PREFIX).partition(".")[0] in catalog.hidden_ops
            )
            if is_to_hidden and not is_shown(conditions_of(link)):
                link.parent.remove(link)
