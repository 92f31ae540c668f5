"""Which releases and runtimes take a graph."""
