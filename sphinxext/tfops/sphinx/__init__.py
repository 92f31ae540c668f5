"""The Sphinx side: registration only.

Modules here import the readers and renderers late, so that a project which only links to ops,
or a rebuild with nothing to do, doesn't pay for them.
"""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from sphinxext.tfops import __version__
from sphinxext.tfops.cache import package_stamp
from sphinxext.tfops.sphinx import (
    analysing,
    assets,
    freshness,
    garbage,
    generating,
    labels,
    roles,
    settings,
    toctrees,
    writing,
)
from sphinxext.tfops.sphinx.directives.diff import DiffDirective
from sphinxext.tfops.sphinx.directives.graph import GraphDirective
from sphinxext.tfops.sphinx.directives.ops import OpDirective, OpIndexDirective, OpsDirective
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.placeholders import (
    html_content,
    html_name,
    visit_html_content,
    visit_html_name,
)

DIRECTIVES = {
    "tf-op": OpDirective,
    "tf-ops": OpsDirective,
    "tf-op-index": OpIndexDirective,
    "tf-graph": GraphDirective,
    "tf-graph-diff": DiffDirective,
}


def setup(app: Sphinx) -> ExtensionMetadata:
    app.require_sphinx((8, 1))
    settings.add_settings(app)
    app.add_domain(TensorFlowDomain)
    for kind in ("op", "node"):
        app.add_role_to_domain("tf", kind, roles.ReferenceRole(kind))
        # Not add_role: intersphinx's :external:tfop: looks for the role in a domain.
        app.add_role_to_domain("std", f"tf{kind}", roles.ReferenceRole(kind))
    for name, directive in DIRECTIVES.items():
        app.add_directive(name, directive)
    app.add_node(html_content, html=(visit_html_content, None))
    app.add_node(html_name, html=(visit_html_name, None))
    app.add_post_transform(labels.DropExcluded)

    app.connect("config-inited", settings.parse_settings, priority=700)
    app.connect("config-inited", assets.add_static_folder, priority=900)
    app.connect("builder-inited", freshness.start_build)
    app.connect("builder-inited", freshness.remove_exposed_cache)
    app.connect("builder-inited", generating.generate_pages)
    app.connect("env-get-outdated", freshness.documents_to_read)
    app.connect("env-before-read-docs", labels.withdraw_labels)
    # After autosectionlabel.
    app.connect("doctree-read", labels.record_targets, priority=600)
    app.connect("env-before-read-docs", garbage.collect_less_often)
    app.connect("env-updated", labels.publish_targets)
    app.connect("env-updated", analysing.analyse_pages)
    app.connect("env-updated", freshness.documents_to_write)
    # After intersphinx, which has the better target if it has one.
    app.connect("missing-reference", roles.resolve_undocumented_op, priority=900)
    app.connect("doctree-resolved", writing.fill_placeholders)
    # Last, as Sphinx itself would resolve them just after this event.
    app.connect("doctree-resolved", toctrees.resolve_short_tables, priority=1000)
    app.connect("html-page-context", assets.add_to_page)
    # Before the themes, which draw their sidebars in this event.
    app.connect("html-page-context", toctrees.shorten_sidebar, priority=100)
    app.connect("build-finished", garbage.collect_as_before)
    app.connect("build-finished", freshness.finish_build)
    return {
        "version": __version__,
        "env_version": package_stamp(),
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
