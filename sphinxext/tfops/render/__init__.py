"""Turns ops and graphs into page content, which `render.writers` then put into each format."""
