"""Finds and opens the files of a source."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.utf8 import file_text

#: Eight times TensorFlow's Go wrappers, the largest real source. Models have their own limits.
MAX_SOURCE_BYTES = 16 << 20
MAX_FOLDER_ENTRIES = 50_000

#: What a TensorFlow checkout says about ops. Later parts win.
CHECKOUT_PARTS = (
    "tensorflow/core/ops/ops.pbtxt",
    "tensorflow/compiler/tf2xla/ops/xla_ops.cc",
    "tensorflow/go/op/wrappers.go",
    "tensorflow/core/api_def/base_api",
)
_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
CPP_SUFFIXES = frozenset({".cc", ".cpp", ".cxx", ".c++", ".cu", ".h", ".hh", ".hpp", ".inc"})
# Only to pass quickly over the rest of a project; the content still tells the kind.
_SUFFIXES = CPP_SUFFIXES | {".go", ".pbtxt", ".prototxt", ".textproto", ".txtpb", ".pb", ".binpb"}


def read_bytes(path: Path) -> bytes:
    _check_size(path)
    return path.read_bytes()


def source_text(path: Path) -> str:
    _check_size(path)
    return file_text(path)


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(
            f"the file is over {MAX_SOURCE_BYTES >> 20} MiB, the limit for a source of ops; "
            "split it, or check that it is the file you mean"
        )


def is_checkout(folder: Path) -> bool:
    return any((folder / part).exists() for part in CHECKOUT_PARTS)


def members(folder: Path) -> list[Path]:
    """The files of a folder that may define or describe ops, in the order to read them."""
    if is_checkout(folder):
        parts = [folder / part for part in CHECKOUT_PARTS]
        return [file for part in parts for file in _walk(part) or [part] if file.is_file()]
    models = [folder / name for name in _SAVED_MODEL_FILES if (folder / name).is_file()]
    return models[:1] or _walk(folder)


def _walk(folder: Path) -> list[Path]:
    entries = list(islice(_entries(folder), MAX_FOLDER_ENTRIES + 1))
    if len(entries) > MAX_FOLDER_ENTRIES:
        raise InputError(
            f"the folder holds more than {MAX_FOLDER_ENTRIES:,} files and folders, the limit; "
            "name the one inside it that has the ops"
        )
    return [
        parent / name
        for parent, name in entries
        if (name.startswith("api_def_") or name[name.rfind(".") :].lower() in _SUFFIXES)
        and not name.endswith("_test.go")
    ]


def _entries(folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file's folder and name, and each folder with no name. Hidden ones are left out."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        path = Path(parent)
        yield from ((path, name) for name in ("", *sorted(names)) if not name.startswith("."))
