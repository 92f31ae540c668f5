"""Results that are slow to compute, kept between builds. A damaged entry is computed again."""

import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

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


@cache
def package_stamp() -> int:
    """Changes with this package's own files: an install from Git may keep its version number."""
    package = Path(__file__).parent
    files = sorted(
        Path(folder, name)
        for folder, _, names in os.walk(package)
        if not folder.endswith("__pycache__")
        for name in names
    )
    return zlib.crc32(repr(fingerprint(files)).encode())


def digest(key: object) -> str:
    return hashlib.sha256(repr((package_stamp(), key)).encode()).hexdigest()[:24]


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
