"""Finds the file that holds the graph, given that file or a folder."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sphinxext.tfops.errors import ChoiceError, InputError, suggestion
from sphinxext.tfops.graph.readers import events
from sphinxext.tfops.proto.formats import Syntax, identify

MAX_SUBFOLDERS = 2_000
_MAX_LISTED = 8
_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt", "model.json", "model.graphdef")
_TIME_IN_NAME = re.compile(r"tfevents\.(\d{1,18})", re.IGNORECASE | re.ASCII)
#: Newer writers follow the host with the number of the process and that of the file.
_HOST_IN_NAME = re.compile(
    r"tfevents\.\d+\.(?P<host>(?>\d{1,3}(\.\d{1,3}){3}\b|.).*(?=\.\d+\.\d)|.+?(?=(\.v2)?$))",
    re.IGNORECASE,
)


class Located(NamedTuple):
    file: Path
    #: Which version or event file it is, in words for a page.
    which: str


class _Listing(NamedTuple):
    model: Path | None
    logs: list[Path]
    subfolders: list[Path]


def graph_file(path: Path) -> Located:
    if path.is_file():
        return Located(path, _version(path))
    if not path.is_dir():
        raise InputError(_why_missing(path))
    file = _choose(path)
    if _is_log(file):
        return Located(file, _without_host(_name_in(path, file)))
    folder = file.parent.parent if _version(file) else file.parent
    subfolder = f"in {_name_in(path, folder)}" if path in folder.parents else ""
    return Located(file, " ".join(filter(None, (_version(file), subfolder))))


def candidate_files(path: Path) -> list[Path]:
    """Every file that `graph_file` may choose or depend on, found without opening any."""
    path = Path(os.path.realpath(path))
    found = _candidates(path) if path.is_dir() else ()
    return [file for files in found for file in files] or [path]


@contextmanager
def naming(file: Path, given: Path) -> Iterator[None]:
    """Makes an error about a file in the given folder say which file."""
    try:
        yield
    except InputError as error:
        if file == given or isinstance(error, ChoiceError):
            raise
        raise InputError(error.about(_name_in(given, file))) from None


def _name_in(folder: Path, path: Path) -> str:
    return os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")


def _without_host(name: str) -> str:
    """An event file is named after the machine that wrote it, and in PyTorch so is its folder."""
    folder, slash, file = name.rpartition("/")
    if not (found := _HOST_IN_NAME.search(file)):
        return name
    host = re.escape(found["host"])
    folder = re.sub(rf"(?<=\d_){host}|(?<![^\W_]){host}(?![^\W_])", "*", folder)
    return f"{folder}{slash}{file[: found.start('host')]}*{file[found.end('host') :]}"


def _is_log(file: Path) -> bool:
    return "tfevents" in file.name.lower()


def _version(file: Path) -> str:
    folder = Path(os.path.realpath(file.parent)).name
    return f"version {folder}" if folder.isdecimal() and file.name.lower() in _MODEL_FILES else ""


def _why_missing(path: Path) -> str:
    if path.exists():
        return "not a regular file; give a graph file or a SavedModel's folder"
    if path.with_name(path.name + ".meta").is_file():
        return f"this is a checkpoint's prefix; its graph is in {path.name}.meta"
    if path.is_symlink():
        return "this link leads nowhere; mend it, or give the file itself"
    siblings = [child.name for child in path.parent.iterdir()] if path.parent.is_dir() else []
    return "no such file or folder" + (suggestion(path.name, siblings) or "; check the path")


def _list(folder: Path) -> _Listing:
    with os.scandir(folder) as found:
        entries = sorted((it for it in found if it.name[0] != "."), key=lambda it: it.name)
    files = {it.name.lower(): folder / it.name for it in entries if it.is_file()}
    return _Listing(
        next((files[name] for name in _MODEL_FILES if name in files), None),
        list(filter(_is_log, files.values())),
        [folder / it.name for it in entries if it.is_dir()],
    )


def _candidates(root: Path) -> Iterator[list[Path]]:
    """For each folder, outermost first: its model's file, or its event files."""
    pending, seen = deque([root]), set()
    while pending:
        folder = pending.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        if len(seen) > MAX_SUBFOLDERS:
            raise InputError(
                f"this folder has more than {MAX_SUBFOLDERS:,} subfolders, the limit; "
                "give the model's or the run's own folder"
            )
        model, logs, subfolders = _list(folder)
        if model:
            yield [model]
            continue
        if logs:
            yield logs
        version = None if logs else _highest_version(subfolders, root)
        pending += [version] if version else subfolders


def _highest_version(subfolders: Sequence[Path], root: Path) -> Path | None:
    """TensorFlow Serving loads the highest number, and fails if that one is incomplete."""
    numbered = (folder for folder in subfolders if folder.name.isdecimal())
    versions = sorted(numbered, key=lambda folder: int(folder.name), reverse=True)
    for version in versions:
        model, logs, _ = _list(version)
        if version == versions[0] and (model or logs):
            return version
        if model:
            raise InputError(
                f"version {_name_in(root, versions[0])} has no {model.name}; finish copying it, "
                f"remove it, or give the folder of version {_name_in(root, version)}"
            )
    return None


def _choose(root: Path) -> Path:
    found: dict[Path, Path] = {}
    has_logs = False
    for files in _candidates(root):
        folder = files[0].parent
        # What lies below a run, such as its evaluation or its exports, is part of that run.
        if not any(parent in found for parent in folder.parents):
            has_logs |= _is_log(files[0])
            if file := _newest_log(files, root) if _is_log(files[0]) else files[0]:
                found[folder] = file
        if root in found:
            break
    if not found:
        raise InputError(
            f"no event file in this folder holds a graph; {events.HOW_TO_LOG}"
            if has_logs
            else "this folder holds no saved_model.pb, numbered version, model.json or event "
            "file; give the model's own folder, or a graph file"
        )
    first, *others = files = list(found.values())
    if not others:
        return first
    if all(map(_is_log, files)):
        graph = _logged_graph(first, root)
        if all(_logged_graph(other, root) == graph for other in others):
            return _newest_log(files, root) or first
    names = [_name_in(root, folder) for folder in found]
    listed = ", ".join(names[:_MAX_LISTED]) + (", …" if names[_MAX_LISTED:] else "")
    raise InputError(f"this folder holds {len(names)} runs or models; give one of them: {listed}")


def _logged_graph(log: Path, root: Path) -> object:
    with naming(log, root):
        return events.parse_events(log).graph_def


def _newest_log(logs: Sequence[Path], root: Path) -> Path | None:
    """Among those with a graph. Git doesn't keep modification times, so they play no part."""
    started = {log: _started(log) for log in logs}
    for _, same_second in groupby(sorted(logs, key=started.__getitem__)[::-1], started.get):
        graphs = []
        for log in same_second:
            with naming(log, root):
                if identify(log).syntax is Syntax.EVENTS and (graph := events.newest_graph(log)):
                    # A process numbers its event files, in their names.
                    numbers = [int(number) for number in re.findall(r"\d+", log.name)]
                    graphs.append((graph.wall_time, numbers, log))
        if graphs:
            return max(graphs)[-1]
    return None


def _started(log: Path) -> float:
    in_name = _TIME_IN_NAME.search(log.name)
    return int(in_name[1]) if in_name else events.first_wall_time(log)
