"""Keeps the sections of all ops out of each table of contents that would not show them.

Sphinx copies every section of every page that a table reaches, and only then drops those that
are too deep.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.sphinx.domain import TensorFlowDomain


def shorten_sidebar(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    whole = context.get("toctree")
    if not whole or not (pages := _op_pages(app.env)):
        return

    def toctree(**options: Any) -> Any:
        with _without_sections(app.env, pages if options.get("titles_only") else []):
            return whole(**options)

    context["toctree"] = toctree


def resolve_short_tables(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Other builders join the pages, or want the whole table for navigation."""
    if app.builder.name not in ("html", "dirhtml") or not (pages := _op_pages(app.env)):
        return
    for table in [*doctree.findall(addnodes.toctree)]:
        if table.get("titlesonly") or table.get("maxdepth", 0) > 0:
            detailed = _shown_with_sections(app.env, table)
            with _without_sections(app.env, [page for page in pages if page not in detailed]):
                resolved = app.env.resolve_toctree(docname, app.builder, table)
            if resolved is not None:
                table.replace_self(resolved)


def _shown_with_sections(env: BuildEnvironment, table: addnodes.toctree) -> Container[str]:
    found: set[str] = set()
    level = set() if table.get("titlesonly") else {*table["includefiles"]}
    for _ in range(min(table.get("maxdepth", 0) - 1, len(env.found_docs))):
        found |= level
        level = {inner for page in level for inner in env.toctree_includes.get(page, ())} - found
    return found


def _op_pages(env: BuildEnvironment) -> list[str]:
    """Without those that have a table of their own, which may stand inside a section."""
    pages = TensorFlowDomain.of(env).pages
    return [name for name, page in pages.items() if page.ops and name not in env.toctree_includes]


@contextmanager
def _without_sections(env: BuildEnvironment, pages: list[str]) -> Iterator[None]:
    tocs = env.tocs
    env.tocs = {**tocs, **{page: _titles(tocs[page]) for page in pages}}
    try:
        yield
    finally:
        env.tocs = tocs


def _titles(toc: nodes.bullet_list) -> nodes.bullet_list:
    if not all(isinstance(item, nodes.list_item) for item in toc.children):
        return toc
    titles = nodes.bullet_list()
    for item in toc.children:
        titles += (short := nodes.list_item())
        # Shared, not adopted: Sphinx copies it before it changes anything.
        short.children = [item.children[0]]
    return titles
