"""Writes the version history from the Linux x86-64 wheel of each release of TensorFlow.

The releases are 1.15 and 2.0 to that of the bundled registry. Each wheel needs a Python that it
was built for: 3.7 serves up to 2.11, and 3.11 the rest.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from maintain.history_facts import dtype_spans, history_lines
from maintain.wheels import read_wheel
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import OLDEST, parse_version, version_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--python",
        action="append",
        help="an interpreter to try; may be repeated (default: python3.7 on PATH, then this one)",
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "tfops-history"),
        help="the folder that keeps each release's registry for the next run",
    )
    parser.add_argument("--output", type=Path, default=bundled.DATA, help="the folder to write to")
    options = parser.parse_args()

    interpreters = options.python or [*filter(None, [shutil.which("python3.7")]), sys.executable]
    newest = parse_version(bundled.release().tensorflow)
    releases = [OLDEST, *((2, minor) for minor in range(newest[1] + 1))]
    wheels = {release: read_wheel(release, interpreters, options.work) for release in releases}

    numbers = {version_text(release): wheel.graph_def_version for release, wheel in wheels.items()}
    summary = {"graph_def_versions": numbers, "dtypes": dtype_spans(wheels)}
    lines = history_lines(wheels)
    (options.output / "history.json").write_bytes(json.dumps(summary, indent=1).encode() + b"\n")
    (options.output / "history.tsv").write_bytes("".join(lines).encode())
    print(f"{len(lines)} facts from {len(releases)} releases")


if __name__ == "__main__":
    main()
