"""Exports the site's example models into ``_models``, when their script has changed."""

import shutil
import subprocess
import sys
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.typing import ExtensionMetadata

from sphinxext.tfops.cache import fingerprint
from sphinxext.tfops.child import tensorflow_files


def export(app: Sphinx) -> None:
    script, folder = Path(app.srcdir, "examples/export_models.py"), Path(app.srcdir, "_models")
    stamp, wanted = folder / "stamp", repr(fingerprint([script, *tensorflow_files()]))
    if stamp.exists() and stamp.read_text() == wanted:
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    result = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise ExtensionError(f"{script.name} failed:\n{result.stderr[-2000:]}")
    stamp.write_text(wanted)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("builder-inited", export)
    return {"parallel_read_safe": True}
