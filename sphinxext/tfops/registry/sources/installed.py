"""The prose in an installed TensorFlow's Python wrappers, which are read but never imported."""

import os
from collections.abc import Iterator
from pathlib import Path

from sphinxext.tfops import child
from sphinxext.tfops.cache import cached, fingerprint
from sphinxext.tfops.registry.model import Prose, Source

# Thousands of folders that hold no wrapper.
_PASSED_OVER = ("include", "_api", "__pycache__")


def installed_prose(cache: Path | None) -> Source:
    folder = child.tensorflow_folder()
    if folder is None:
        return Source()
    return cached(
        cache, ("installed", fingerprint(child.tensorflow_files())), lambda: _read(folder)
    )


def _read(folder: Path) -> Source:
    # Imported late: a cached result needs none of them.
    from sphinxext.tfops.registry.sources.docstrings import prose_in_module
    from sphinxext.tfops.registry.sources.mending import mend_source
    from sphinxext.tfops.registry.sources.origin import tensorflow_credit

    origin = tensorflow_credit("Python wrappers", [folder / "tools" / "pip_package" / "setup.py"])
    prose: dict[str, Prose] = {}
    for module in _wrapper_modules(folder):
        prose.update(prose_in_module(module.read_text("utf-8-sig", errors="replace"), origin))
    return mend_source(Source(prose=prose))


def _wrapper_modules(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _PASSED_OVER)
        for name in sorted(names):
            if name.startswith("gen_") and name.endswith(".py"):
                yield Path(parent, name)
