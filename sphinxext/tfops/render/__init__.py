"""Turns ops and graphs into page content, which `render.writers` then put into each format."""

from pathlib import Path

STATIC = Path(__file__).parent.parent / "static"
