"""The style sheet and script, on the pages that use them."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from sphinxext.tfops.render import STATIC

#: Set on a doctree that holds our content.
USES_ASSETS = "tfops_assets"


def add_static_folder(app: Sphinx, config: Config) -> None:
    """Before Sphinx compares the settings with the last build's, which have this folder too."""
    # First, so that a project's own file of the same name wins.
    config.html_static_path = [str(STATIC), *config.html_static_path]


def add_to_page(
    app: Sphinx,
    pagename: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    if doctree is not None and doctree.get(USES_ASSETS):
        for file in sorted(STATIC.glob("*.css")):
            app.add_css_file(file.name)
        for file in sorted(STATIC.glob("*.js")) if app.builder.name != "epub" else ():
            app.add_js_file(file.name, loading_method="defer")
