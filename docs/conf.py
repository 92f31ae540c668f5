import os
import sys
from pathlib import Path

from sphinxext.tfops import __version__

sys.path.insert(0, str(Path(__file__).parent / "_ext"))

project = "sphinxext-tfops"
version = release = __version__
copyright = "the sphinxext-tfops contributors. TensorFlow's op text is by the TensorFlow Authors"
extensions = ["myst_parser", "sphinxext.tfops", "manual_directives", "example_models"]
exclude_patterns = ["_build", "_models"]
myst_heading_anchors = 2
html_theme = "furo"
html_title = project

tfops_reference = "ops"
# scripts/docs passes its arguments on through this variable.
tfops_sources = [path for path in os.environ.get("TFOPS_SOURCES", "").split(os.pathsep) if path]
tfops_installed_prose = not tfops_sources
