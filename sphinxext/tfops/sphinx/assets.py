"""The style sheet and scripts, on the pages that use them."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from sphinxext.tfops.registry.lookup import lookup_text
from sphinxext.tfops.render import OPS_SCRIPT, SCRIPTS, STATIC, STYLE_SHEET
from sphinxext.tfops.sphinx.domain import TensorFlowDomain

#: Set on a doctree that holds our content.
USES_ASSETS = "tfops_assets"
_INDEX_STYLE = ".indextable a { overflow-wrap: anywhere; }"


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
    # An op's name can be wider than a phone.
    if pagename.startswith("genindex") and TensorFlowDomain.of(app.env).catalog.ops:
        context["metatags"] = f"{context.get('metatags', '')}<style>{_INDEX_STYLE}</style>"
    if pagename == "search" and (ops := TensorFlowDomain.of(app.env).catalog.ops):
        lookup: dict[str, Any] = {"data-tf-lookup": lookup_text(ops)}
        app.add_js_file(OPS_SCRIPT, loading_method="defer", **lookup)
    if doctree is not None and doctree.get(USES_ASSETS):
        app.add_css_file(STYLE_SHEET)
        for script in SCRIPTS if app.builder.name != "epub" else ():
            app.add_js_file(script, loading_method="defer")
