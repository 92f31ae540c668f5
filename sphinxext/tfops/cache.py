"""Results that are slow to compute, kept between builds. A damaged entry is computed again."""

import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Fingerprint = tuple[tuple[str, int, int, int], ...]
#: Past this size, a folder loses the entries that were used longest ago.
MAX_FOLDER_BYTES = 256 << 20
_DIGEST_LENGTH = 24


def private_folder() -> Path:
    """For all that comes from a graph. Sphinx's doctree folder is often published with the site."""
    from platformdirs import user_cache_path

    return user_cache_path("sphinxext-tfops", appauthor=False)


def fingerprint(paths: Iterable[Path | str]) -> Fingerprint:
    """Changes when a file is edited, appears, goes, or is replaced, even by an older one."""
    marks = []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116  (making a Path takes longer)
            marks.append((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except OSError:
            marks.append((str(path), -1, 0, 0))
    return tuple(marks)


@cache
def package_stamp() -> int:
    """Changes with this package's own files: an install from Git may keep its version number."""
    files = sorted(
        f"{folder}{os.sep}{name}"
        for folder, _, names in os.walk(Path(__file__).parent)
        if not folder.endswith("__pycache__")
        for name in names
    )
    return zlib.crc32(repr(fingerprint(files)).encode())


def digest(key: object) -> str:
    return hashlib.sha256(repr((package_stamp(), key)).encode()).hexdigest()[:_DIGEST_LENGTH]


def cached(
    folder: Path | None,
    key: object,
    compute: Callable[[], T],
    is_current: Callable[[T], bool] = lambda _: True,
) -> T:
    """`compute()`, or its stored result for the same `key`, whose repr must be stable."""
    if folder is None:
        return compute()
    result: T | None = recall(folder, key)
    if result is not None and is_current(result):
        return result
    result = compute()
    keep(folder, key, result)
    _trim(folder)
    return result


def keep(folder: Path, key: object, value: object) -> None:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    store(_entry(folder, key), hashlib.sha256(payload).digest() + payload)


def recall(folder: Path, key: object) -> Any:
    """What was kept for `key`, or None."""
    path = _entry(folder, key)
    # Unpickling can raise almost anything.
    with suppress(Exception):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            with suppress(OSError):
                os.utime(path)
            return pickle.loads(stored[32:])
    return None


def store(path: Path, data: bytes) -> None:
    """Writes the whole entry or none. One that can't be kept only costs time later."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(data)
        partial.replace(path)


def entries(folder: Path) -> list[Path]:
    """The files that `keep` wrote in `folder`, half-written ones included."""
    return [*folder.glob("[0-9a-f]" * _DIGEST_LENGTH + ".*")]


def _entry(folder: Path, key: object) -> Path:
    return folder / f"{digest(key)}.pickle"


def _trim(folder: Path) -> None:
    total = 0
    newest_first = sorted(fingerprint(entries(folder)), key=lambda mark: -mark[2])
    for name, size, _, _ in newest_first:
        total += size
        if total > MAX_FOLDER_BYTES:
            with suppress(OSError):
                Path(name).unlink()
