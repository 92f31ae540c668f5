"""TensorFlow ops and graphs in Sphinx documentation."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.util.typing import ExtensionMetadata

__version__ = "0.1.0"


def setup(app: "Sphinx") -> "ExtensionMetadata":
    # Sphinx runs the subpackage's setup(). The command line thus starts without importing Sphinx.
    app.setup_extension("sphinxext.tfops.sphinx")
    return {"version": __version__, "parallel_read_safe": True, "parallel_write_safe": True}
