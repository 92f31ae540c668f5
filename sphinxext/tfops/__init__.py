"""TensorFlow ops and graphs in Sphinx documentation."""

__version__ = "0.1.0"
