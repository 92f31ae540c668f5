"""Damages graphs at random, and compares the checks with ``tf.graph_util.import_graph_def``.

A false alarm is a refusal of a graph that TensorFlow imports; a miss is the reverse. The exit
status is 1 if there is a false alarm, or a miss that doesn't come from shape inference.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Any

from oracle.damage import damaged
from oracle.importer import Importer

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.checks.finding import Severity
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers import parse_path
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.registry.registry import Registry

_SHAPE_ERROR = re.compile(
    "with input shapes:"  # TensorFlow adds this to every error of an op's shape function.
    "|_output_shapes attribute inconsistent"
    # These come from working out a constant that a shape depends on.
    "|Unable to evaluate a constant node|Input tensor must be int32 or int64"
)


class Outcome(StrEnum):
    IMPORTED = "both import"
    REFUSED = "both refuse"
    SHAPE_MISS = "miss in shape inference"
    MISS = "other miss"
    FALSE_ALARM = "false alarm"


@dataclass(frozen=True)
class Case:
    description: str
    #: The first reason to refuse the graph that each side gives; nothing if it has none.
    ours: str
    tensorflows: str

    @property
    def outcome(self) -> Outcome:
        if self.ours:
            return Outcome.REFUSED if self.tensorflows else Outcome.FALSE_ALARM
        if not self.tensorflows:
            return Outcome.IMPORTED
        return Outcome.SHAPE_MISS if _SHAPE_ERROR.search(self.tensorflows) else Outcome.MISS


def compare(importer: Importer, graph_def: Any, description: str) -> Case:
    graph = graph_from_parsed(Parsed(Format.GRAPH_DEF, graph_def))
    findings = check_graph(Program(graph, Registry()))
    ours = next((it.message for it in findings if it.severity is Severity.REFUSED), "")
    return Case(description, ours, importer.refusal(graph_def.SerializeToString()))


def damaged_cases(
    importer: Importer, graphs: Mapping[str, Any], seed: int, count: int
) -> Iterator[Case]:
    """A case depends only on the graphs, the seed and its own number."""
    names = sorted(graphs)
    # Most rules concern functions, which few graphs have.
    weights = [4 if graphs[name].library.function else 1 for name in names]
    for number in range(count):
        random = Random(f"{seed} {number}")
        [name] = random.choices(names, weights)
        graph_def, description = damaged(random, graphs[name])
        yield compare(importer, graph_def, f"case {number}, {name}: {description}")


def sound_graphs(importer: Importer, paths: Sequence[Path], max_nodes: int) -> dict[str, Any]:
    """The graphs that TensorFlow imports. On the others, any damage would agree for nothing."""
    graphs = {}
    for path in (file for given in paths for file in _graph_paths(given)):
        try:
            graph_def = parse_path(path).graph_def
        except InputError as error:
            print(f"skipped {error.about(path)}")
            continue
        bodies = [graph_def.node, *(function.node_def for function in graph_def.library.function)]
        if sum(map(len, bodies)) > max_nodes:
            print(f"skipped {path.name}: over {max_nodes:,} nodes")
        elif importer.refusal(graph_def.SerializeToString()):
            print(f"skipped {path.name}: TensorFlow refuses it undamaged")
        else:
            graphs[str(path) if path.name in graphs else path.name] = graph_def
    return graphs


def _graph_paths(path: Path) -> list[Path]:
    is_collection = path.is_dir() and not any(path.glob("saved_model.pb*"))
    return sorted(path.iterdir()) if is_collection else [path]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="graphs, or folders of graphs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000, help="the number of damaged graphs")
    parser.add_argument("--max-nodes", type=int, default=800, help="skip larger graphs")
    options = parser.parse_args()

    tally: Counter[Outcome] = Counter()
    with closing(Importer()) as importer:
        graphs = sound_graphs(importer, options.paths, options.max_nodes)
        if not graphs or options.count < 1:
            parser.error("there is nothing to compare")
        for case in damaged_cases(importer, graphs, options.seed, options.count):
            tally[case.outcome] += 1
            if case.outcome not in (Outcome.IMPORTED, Outcome.REFUSED):
                reason = " ".join((case.ours or case.tensorflows).split())
                print(f"{case.outcome}: {case.description}\n    {reason[:400]}", flush=True)

    agreed = tally[Outcome.IMPORTED] + tally[Outcome.REFUSED]
    print(f"\n{options.count:,} cases from {len(graphs)} graphs, seed {options.seed}")
    print(f"agreement: {agreed / options.count:.2%}")
    for outcome in Outcome:
        print(f"{outcome}: {tally[outcome]:,}")
    return 1 if tally[Outcome.MISS] or tally[Outcome.FALSE_ALARM] else 0


if __name__ == "__main__":
    sys.exit(main())
