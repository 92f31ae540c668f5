"""Decides what to read and to write again, and runs the steps that need all documents read."""

import json
from collections import defaultdict
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.cache import digest, store
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.warnings import Cause, some_of, warn
from sphinxext.tfops.sphinx.workspace import Workspace, input_fingerprint


def start_build(app: Sphinx) -> None:
    domain = TensorFlowDomain.of(app.env)
    domain.workspace = Workspace(app.env, Path(app.confdir))
    domain.forget_derived()


def documents_to_read(
    app: Sphinx, env: BuildEnvironment, added: Set[str], changed: Set[str], removed: Set[str]
) -> list[str]:
    """Compares fingerprints: Sphinx's own dependencies miss a file replaced by an older one."""
    domain = TensorFlowDomain.of(env)
    workspace = domain.workspace
    pages = {name: page for name, page in domain.pages.items() if name not in removed}
    if domain.data.get("sources") != workspace.fingerprint:
        # This also reads them before parallel workers fork.
        domain.data["sources"] = workspace.fingerprint if workspace.report_configured() else None
        return [*pages]
    return [
        name
        for name, page in pages.items()
        if page.has_failed
        or any(input_fingerprint(*key) != known for key, known in page.inputs.items())
    ]


def documents_to_write(app: Sphinx, env: BuildEnvironment) -> list[str]:
    domain = TensorFlowDomain.of(env)
    domain.forget_derived()
    # A graph's view depends on the ops that any page's :source: defines.
    definitions = _page_sources(domain)
    are_ops_new = domain.data.get("definitions") != definitions
    domain.data["definitions"] = definitions
    pending = sorted(
        name for name, page in domain.pages.items() if page.nodes is None or are_ops_new
    )
    # Not in the directive, where each parallel reader would report them again.
    for path in (path for name in pending for path in domain.pages[name].sources):
        domain.workspace.report_diagnostics(domain.workspace.source(path))
    if any(domain.pages[name].graphs for name in pending):
        _analyse_graphs(domain, pending)
    for name in pending:
        domain.pages[name].nodes = domain.pages[name].nodes or {}
    domain.forget_derived()
    if pending:
        _warn_of_duplicates(domain)

    known = _known_stamps(app)
    return [name for name, stamp in _stamps(domain).items() if known.get(name) != stamp]


def finish_build(app: Sphinx, error: Exception | None) -> None:
    """Stamps only what was written, and only now, so that an interrupted build mends itself."""
    domain = TensorFlowDomain.of(app.env)
    if error is None:
        known, written = _known_stamps(app), domain.workspace.written
        stamps = {
            name: stamp if name in written else known.get(name)
            for name, stamp in _stamps(domain).items()
        }
        store(_stamp_file(app), json.dumps(stamps).encode())
    # The same application may build again.
    start_build(app)


def _known_stamps(app: Sphinx) -> dict[str, object]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_stamp_file(app).read_bytes()))
    return {}


def _stamp_file(app: Sphinx) -> Path:
    key = digest((app.builder.name, str(app.outdir)))
    return TensorFlowDomain.of(app.env).workspace.cache / f"written-{key}.json"


def _page_sources(domain: TensorFlowDomain) -> str:
    inputs = (item for page in domain.pages.values() for item in page.inputs.items())
    return digest(sorted({known for (kind, _), known in inputs if kind == "source"}))


def _stamps(domain: TensorFlowDomain) -> dict[str, str]:
    """For each document, a digest of all that its output depends on, besides its own text."""
    catalog = domain.catalog
    # Any document may link to an op or a node, through :any: or Markdown.
    for_all = digest(
        (catalog.ops, catalog.graphs, domain.workspace.fingerprint, _page_sources(domain))
    )
    return {
        name: digest((for_all, domain.pages[name].inputs)) if name in domain.pages else for_all
        for name in sorted(domain.env.found_docs)
    }


def _analyse_graphs(domain: TensorFlowDomain, docnames: list[str]) -> None:
    from sphinxext.tfops.registry.history import parse_version
    from sphinxext.tfops.sphinx.graph_warnings import analyse

    given = domain.env.config.tfops_target_version
    target = parse_version(given) if given else None
    for docname in docnames:
        analyse(domain, docname, target)


def _warn_of_duplicates(domain: TensorFlowDomain) -> None:
    graph_names: dict[str, str] = {}
    for docname, page in sorted(domain.pages.items()):
        repeated = defaultdict(list)
        for name, section in page.ops.items():
            first = domain.catalog.ops[name]
            if first != docname and docname not in domain.data["generated"]:
                repeated[section.location, first].append(name)
        for (location, first), names in repeated.items():
            message = f"{first} also documents {some_of(names)}; add :no-index: to one"
            warn(Cause.DUPLICATE, message, location)
        for request in page.graphs:
            if request.name in graph_names:
                message = f"a graph in {graph_names[request.name]} is also named {request.name!r}"
                warn(Cause.DUPLICATE, f"{message}; rename one", request.location)
            elif request.name:
                graph_names[request.name] = docname
