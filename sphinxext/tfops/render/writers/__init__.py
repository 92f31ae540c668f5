"""Puts page content into a format. The writers decide nothing about what a page says."""
