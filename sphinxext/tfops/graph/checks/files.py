"""The files beside a graph. Only ``tfops check`` looks at them, never a page."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sphinxext.tfops.graph.checks.finding import Finding, fault, listed, quoted
from sphinxext.tfops.graph.model import WEB_LOADERS, Format, Graph, Loader
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.checkpoints import shard_sizes
from sphinxext.tfops.proto.wire import DamagedError

_INDEX = "variables.index"
_SHARD = re.compile(r"variables\.data-\d{5}-of-(\d{5})", re.ASCII)
_HOLDERS = traits.VARIABLES | traits.OVERWRITES | traits.PASS_THROUGH


class Files(NamedTuple):
    #: By their paths in the model's folder.
    absent: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


def check_files(program: Program, folder: Path) -> Files:
    """Without ``variables/``, the graph was copied alone on purpose, which is no fault."""
    graph, loading = program.graph, program.graph.loading
    if graph.format is Format.TFJS:
        return _check_weight_files(graph, folder)
    if graph.format is not Format.SAVED_MODEL:
        return Files()
    restores = bool(loading.saver or loading.object_graph)
    present = {file.name for file in folder.glob("assets/*")}
    assets = {
        tensor: f"assets/{name}"
        for tensor, name in zip(loading.asset_tensors, loading.asset_files, strict=True)
        if name not in present
    }
    asset_paths = sorted(set(assets.values()))
    if not (folder / "variables").is_dir():
        return Files((*(["variables/"] if restores else []), *asset_paths))
    parts = list(_absent_parts(folder / "variables")) if restores else []
    variables = [f"variables/{name}" for name in parts]
    findings = []
    if variables:
        # Where there is no index, the C++ loader restores nothing and carries on.
        loaders = [Loader.PYTHON] if _INDEX in parts else graph.loaders
        findings.append(_half_copied(variables, loaders))
    elif restores and (shortage := _shortage(folder / "variables")):
        findings.append(fault(frozenset(graph.loaders), "short-weights", shortage))
    if assets:
        is_read = _is_read_on_loading(program, assets)
        findings.append(_half_copied(asset_paths, graph.loaders if is_read else ()))
    return Files((*variables, *asset_paths), tuple(findings))


def _check_weight_files(graph: Graph, folder: Path) -> Files:
    """With none of them, the graph was copied alone on purpose."""
    files = graph.reading.also_read
    absent = tuple(os.path.relpath(file, folder) for file in files if not os.path.isfile(file))  # noqa: PTH113
    if len(absent) == len(files):
        return Files(absent)
    if absent:
        return Files(absent, (_half_copied(absent, WEB_LOADERS),))
    size, needed = sum(file.stat().st_size for file in files), sum(graph.stored_bytes.values())
    if size >= needed:
        return Files()
    message = f"The weight files hold {size:,} bytes, but 'weightsManifest' lists {needed:,}."
    return Files((), (fault(frozenset(WEB_LOADERS), "short-weights", message),))


def _half_copied(paths: Sequence[str], loaders: Iterable[Loader]) -> Finding:
    message = f"The model is half copied: its folder lacks {listed(paths)}."
    return fault(frozenset(loaders), "missing-file", message)


def _absent_parts(variables: Path) -> Iterator[str]:
    present = {file.name for file in variables.glob("variables.*") if file.is_file()}
    if _INDEX not in present:
        yield _INDEX
    # An older export may have left shards of another count.
    counts = sorted({int(found[1]) for found in map(_SHARD.fullmatch, present) if found})
    sets = ({f"variables.data-{n:05}-of-{count:05}" for n in range(count)} for count in counts)
    yield from min((sorted(it - present) for it in sets), key=len, default=["variables.data-*"])


def _shortage(variables: Path) -> str:
    """Says which file is cut short, as by a broken download or a clone without Git LFS."""
    try:
        needed = shard_sizes((variables / _INDEX).read_bytes())
    except DamagedError:
        return f"The file 'variables/{_INDEX}' is cut short or damaged; copy it again."
    for shard, size in sorted(needed.items()):
        files = sorted(variables.glob(f"variables.data-{shard:05}-of-?????"))
        # An older export may have left shards of another count.
        if files and (held := max(file.stat().st_size for file in files)) < size:
            name = quoted(f"variables/{files[0].name}")
            return f"The file {name} holds {held:,} bytes, but its index lists {size:,}."
    return ""


def _is_read_on_loading(program: Program, tensors: Iterable[str]) -> bool:
    """Whether the init op does more with these paths than keep them in variables."""
    main = program.main

    def nodes(names: Iterable[str]) -> list[Wired]:
        found = (main.by_name.get(end.node) for name in names for end in main.endpoints(name))
        return [wired for wired in found if wired]

    takers: dict[Wired, list[Wired]] = defaultdict(list)
    for wired in reach(nodes(program.graph.loading.init_ops or ()), main.producers):
        producers = main.data_producers(wired)
        for producer in producers:
            takers[producer].append(wired)
        if wired.node.op in traits.OVERWRITES:
            takers[wired] += producers[:1]
    fed = nodes(tensors)
    return any(it.node.op not in _HOLDERS for it in reach(fed, takers.__getitem__) - {*fed})
