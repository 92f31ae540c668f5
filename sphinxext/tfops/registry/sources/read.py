"""Reads any source of ops, telling its kind by its content."""

from collections.abc import Callable
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.model import Op, Source


def read_source(path: Path, known: Callable[[str], Op | None], cache: Path | None = None) -> Source:
    """What the file or folder says about ops. `known` gives the definitions of earlier layers."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from None
    if "REGISTER_OP" in text:
        from sphinxext.tfops.registry.sources.cpp import read_cpp

        return read_cpp(path)
    from sphinxext.tfops.proto.text import parse_text
    from sphinxext.tfops.registry.opdef import source_from_protos

    return source_from_protos(parse_text(text, "OpList").op, path.name)


def source_files(path: Path) -> list[Path]:
    """The files and folders on which the result of `read_source` depends."""
    return [path, *sorted(path.rglob("*"))] if path.is_dir() else [path]
