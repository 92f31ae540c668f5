"""The sources and registries of one build, each read once and never pickled."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.logging import get_node_location

from sphinxext.tfops.cache import digest, fingerprint
from sphinxext.tfops.child import tensorflow_files
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.sphinx.conditions import Conditions
from sphinxext.tfops.sphinx.records import InputKind
from sphinxext.tfops.sphinx.settings import warn_of_setting
from sphinxext.tfops.sphinx.warnings import Cause, Location, warn

if TYPE_CHECKING:
    from sphinxext.tfops.graph.analysis import Analyses
    from sphinxext.tfops.render.content import Box


def input_fingerprint(kind: InputKind, path: Path) -> str:
    """A digest, since the environment may be published, and an event file is named after a host."""
    files = [path]
    with suppress(InputError, OSError):
        if kind == "source":
            from sphinxext.tfops.registry.sources.read import source_files

            files = source_files(path)
        elif kind == "graph":
            from sphinxext.tfops.graph.readers.locate import candidate_files

            files = candidate_files(path)
    return digest(fingerprint(files))


def real_path(path: Path) -> Path:
    """One spelling for each file, so that it is read once. A loop of links is no error here."""
    return Path(os.path.realpath(path))


class Workspace:
    def __init__(self, app: Sphinx) -> None:
        self.config = app.config
        #: It may be published with the site, so nothing from a graph is kept in it.
        self.folder = Path(app.doctreedir) / "tfops"
        self.cache = self.folder / "sources"
        self.confdir = confdir = Path(app.confdir)
        #: Whether the build began with no environment, as with ``-E``.
        self.is_fresh = bool(app.fresh_env_used)
        self.is_shown = Conditions(app).hold
        self._configured = [
            (written, confdir / os.path.expanduser(written))  # noqa: PTH111  (pathlib's can raise)
            for written in self.config.tfops_sources
        ]
        self._read: dict[Path, Source | InputError] = {}
        self._registries: dict[tuple[Path | None, bool], Registry] = {}
        self._warned: set[tuple[str, Location]] = set()
        #: The documents that this build has handed to its writer.
        self.written: set[str] = set()
        #: Those of them that lack a diagram, which the next build tries again.
        self.incomplete: set[str] = set()
        #: Made on first use: a project without graphs never imports their code.
        self.analyses: Analyses | None = None
        #: What each diff shows, by its paths and options, from its check until it is written.
        self.diffs: dict[str, Box] = {}

    @cached_property
    def fingerprint(self) -> str:
        """Of all that every page's ops depend on."""
        marks = [input_fingerprint("source", path) for _, path in self._configured]
        installed = tensorflow_files() if self.config.tfops_installed_prose else []
        return digest((fingerprint(installed), marks))

    def _laid_over(
        self, below: Registry, paths: Sequence[Path]
    ) -> tuple[Registry, list[Source | InputError]]:
        if not paths:
            return below, []
        from sphinxext.tfops.registry.sources.read import read_layers

        return read_layers(paths, below, self.cache)

    @cached_property
    def _layers(self) -> tuple[Registry, list[Source | InputError]]:
        return self._laid_over(Registry(), [path for _, path in self._configured])

    def source(self, path: Path) -> Source | InputError:
        """What a directive's ``:source:`` holds."""
        if (path := real_path(path)) not in self._read:
            _, (self._read[path],) = self._laid_over(self._layers[0], [path])
        return self._read[path]

    def registry(self, source: Path | None = None, *, with_installed: bool = False) -> Registry:
        """The configured sources, with one more over them. Only op entries need installed prose."""
        key = (source, with_installed)
        if key not in self._registries:
            own = self.source(source) if source else None
            layers = [*self._layers[0].sources, *([own] if isinstance(own, Source) else ())]
            self._registries[key] = Registry(
                [self._installed, *layers] if with_installed else layers
            )
        return self._registries[key]

    @cached_property
    def _installed(self) -> Source:
        from sphinxext.tfops.registry.sources.installed import installed_prose

        return installed_prose(self.cache) if self.config.tfops_installed_prose else Source()

    def registry_with(self, paths: Sequence[Path]) -> Registry:
        """The configured sources, and the new ops that these add. They redefine none."""
        base = self.registry()
        added = [
            Source(ops, {name: source.prose[name] for name in ops if name in source.prose})
            for source in map(self.source, paths)
            if isinstance(source, Source)
            for ops in [{name: op for name, op in source.ops.items() if not base.op(name)}]
        ]
        return Registry([*added, *base.sources]) if added else base

    def report_configured(self) -> bool:
        """Warns of what is wrong with ``tfops_sources``. True if all could be read."""
        for (written, _), result in zip(self._configured, self._layers[1], strict=True):
            if isinstance(result, InputError):
                warn_of_setting(self.confdir, "tfops_sources", result.about(written), Cause.SOURCE)
            self.report_diagnostics(result)
        return all(isinstance(result, Source) for result in self._layers[1])

    def report_diagnostics(self, source: Source | InputError) -> None:
        for found in source.diagnostics if isinstance(source, Source) else ():
            location = f"{real_path(Path(found.path))}:{found.line or ''}"
            self.warn_once(Cause.SOURCE, found.message, location)

    def warn_once(self, cause: Cause, message: str, location: Location) -> None:
        """For what a build meets again: Sphinx copies titles, and EPUB resolves a page 4 times."""
        place = get_node_location(location) if isinstance(location, nodes.Node) else location
        if (message, place) not in self._warned:
            self._warned.add((message, place))
            warn(cause, message, location)
