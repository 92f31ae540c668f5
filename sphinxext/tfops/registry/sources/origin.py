"""Credits TensorFlow for the prose that is its own."""

import re
from pathlib import Path

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.sources.files import CHECKOUT_PARTS, source_text

# A source that describes this many built-in ops is TensorFlow's own, whose smallest has 41.
_MANY_OPS = 30
# Where a checkout states its version, newest place first.
_VERSION_FILES = ("tensorflow/tf_version.bzl", "tensorflow/tools/pip_package/setup.py")
_VERSION = re.compile(r"""^(?:TF)?_VERSION = ["'](\d[\w.+-]*)["']""", re.MULTILINE)


def tensorflow_credit(what: str, version_files: list[Path]) -> str:
    """``TensorFlow 2.21.0's api_def files (Apache-2.0)``, with the version if a file states it."""
    for file in version_files:
        if file.is_file() and (version := _VERSION.search(source_text(file))):
            return f"TensorFlow {version[1]}'s {what} (Apache-2.0)"
    return f"TensorFlow's {what} (Apache-2.0)"


def checkout_version_files(path: Path) -> list[Path]:
    """Nothing unless `path` is a TensorFlow checkout or lies in a part of one that we read."""
    for part in CHECKOUT_PARTS:
        root, found, _ = f"{path.absolute().as_posix()}/".partition(f"/{part}/")
        if found or (path / part).exists():
            return [(Path(f"{root}/") if found else path) / name for name in _VERSION_FILES]
    return []


def credit(source: Source, path: Path, what: str) -> Source:
    """Custom ops keep the name of their file, even among TensorFlow's."""
    version_files = checkout_version_files(path)
    names = source.prose.keys() if version_files else source.prose.keys() & bundled.names().keys()
    if not version_files and len(names) < _MANY_OPS:
        return source
    origin = tensorflow_credit(what, version_files)
    credited = {name: source.prose[name]._replace(origin=origin) for name in sorted(names)}
    return source._replace(prose={**source.prose, **credited})
