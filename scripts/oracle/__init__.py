"""Tests the graph checks against TensorFlow's own importer."""
