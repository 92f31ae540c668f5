"""Runs the worked examples in TensorFlow, prints them, and records their results."""

import argparse
import json
import sys

from oracle.examples import run_example

from sphinxext.tfops.registry.examples import FOLDER, sources


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("categories", nargs="*", help="all by default")
    given, failures = parser.parse_args().categories, 0
    known = sorted(path.stem for path in FOLDER.glob("*.toml"))
    if unknown := {*given}.difference(known):
        parser.error(f"no file of examples for: {', '.join(sorted(unknown))}")
    for category in given or known:
        lines = []
        for op, code in sorted(sources(category).items()):
            try:
                results = run_example(op, code)
            except Exception as error:
                print(f"FAILED {op}: {' '.join(str(error).split())[:300]}")
                failures += 1
                continue
            print(op, *("  ".join(result) for result in results), sep=" | ")
            lines.append(f"{json.dumps(op)}: {json.dumps(results, ensure_ascii=False)}")
        (FOLDER / f"{category}.json").write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
