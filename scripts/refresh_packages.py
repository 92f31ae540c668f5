"""Writes the table of ops that other packages register, from their Linux x86-64 wheels.

Each library of each wheel is loaded into the TensorFlow that it was built for.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from maintain import wheels

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import Version
from sphinxext.tfops.registry.packages import Package

TEXT = Package("TensorFlow Text", "tensorflow-text", "tensorflow_text", "import tensorflow_text")
IO = Package(
    "TensorFlow IO",
    "tensorflow-io",
    "tensorflow_io",
    "from tensorflow_io.python.ops import core_ops, golang_ops; dir(core_ops)",
)
IO_FFMPEG = IO._replace(
    title="TensorFlow IO with FFmpeg",
    statement="from tensorflow_io.python.ops import ffmpeg_ops",
)
OLD_IO = IO._replace(statement="from tensorflow_io.core.python.ops import core_ops; dir(core_ops)")
ADDONS = Package(
    "TensorFlow Addons",
    "tensorflow-addons",
    "tensorflow_addons",
    "import tensorflow_addons as tfa; tfa.register_all()",
)
FORESTS = Package(
    "TensorFlow Decision Forests",
    "tensorflow-decision-forests",
    "tensorflow_decision_forests",
    "import tensorflow_decision_forests",
)
# Each of its submodules registers its own ops.
CONTRIB = Package("tf.contrib", "tensorflow", "tensorflow.contrib")
TENSORRT = Package("TF-TRT", "tensorflow", "tensorflow", "import tensorflow")

#: Package → its version → the TensorFlow that it was built for. The newest comes first.
WHEELS: dict[Package, dict[str, Version]] = {
    TEXT: {"2.22.0": (2, 22), "2.8.2": (2, 8), "2.4.3": (2, 4), "2.1.1": (2, 1)},
    IO: {"0.37.1": (2, 16), "0.25.0": (2, 8)},
    OLD_IO: {"0.17.1": (2, 4), "0.12.0": (2, 1)},
    IO_FFMPEG: {"0.37.1": (2, 16)},
    ADDONS: {"0.23.0": (2, 15), "0.16.1": (2, 8), "0.11.2": (2, 3), "0.9.1": (2, 1)},
    FORESTS: {"1.12.0": (2, 19), "1.1.0": (2, 11), "0.2.4": (2, 8)},
    CONTRIB: {"1.15.5": (1, 15)},
    TENSORRT: {"2.17.1": (2, 17)},
}
#: Parts of TensorFlow that its later wheels lack.
RETIRED = (CONTRIB, TENSORRT)
#: Only the converter of TensorFlow.js writes these, and no wheel registers them.
BY_NAME = {Package("TensorFlow.js"): ["FusedDepthwiseConv2dNative", "Prelu"]}


def op_libraries(package: Package, folder: Path) -> list[Path]:
    pattern = "*/contrib/**/ops/*.so" if package is CONTRIB else "**/*.so"
    return [
        path
        for path in sorted(folder.glob(pattern))
        if ("ffmpeg" in path.name) == (package is IO_FFMPEG)
        and b"OpDefBuilder" in path.read_bytes()
    ]


def read_names(package: Package, version: str, interpreters: Sequence[str]) -> list[str]:
    # The libraries of Addons use CUDA's symbols, which only the wheel for GPUs has.
    base = wheels.tensorflow_requirement(WHEELS[package][version], for_gpus=package is ADDONS)
    with (
        wheels.unpacked(base, interpreters) as tensorflow,
        wheels.unpacked(f"{package.distribution}=={version}", [tensorflow.interpreter]) as wheel,
    ):
        if package is IO_FFMPEG:
            # These load only beside an old FFmpeg, so their strings are read instead.
            strings = b"".join(map(Path.read_bytes, op_libraries(package, wheel.folder)))
            return sorted({name.decode() for name in re.findall(rb"(IO>\w+)\0", strings)})
        if package is TENSORRT:
            # Its ops are what the wheel for GPUs has over the other.
            op_lists = [wheels.registered(wheel)]
        else:
            # One process for each, since some libraries register the same op.
            libraries = op_libraries(package, wheel.folder)
            op_lists = [wheels.registered(tensorflow, [path]) for path in libraries]
        own = wheels.ops_of(wheels.registered(tensorflow))
    return sorted({name for op_list in op_lists for name in wheels.ops_of(op_list)} - own.keys())


def entries(interpreters: Sequence[str], work: Path) -> Iterator[tuple[Package, list[str]]]:
    """An op that a package has dropped goes with the last version read that has it."""
    seen, titles = set(bundled.names()), set()
    for package, versions in WHEELS.items():
        for version in versions:
            kept = work / f"{package.title} {version}.json"
            if not kept.exists():
                kept.write_text(json.dumps(read_names(package, version, interpreters)), "utf-8")
            names = [name for name in json.loads(kept.read_bytes()) if name not in seen]
            seen.update(names)
            pinned = package._replace(distribution=f"{package.distribution}=={version}")
            if package.title in titles:
                yield pinned._replace(title=f"{package.title} {version}"), names
            else:
                yield pinned if package in RETIRED else package, names
            titles.add(package.title)
    yield from BY_NAME.items()


def main() -> None:
    options = wheels.parse_options(__doc__)
    found = [(package, ops) for package, ops in entries(options.python, options.work) if ops]
    table = [{"package": package._asdict(), "ops": ops} for package, ops in found]
    (options.output / "packages.json").write_bytes(json.dumps(table, indent=1).encode() + b"\n")
    for package, ops in found:
        print(f"{len(ops):4} ops from {package.title}")


if __name__ == "__main__":
    main()
