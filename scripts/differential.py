"""Damages graphs at random, and compares the checks with the loaders of each graph's format.

A false alarm is a refusal of a file that every loader takes; a miss is the reverse. The exit status
is 1 if there is a false alarm, or if under 99.8% of the cases agree.
``scripts/oracle/models.py`` writes small SavedModels and MetaGraphs to damage.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Any

from oracle.damage import damaged
from oracle.loaders import Loaders

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers import parse_path
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed, node_lists
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry.registry import Registry

_SHAPE_ERROR = re.compile(
    "with input shapes:"  # TensorFlow adds this to every error of an op's shape function.
    "|_output_shapes attribute inconsistent"
    "|Shapes .* (are incompatible|are not compatible|must have)|Shapes must be equal rank"
    "|Dimension \\d+ in both shapes"
    # These come from working out a constant that a shape depends on.
    "|Unable to evaluate a constant node|Input tensor must be int32 or int64"
)

#: One case in so many has a size, a stride or an axis changed.
SHAPE_DAMAGE_EVERY = 4
LEAST_AGREEMENT = 0.998
_FORMATS = (Format.SAVED_MODEL, Format.META_GRAPH, Format.GRAPH_DEF)


class Outcome(StrEnum):
    IMPORTED = "both take it"
    REFUSED = "both refuse"
    SHAPE_MISS = "miss in shape inference"
    MISS = "other miss"
    FALSE_ALARM = "false alarm"


@dataclass(frozen=True)
class Case:
    description: str
    #: By loader, the first reason to refuse the file that each side gives.
    ours: Mapping[str, str]
    tensorflows: Mapping[str, str]

    @property
    def outcome(self) -> Outcome:
        if self.ours:
            return Outcome.REFUSED if self.tensorflows else Outcome.FALSE_ALARM
        if not self.tensorflows:
            return Outcome.IMPORTED
        is_of_shapes = any(map(_SHAPE_ERROR.search, self.tensorflows.values()))
        return Outcome.SHAPE_MISS if is_of_shapes else Outcome.MISS


@dataclass(frozen=True)
class Sample:
    """A graph, and the place where each damaged copy of it is written."""

    parsed: Parsed
    path: Path

    @classmethod
    def copied(cls, source: Path, path: Path) -> "Sample":
        parsed = parse_path(source)
        if parsed.format is Format.SAVED_MODEL:
            folder = source if source.is_dir() else source.parent
            ignore = shutil.ignore_patterns("saved_model.pb*", "fingerprint.pb")
            shutil.copytree(folder, path, ignore=ignore, copy_function=shutil.copyfile)
        if parsed.format in (Format.SAVED_MODEL, Format.META_GRAPH):
            return cls(Parsed(parsed.format, parsed.graph_def, parsed.meta_graph), path)
        return cls(Parsed(Format.GRAPH_DEF, parsed.graph_def), path)

    @property
    def message(self) -> Any:
        return self.parsed.meta_graph or self.parsed.graph_def

    def holding(self, message: Any) -> "Sample":
        if self.parsed.meta_graph is None:
            return replace(self, parsed=self.parsed._replace(graph_def=message))
        return replace(self, parsed=Parsed(self.parsed.format, message.graph_def, message))

    def write(self) -> None:
        if self.parsed.format is Format.SAVED_MODEL:
            model = new_message("SavedModel")
            model.meta_graphs.append(self.message)
            (self.path / "saved_model.pb").write_bytes(model.SerializeToString())
        else:
            self.path.write_bytes(self.message.SerializeToString())


def compare(loaders: Loaders, sample: Sample, description: str) -> Case:
    graph = graph_from_parsed(sample.parsed)
    findings = check_graph(Shapes(Program(graph, Registry())))
    ours = {str(loader): it.message for it in reversed(findings) for loader in it.refused_by}
    sample.write()
    refusals = {str(it): loaders.refusal(it, sample.path, graph.tags) for it in graph.loaders}
    return Case(description, ours, {loader: why for loader, why in refusals.items() if why})


def _is_of_shapes(number: int) -> bool:
    return number % SHAPE_DAMAGE_EVERY == 0


def damaged_cases(
    loaders: Loaders, samples: Mapping[str, Sample], seed: int, count: int
) -> Iterator[Case]:
    """A case depends only on the graphs, the seed and its own number."""
    names = sorted(samples)
    # Most rules concern functions, which few graphs have.
    weights = [4 if samples[name].parsed.graph_def.library.function else 1 for name in names]
    for number in range(count):
        random = Random(f"{seed} {number}")
        [name] = random.choices(names, weights)
        message, description = damaged(
            random, samples[name].message, in_shapes=_is_of_shapes(number)
        )
        sample = samples[name].holding(message)
        yield compare(loaders, sample, f"case {number}, {name}: {description}")


def sound_samples(
    loaders: Loaders, paths: Sequence[Path], max_nodes: int, work: Path
) -> dict[str, Sample]:
    """The graphs that TensorFlow loads. Both sides would refuse the others, whatever the damage."""
    samples = {}
    for number, path in enumerate(file for given in paths for file in _graph_paths(given)):
        try:
            sample = Sample.copied(path, work / str(number))
        except InputError as error:
            print(f"skipped {error.about(path)}")
            continue
        if sum(len(nodes) for _, nodes in node_lists(sample.parsed.graph_def)) > max_nodes:
            print(f"skipped {path.name}: over {max_nodes:,} nodes")
        elif compare(loaders, sample, path.name).tensorflows:
            print(f"skipped {path.name}: TensorFlow refuses it undamaged")
        else:
            samples[str(path) if path.name in samples else path.name] = sample
    return samples


def _graph_paths(path: Path) -> list[Path]:
    is_collection = path.is_dir() and not any(path.glob("saved_model.pb*"))
    return sorted(path.iterdir()) if is_collection else [path]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="graphs, or folders of graphs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000, help="the number of damaged graphs")
    parser.add_argument("--max-nodes", type=int, default=800, help="skip larger graphs")
    parser.add_argument("--format", type=Format, choices=_FORMATS, help="skip the other formats")
    options = parser.parse_args()

    tally: Counter[Outcome] = Counter()
    of_shapes: Counter[Outcome] = Counter()
    same_loaders = 0
    with closing(Loaders()) as loaders, tempfile.TemporaryDirectory() as work:
        graphs = sound_samples(loaders, options.paths, options.max_nodes, Path(work))
        if options.format:
            graphs = {name: it for name, it in graphs.items() if it.parsed.format is options.format}
        if not graphs or options.count < 1:
            parser.error("there is nothing to compare")
        for number, case in enumerate(damaged_cases(loaders, graphs, options.seed, options.count)):
            tally[case.outcome] += 1
            of_shapes[case.outcome] += _is_of_shapes(number)
            same_loaders += bool(case.ours) and case.ours.keys() == case.tensorflows.keys()
            if case.outcome not in (Outcome.IMPORTED, Outcome.REFUSED):
                reason = " ".join(next(iter((case.ours or case.tensorflows).values())).split())
                print(f"{case.outcome}: {case.description}\n    {reason[-400:]}", flush=True)

    agreed = tally[Outcome.IMPORTED] + tally[Outcome.REFUSED]
    print(f"\n{options.count:,} cases from {len(graphs)} graphs, seed {options.seed}")
    print(f"agreement: {agreed / options.count:.2%}")
    for outcome in Outcome:
        print(f"{outcome}: {tally[outcome]:,} ({of_shapes[outcome]:,} with a shape damaged)")
    print(f"refusals that name just the right loaders: {same_loaders:,}")
    return 1 if tally[Outcome.FALSE_ALARM] or agreed / options.count < LEAST_AGREEMENT else 0


if __name__ == "__main__":
    sys.exit(main())
