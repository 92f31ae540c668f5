"""Writes the version history from the Linux x86-64 wheel of each release of TensorFlow.

The releases are 1.15 and 2.0 to that of the bundled registry. Each wheel needs a Python that it
was built for: 3.7 serves up to 2.11, and 3.11 the rest.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from maintain import wheels
from maintain.history_facts import Wheel, dtype_spans, history_lines

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import OLDEST, Version, parse_version, version_text

# The core library registers every op but the one that is in here.
OP_LIBRARIES = "*/lite/experimental/microfrontend/python/ops/*.so"


def read_wheel(release: Version, interpreters: Sequence[str], work: Path) -> Wheel:
    op_list, numbers = (work / f"{version_text(release)}.{end}" for end in ("binpb", "json"))
    if not numbers.exists():
        with wheels.unpacked(wheels.tensorflow_requirement(release), interpreters) as wheel:
            op_list.write_bytes(wheels.registered(wheel, [*wheel.folder.glob(OP_LIBRARIES)]))
            headers = "".join(path.read_text("utf-8") for path in wheel.folder.rglob("*.h"))
        (version,) = set(re.findall(r"#define TF_GRAPH_DEF_VERSION (\d+)", headers))
        dtypes = sorted({int(number) for number in re.findall(r"\n  DT_\w+ = (\d+),", headers)})
        numbers.write_text(json.dumps([int(version), dtypes]), "utf-8")
    return Wheel(wheels.ops_of(op_list.read_bytes()), *json.loads(numbers.read_bytes()))


def main() -> None:
    options = wheels.parse_options(__doc__)
    newest = parse_version(bundled.release().tensorflow)
    releases = [OLDEST, *((2, minor) for minor in range(newest[1] + 1))]
    read = {release: read_wheel(release, options.python, options.work) for release in releases}

    numbers = {version_text(release): wheel.graph_def_version for release, wheel in read.items()}
    summary = {"graph_def_versions": numbers, "dtypes": dtype_spans(read)}
    lines = history_lines(read)
    (options.output / "history.json").write_bytes(json.dumps(summary, indent=1).encode() + b"\n")
    (options.output / "history.tsv").write_bytes("".join(lines).encode())
    print(f"{len(lines)} facts from {len(releases)} releases")


if __name__ == "__main__":
    main()
