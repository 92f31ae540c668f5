"""Compares the layers that are found in Keras models, exported and frozen, with Keras's own.

A layer with weights agrees if its name, kind, output shape and count of parameters all do.
Exits with 1 if fewer than 98% agree. For Keras 2, install tf_keras and set TF_USE_LEGACY_KERAS=1.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from oracle import keras_layers, keras_models

REQUIRED = 0.98


def main() -> int:
    names = [*keras_models.MODELS, *keras_models.APPLICATIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=names, help=f"of: {', '.join(names)}")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the exports for next time")
    arguments = parser.parse_args()
    if unknown := {*arguments.models}.difference(names):
        parser.error(f"no such model: {', '.join(sorted(unknown))}")
    total = wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.models:
            listing = folder / f"{name}.json"
            if not listing.exists():
                keras_layers.export(name, folder / name)
            expected = json.loads(listing.read_text("utf-8"))["layers"]
            for path in filter(Path.exists, (folder / name, folder / f"{name}.pb")):
                total += sum(layer["parameters"] > 0 for layer in expected)
                for layer, found in keras_layers.differences(path, expected):
                    wrong += 1
                    print(f"{path.name}\n  Keras: {layer}\n  found: {found}")
    print(f"{total - wrong:,} of {total:,} layers with weights agree ({1 - wrong / total:.2%})")
    return int(1 - wrong / total < REQUIRED)


if __name__ == "__main__":
    sys.exit(main())
