"""What running code can see of its machine, in a form that tells when it has changed."""

import hashlib
import os
import stat
from typing import Literal

#: A file or whether it exists, the names in a folder, or an environment variable.
Kind = Literal["path", "listing", "variable"]


def state_of(kind: Kind, name: str) -> str:
    if kind == "variable":
        return _hashed(os.environ.get(name))
    try:
        if kind == "listing":
            return _hashed(sorted(os.listdir(name)))  # noqa: PTH208
        status = os.stat(name)  # noqa: PTH116
    except (OSError, ValueError):
        return "missing"
    # A folder's own times change with files that the code never looked at.
    if stat.S_ISDIR(status.st_mode):
        return f"folder {status.st_ino}"
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _hashed(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
