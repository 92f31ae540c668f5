"""Turns ops and graphs into page content, which `render.writers` then put into each format."""

from pathlib import Path

STATIC = Path(__file__).parent.parent / "static"
STYLE_SHEET = "tfops.css"
OPS_SCRIPT = "tfops_ops.js"
#: The last calls on what the others have set up.
SCRIPTS = ("tfops_diagram.js", OPS_SCRIPT, "tfops.js")
