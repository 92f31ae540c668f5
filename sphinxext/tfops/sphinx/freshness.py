"""Decides which documents to read again, and which to write again."""

import json
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.cache import digest, entries, private_folder, store
from sphinxext.tfops.graph.traces import is_current_run
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.labels import labels_of
from sphinxext.tfops.sphinx.records import Page
from sphinxext.tfops.sphinx.settings import SETTINGS
from sphinxext.tfops.sphinx.workspace import Workspace, input_fingerprint, real_path


def start_build(app: Sphinx) -> None:
    domain = TensorFlowDomain.of(app.env)
    domain.workspace = Workspace(app)
    domain.forget_derived()


def remove_exposed_cache(app: Sphinx) -> None:
    """Release 0.1.0 kept traced graphs in the doctree folder, which may be inside the site."""
    for path in entries(TensorFlowDomain.of(app.env).workspace.folder):
        with suppress(OSError):
            path.unlink()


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
        or not _are_bodies_current(page)
    ]


def _are_bodies_current(page: Page) -> bool:
    """What code has read is known only to the private cache: a path may be a hidden string."""
    for place, request in enumerate(page.graphs):
        if request.body is None:
            continue
        if not request.body.exists():
            return False
        if run_id := page.run_ids.get(place):
            code, folder = request.body.text(), real_path(request.path)
            if not is_current_run(private_folder(), code, folder, run_id):
                return False
    return True


def documents_to_write(app: Sphinx, env: BuildEnvironment) -> list[str]:
    domain = TensorFlowDomain.of(env)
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
            if name not in domain.workspace.incomplete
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
    return TensorFlowDomain.of(app.env).workspace.folder / f"written-{key}.json"


def _stamps(domain: TensorFlowDomain) -> dict[str, str]:
    """For each document, a digest of all that its output depends on, besides its own text."""
    catalog = domain.catalog
    # Any document may link to an op or a node, through :any: or Markdown.
    targets = catalog.ops, catalog.graphs, [*labels_of(domain)]
    settings = [domain.env.config[name] for name in SETTINGS]
    for_all = digest(
        (targets, settings, domain.workspace.fingerprint, domain.page_sources_digest())
    )
    stamps = dict.fromkeys(sorted(domain.env.found_docs), for_all)
    for name, page in domain.pages.items():
        stamps[name] = digest((for_all, page.inputs, page.run_ids, page.has_failed))
    return stamps
