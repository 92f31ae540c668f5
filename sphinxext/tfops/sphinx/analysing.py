"""The phase between reading and writing, for all that needs every document read."""

from collections import defaultdict

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.labels import labels_of
from sphinxext.tfops.sphinx.warnings import Cause, some_of, warn


def analyse_pages(app: Sphinx, env: BuildEnvironment) -> None:
    domain = TensorFlowDomain.of(env)
    domain.forget_derived()
    # A graph's view depends on the ops that any page's :source: defines.
    definitions = domain.page_sources_digest()
    are_ops_new = domain.data.get("definitions") != definitions
    domain.data["definitions"] = definitions
    pending = sorted(
        name for name, page in domain.pages.items() if page.nodes is None or are_ops_new
    )
    # Not in the directive, where each parallel reader would report them again.
    for path in (path for name in pending for path in domain.pages[name].sources):
        domain.workspace.report_diagnostics(domain.workspace.source(path))
    for name in pending:
        if domain.pages[name].graphs:
            from sphinxext.tfops.sphinx.graphs import check_graphs

            check_graphs(domain, name)
        if domain.pages[name].diffs:
            from sphinxext.tfops.sphinx.diffs import check_diffs

            check_diffs(domain, name)
        domain.pages[name].nodes = domain.pages[name].nodes or {}
    domain.forget_derived()
    # What is a duplicate depends on the builder, if blocks are conditional.
    if pending or any(label.conditions for _, label in labels_of(domain)):
        _warn_of_duplicates(domain)


def _warn_of_duplicates(domain: TensorFlowDomain) -> None:
    graph_names: dict[str, str] = {}
    is_shown = domain.workspace.is_shown
    for docname, page in sorted(domain.pages.items()):
        repeated = defaultdict(list)
        for name, section in page.ops.items():
            if not is_shown(section.conditions):
                continue
            first = domain.catalog.ops[name]
            if first != docname and docname not in domain.data["generated"]:
                repeated[section.location, first].append(name)
        for (location, first), names in repeated.items():
            message = f"{first} also documents {some_of(names)}; add :no-index: to one"
            warn(Cause.DUPLICATE, message, location)
        for request in (one for one in page.graphs if is_shown(one.conditions)):
            if request.name in graph_names:
                message = f"a graph in {graph_names[request.name]} is also named {request.name!r}"
                warn(Cause.DUPLICATE, f"{message}; rename one", request.location)
            elif request.name:
                graph_names[request.name] = docname
