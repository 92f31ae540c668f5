"""Results that are slow to compute, kept between builds. A damaged entry is computed again."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from sphinxext.tfops import __version__

T = TypeVar("T")
Fingerprint = tuple[tuple[str, int, int, int], ...]


def fingerprint(paths: Iterable[Path]) -> Fingerprint:
    """Changes when a file is edited, appears, goes, or is replaced, even by an older one."""
    marks = []
    for path in paths:
        try:
            status = path.stat()
            marks.append((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except OSError:
            marks.append((str(path), -1, 0, 0))
    return tuple(marks)


def digest(key: object) -> str:
    return hashlib.sha256(repr((__version__, key)).encode()).hexdigest()[:24]


def cached(
    folder: Path | None,
    key: object,
    compute: Callable[[], T],
    is_current: Callable[[T], bool] = lambda _: True,
) -> T:
    """`compute()`, or its stored result for the same `key`, whose repr must be stable."""
    if folder is None:
        return compute()
    path = folder / f"{digest(key)}.pickle"
    # Unpickling can raise almost anything.
    with suppress(Exception):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            result = cast(T, pickle.loads(stored[32:]))
            if is_current(result):
                return result
    result = compute()
    payload = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
    store(path, hashlib.sha256(payload).digest() + payload)
    return result


def store(path: Path, data: bytes) -> None:
    """Writes the whole entry or none. One that can't be kept only costs time later."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(data)
        partial.replace(path)
