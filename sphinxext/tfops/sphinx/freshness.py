"""Decides what to read and to write again, and runs the steps that need all documents read."""

import json
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.cache import digest
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.links import is_generated
from sphinxext.tfops.sphinx.warnings import Cause, warn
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
    if any(domain.pages[name].graphs for name in pending):
        _analyse_graphs(domain, pending)
    for name in pending:
        domain.pages[name].nodes = domain.pages[name].nodes or {}
    domain.forget_derived()
    if pending:
        _warn_of_duplicates(domain)

    written = {}
    with suppress(OSError, ValueError):
        written = json.loads(_stamp_file(app).read_bytes())
    stamps = _stamps(domain)
    return [
        name
        for name in stamps
        if not isinstance(written, dict) or written.get(name) != stamps[name]
    ]


def note_written(app: Sphinx, error: Exception | None) -> None:
    """Recorded per output folder and only at the end, so that an interrupted build mends itself."""
    if error is None:
        path = _stamp_file(app)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(_stamps(TensorFlowDomain.of(app.env))), encoding="utf-8")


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
    for_all = digest((catalog.ops, catalog.graphs))
    for_users = (for_all, domain.workspace.fingerprint, _page_sources(domain))
    return {
        name: digest((for_users, domain.pages[name].inputs)) if name in domain.pages else for_all
        for name in sorted(domain.env.found_docs)
    }


def _analyse_graphs(domain: TensorFlowDomain, docnames: list[str]) -> None:
    from sphinxext.tfops.registry.history import parse_version
    from sphinxext.tfops.sphinx.graph_warnings import analyse

    given, target = domain.env.config.tfops_target_version, None
    try:
        if isinstance(given, float):
            raise InputError(f'write it as a string, "{given}": as numbers, 2.1 and 2.10 are equal')
        target = parse_version(str(given)) if given else None
    except InputError as error:
        warn(Cause.CONFIG, f"tfops_target_version: {error}", f"{domain.workspace.conf_file}:")
    for docname in docnames:
        analyse(domain, docname, target)


def _warn_of_duplicates(domain: TensorFlowDomain) -> None:
    graph_names: dict[str, str] = {}
    for docname, page in sorted(domain.pages.items()):
        for name, section in page.ops.items():
            first = domain.catalog.ops[name]
            if first != docname and not is_generated(docname, domain.env.config.tfops_reference):
                message = f"{name} is also documented in {first}; add :no-index: to one"
                warn(Cause.DUPLICATE, message, section.location)
        for request in page.graphs:
            if request.name in graph_names:
                message = f"a graph in {graph_names[request.name]} is also named {request.name!r}"
                warn(Cause.DUPLICATE, f"{message}; rename one", request.location)
            elif request.name:
                graph_names[request.name] = docname
