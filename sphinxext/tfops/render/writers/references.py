"""A link as a docutils node."""

from docutils import nodes

from sphinxext.tfops.render.content import Link


def reference_node(link: Link, content: nodes.Node) -> nodes.reference:
    if link.uri.startswith("#"):
        node = nodes.reference("", "", content, refid=link.uri[1:], internal=True)
    else:
        node = nodes.reference("", "", content, refuri=link.uri, internal="://" not in link.uri)
    if link.tooltip:
        node["reftitle"] = link.tooltip
    return node
