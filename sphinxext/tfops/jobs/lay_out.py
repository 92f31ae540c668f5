"""Lays out a DOT file with the Graphviz that pygraphviz bundles."""

import sys
from pathlib import Path

import pygraphviz


def main(result: str, dot_file: str, output_format: str) -> None:
    graph = pygraphviz.AGraph(string=Path(dot_file).read_text("utf-8"), strict=False)
    Path(result).write_bytes(graph.draw(format=output_format, prog="dot"))


if __name__ == "__main__":
    main(*sys.argv[1:])
