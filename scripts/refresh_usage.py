"""Counts how many of the given graphs use each op, which is how a search ranks ops."""

import argparse
from collections import Counter
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.lookup import USAGE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", type=Path)
    counts: Counter[str] = Counter()
    total = 0
    for path in parser.parse_args().graphs:
        try:
            counts.update({node.op for node in read_graph(path).all_nodes()} & {*bundled.names()})
            total += 1
        except InputError as error:
            print(error.about(path))
    if not total:
        parser.error("no graph could be read, so the counts stay as they are")
    rows = (f"{op}\t{count}\n" for op, count in sorted(counts.items()))
    head = f"# How many of {total} graphs use each op. Written by scripts/refresh_usage.py.\n"
    USAGE.write_bytes((head + "".join(rows)).encode())


if __name__ == "__main__":
    main()
