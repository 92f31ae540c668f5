"""Readers of op definitions and op prose, one per kind of source."""
