"""Prints a seeded random sample of the bundled notes, to be checked against TensorFlow."""

import argparse
import random

from sphinxext.tfops.registry import notes
from sphinxext.tfops.registry.categories import CUSTOM, TITLES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument(
        "--tables", nargs="+", default=["ops", "inputs", "outputs", "attrs", "values"]
    )
    arguments = parser.parse_args()
    lines = [
        f"{file}.toml [{table}] {key}: {note}"
        for file in (notes.SHARED, *TITLES)
        if file != CUSTOM
        for table in arguments.tables
        for key, note in notes.table(file, table).items()
    ]
    print(*sorted(random.Random(arguments.seed).sample(lines, arguments.count)), sep="\n")


if __name__ == "__main__":
    main()
