"""Reads any source of ops, telling its kind by its content.

Each reader is imported when it is needed: a cached source needs none.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sphinxext.tfops.cache import Fingerprint, cached, fingerprint
from sphinxext.tfops.errors import Diagnostic, InputError
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Op, Prose, Source
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.sources import files, origin
from sphinxext.tfops.registry.sources.kinds import EXPECTED, NotASourceError, SourceKind, kind_of
from sphinxext.tfops.registry.sources.mending import mend_source

Known = Callable[[str], Op | None]

# A folder's files are read in this order: a later kind wins, and Go needs the definitions.
_CREDITED_AS = {
    SourceKind.MODEL: "op definitions",
    SourceKind.OP_LIST: "op definitions",
    SourceKind.CPP: "op registrations",
    SourceKind.GO: "Go wrappers",
    SourceKind.API_DEF: "api_def files",
}


class _Reading(NamedTuple):
    source: Source
    files: Fingerprint
    #: Each op that the reader looked up in earlier sources → the names of its members then.
    asked: Mapping[str, object]


def read_source(path: Path, known: Known, cache: Path | None = None) -> Source:
    """What a file or folder says about ops. `known` gives the definitions of earlier layers."""
    marks = fingerprint(source_files(path))

    def read() -> _Reading:
        asked = {}

        def ask(name: str) -> Op | None:
            asked[name] = _member_names(op := known(name))
            return op

        with _readable():
            source = _read_folder(path, ask) if path.is_dir() else _read_single(path, ask)
        return _Reading(source, marks, asked)

    def is_current(reading: _Reading) -> bool:
        return reading.files == marks and all(
            _member_names(known(name)) == names for name, names in reading.asked.items()
        )

    return cached(cache, ("source", str(path.absolute())), read, is_current).source


def source_files(path: Path) -> list[Path]:
    """The files on which the result of `read_source` depends; a folder's are listed afresh."""
    found = [path]
    with suppress(InputError, OSError):  # Reading the source reports these.
        found = (files.members(path) if path.is_dir() else []) or found
        found += filter(Path.exists, origin.checkout_version_files(path))
    return found


def _member_names(op: Op | None) -> object:
    return op and ([a.name for a in op.inputs], [a.name for a in op.outputs], list(op.attrs))


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"can't be read ({error.strerror}); check its path and mode") from None


def _read_single(path: Path, known: Known) -> Source:
    if not path.exists():
        raise InputError("no such file or folder; check the path")
    kind = kind_of(path)
    source = _with_kernels(
        _read_file(path, kind, known, {}), [path] if kind is SourceKind.CPP else []
    )
    return origin.credit(mend_source(source), path, _CREDITED_AS[kind])


def _with_kernels(source: Source, cpp_files: list[Path]) -> Source:
    if not cpp_files or source.ops.keys() <= bundled.names().keys():
        return source
    from sphinxext.tfops.registry.sources.cpp.kernels import read_kernels

    return source._replace(kernels=tuple(one for path in cpp_files for one in read_kernels(path)))


def _read_file(path: Path, kind: SourceKind, known: Known, earlier: Mapping[str, Prose]) -> Source:
    if kind is SourceKind.CPP:
        from sphinxext.tfops.registry.sources.cpp import read_cpp

        return read_cpp(path)
    if kind is SourceKind.GO:
        from sphinxext.tfops.registry.sources.go import read_go

        return read_go(path, known)
    if kind is SourceKind.API_DEF:
        from sphinxext.tfops.registry.sources.api_def import read_api_def

        return read_api_def(path, earlier)
    from sphinxext.tfops.registry.sources import op_lists

    return op_lists.read_model(path) if kind is SourceKind.MODEL else op_lists.read_op_list(path)


def _read_folder(folder: Path, known: Known) -> Source:
    """A file that can't be read is reported, and the others are still used."""
    diagnostics: list[Diagnostic] = []

    @contextmanager
    def reporting(path: Path) -> Iterator[None]:
        try:
            with _readable():
                yield
        except InputError as error:
            is_expected = path.relative_to(folder).as_posix() in files.CHECKOUT_PARTS
            if is_expected or not isinstance(error, NotASourceError):
                diagnostics.append(Diagnostic(str(error), str(path), error.line))

    by_kind = defaultdict(list)
    members = files.members(folder)
    for path in members:
        with reporting(path):
            by_kind[kind_of(path)].append(path)

    ops: dict[str, Op] = {}
    go_functions: dict[str, str] = {}
    layers: dict[SourceKind, dict[str, Prose]] = {}
    for kind in _CREDITED_AS:
        for path in by_kind[kind]:
            with reporting(path):
                part = _read_file(
                    path, kind, lambda n: ops.get(n) or known(n), layers.get(kind, {})
                )
                ops.update(part.ops)
                layers.setdefault(kind, {}).update(part.prose)
                go_functions.update(part.go_functions)
                diagnostics += part.diagnostics
    if not layers:
        raise _nothing_read(folder, diagnostics)
    source = Source(ops, _merge_prose(layers, folder), go_functions, tuple(diagnostics))
    code = (
        path for path in members if path.suffix.lower() in files.CPP_SUFFIXES and path.is_file()
    )
    # A test's kernels are not in the library.
    return _with_kernels(source, [path for path in code if not path.stem.endswith("_test")])


def _merge_prose(layers: dict[SourceKind, dict[str, Prose]], folder: Path) -> dict[str, Prose]:
    # Go's prose is generated from api_def's, with losses, so it adds nothing to an op in both.
    for name in layers.get(SourceKind.API_DEF, ()):
        layers.get(SourceKind.GO, {}).pop(name, None)
    sources = [
        origin.credit(mend_source(Source(prose=prose)), folder, _CREDITED_AS[kind])
        for kind, prose in layers.items()
    ]
    registry = Registry(sources)
    names = dict.fromkeys(name for source in sources for name in source.prose)
    return {name: prose for name in names if (prose := registry.prose(name))}


def _nothing_read(folder: Path, diagnostics: list[Diagnostic]) -> InputError:
    if diagnostics:
        first = diagnostics[0]
        name = Path(first.path).relative_to(folder).as_posix()
        return InputError(InputError(first.message, first.line).about(name))
    return InputError(f"no op is defined or described in this folder; {EXPECTED}")


def read_layers(
    paths: Iterable[Path], below: Registry, cache: Path | None = None
) -> tuple[Registry, list[Source | InputError]]:
    """Lays each source over those before it. One that can't be read gives its error instead."""
    results: list[Source | InputError] = []
    for path in paths:
        try:
            results.append(source := read_source(path, below.op, cache))
            below = Registry([*below.sources, source])
        except InputError as error:
            results.append(error)
    return below, results
