"""Spares each page's sidebar the sections of every op, where it shows only titles of pages."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from sphinxext.tfops.sphinx.domain import TensorFlowDomain


def shorten_contents(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    """Sphinx copies all sections of all pages for a theme's ``toctree()``, then drops them."""
    env, whole = app.env, context.get("toctree")
    with_ops = [name for name, page in TensorFlowDomain.of(env).pages.items() if page.ops]
    if not whole or not with_ops:
        return

    def toctree(**options: Any) -> Any:
        tocs = env.tocs
        if options.get("titles_only"):
            leaves = (name for name in with_ops if name not in env.toctree_includes)
            env.tocs = {**tocs, **{name: _titles(tocs[name]) for name in leaves}}
        try:
            return whole(**options)
        finally:
            env.tocs = tocs

    context["toctree"] = toctree


def _titles(toc: nodes.bullet_list) -> nodes.bullet_list:
    if not all(isinstance(item, nodes.list_item) for item in toc.children):
        return toc
    titles = nodes.bullet_list()
    for item in toc.children:
        titles += (short := nodes.list_item())
        # Shared, not adopted: Sphinx copies it before it changes anything.
        short.children = [item.children[0]]
    return titles
