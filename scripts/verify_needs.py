"""Checks what we say a graph needs against real releases of TensorFlow.

Each release loads one-node graphs of every op, small traced programs, and the files that you name.
A graph counts only if the TensorFlow installed here loads it. Exits with 1 if we rule out a
release that loads the graph.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from maintain import sample_graphs
from tensorflow.core.framework import op_def_pb2

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import parse_path, read_graph
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import parse_version
from sphinxext.tfops.registry.registry import Registry

LOAD_GRAPHS = Path(__file__).parent / "maintain" / "load_graphs.py"


def write_samples(folder: Path, files: Sequence[Path]) -> list[Path]:
    for group in ("files", "programs", "one-node"):
        (folder / group).mkdir()
    for index, path in enumerate(files):
        with suppress(InputError):
            graph_def = parse_path(path).graph_def
            name = f"{index}-{path.parent.name}-{path.name}.pb"
            (folder / "files" / name).write_bytes(graph_def.SerializeToString())
    sample_graphs.save_programs(folder / "programs")
    op_list = op_def_pb2.OpList.FromString((bundled.DATA / "ops.binpb").read_bytes())
    for op_def in op_list.op:
        for name, graph_def in sample_graphs.one_node_graphs(op_def):
            path = folder / "one-node" / f"{op_def.name}.{name}.pb"
            path.write_bytes(graph_def.SerializeToString())
    return sorted(folder.glob("*/*"))


def refusals(interpreter: str, paths: Sequence[Path]) -> tuple[str, list[str | None]]:
    """The interpreter's release, and why it refuses each graph, if it does."""
    child = subprocess.run(
        [interpreter, LOAD_GRAPHS],
        input="\n".join(map(str, paths)),
        env={**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"},
        capture_output=True,
        text=True,
    )
    if child.returncode:
        sys.exit(f"{interpreter} failed:\n{child.stderr[-2000:]}")
    release, *lines = child.stdout.splitlines()
    return release, [json.loads(line) for line in lines]


def compare(interpreter: str, paths: Sequence[Path]) -> int:
    """Prints each disagreement and the counts, and returns the number of false alarms."""
    release, verdicts = refusals(interpreter, paths)
    counts: Counter[tuple[str, str]] = Counter()
    for path, refusal in zip(paths, verdicts, strict=True):
        found = Analysis(read_graph(path), Registry()).survey.obstacles(parse_version(release))
        if bool(found) == bool(refusal):
            outcome = "refused, as said" if found else "loaded, as said"
        else:
            outcome = "false alarms" if found else "missed"
            reason = " ".join((refusal or found[0].text).split())
            print(f"  {release}, {outcome}: {path.name}: {reason[:200]}")
        counts[path.parent.name, outcome] += 1
    for group in sorted({group for group, _ in counts}):
        outcomes = (
            f"{n:,} {outcome}" for (of, outcome), n in sorted(counts.items()) if of == group
        )
        print(f"{release}, {group}: {'; '.join(outcomes)}", flush=True)
    return sum(n for (_, outcome), n in counts.items() if outcome == "false alarms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interpreters", nargs="+", help="Pythons, each with an old TensorFlow")
    parser.add_argument("--files", nargs="*", type=Path, default=[], help="graphs of your own")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        samples = write_samples(Path(folder), options.files)
        release, verdicts = refusals(sys.executable, samples)
        paths = [path for path, refusal in zip(samples, verdicts, strict=True) if not refusal]
        print(f"{release} loads {len(paths):,} of {len(samples):,} graphs", flush=True)
        false_alarms = sum(compare(interpreter, paths) for interpreter in options.interpreters)
    sys.exit(bool(false_alarms))


if __name__ == "__main__":
    main()
