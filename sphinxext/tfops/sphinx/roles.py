"""``:tfop:`` and ``:tfnode:``."""

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.roles import XRefRole

from sphinxext.tfops.sphinx.domain import TensorFlowDomain


class ReferenceRole(XRefRole):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        self.name = f"tf:{self.kind}"
        # The page now depends on the sources: they decide its tooltips and warnings.
        TensorFlowDomain.of(self.env).page(self.env.docname)
        return super().run()

    def result_nodes(
        self, document: nodes.document, env: BuildEnvironment, node: nodes.Element, is_ref: bool
    ) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        # Sphinx's own class, "tf-op" or "tf-node", is that of a whole entry.
        for text in node.findall(nodes.literal):
            text["classes"] = ["xref", "tf", f"tf-{self.kind}-ref"]
        return [node], []

    def process_link(
        self,
        env: BuildEnvironment,
        refnode: nodes.Element,
        has_explicit_title: bool,
        title: str,
        target: str,
    ) -> tuple[str, str]:
        target = " ".join(target.split())
        if not has_explicit_title:
            # As elsewhere in Sphinx, "~" shows only the last part.
            shown = title.removeprefix("~")
            shown = shown.split(":", 1)[-1] if self.kind == "node" else shown
            separator = "/" if self.kind == "node" else "."
            title = shown.rpartition(separator)[2] if title.startswith("~") else shown
        return title, target.removeprefix("~")


def resolve_undocumented_op(
    app: Sphinx, env: BuildEnvironment, node: pending_xref, contnode: nodes.Element
) -> nodes.Element | None:
    """Lets ``:any:`` reach an op that no page documents, when nothing else has its name."""
    if node.get("reftype") != "any":
        return None
    links = TensorFlowDomain.of(env).links(app.builder, node.get("refdoc", ""))
    link = links(node["reftarget"])
    return links.wrap(link, contnode) if link else None
