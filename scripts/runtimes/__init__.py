"""Runs the real converters, on one-op probes and on whole models."""
