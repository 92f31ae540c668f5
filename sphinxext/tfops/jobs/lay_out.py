"""Lays out a diagram with the Graphviz that pygraphviz bundles.

The request lists DOT sources, the best first. The first that is narrow enough is taken, or else
the narrowest.
"""

import json
import sys
from pathlib import Path

import pygraphviz


def main(result: str, request: str, output_format: str, max_width: str) -> None:
    tried = []
    for source in json.loads(Path(request).read_bytes()):
        graph = pygraphviz.AGraph(string=source, strict=False)
        layout = graph.draw(format="json0", prog="dot")
        width = float(json.loads(layout)["bb"].split(",")[2])
        tried.append((width, source, layout))
        if width <= float(max_width):
            break
    _, source, drawn = min(tried)
    if output_format != "json0":
        drawn = pygraphviz.AGraph(string=source, strict=False).draw(
            format=output_format, prog="dot"
        )
    Path(result).write_bytes(drawn)


if __name__ == "__main__":
    main(*sys.argv[1:])
