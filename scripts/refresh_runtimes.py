"""Tries each op in the real converters, and records how it fares."""

import argparse
import datetime
import json
from collections import defaultdict
from pathlib import Path

from runtimes.running import more_ops_of, results_of

from sphinxext.tfops.options import RUNTIMES
from sphinxext.tfops.registry.runtimes import FOLDER, USUAL


def record(runtime: str, probes: Path) -> None:
    ops: dict[str, dict[str, str]] = defaultdict(dict)
    converter = ""
    for probe, result in results_of(runtime, "probes", probes):
        converter = result.get("converter", converter)
        cases = ops[probe["op"]]
        if result["standing"] != cases.get(USUAL):
            cases[probe["case"]] = result["standing"]
    for op, standing in more_ops_of(runtime, probes.parent).items():
        ops.setdefault(op, {USUAL: standing})
    head = json.dumps({"converter": converter, "date": str(datetime.date.today())})
    rows = ",\n".join(f"{json.dumps(op)}: {json.dumps(ops[op])}" for op in sorted(ops))
    (FOLDER / f"{runtime}.json").write_text(f'{head[:-1]}, "ops": {{\n{rows}\n}}}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for environments, probes and results")
    parser.add_argument("runtimes", nargs="*", help="all by default")
    arguments = parser.parse_args()
    if unknown := {*arguments.runtimes}.difference(RUNTIMES):
        parser.error(f"no such runtime: {', '.join(sorted(unknown))}")
    probes = arguments.work.resolve() / "probes.jsonl"
    if not probes.exists():
        from runtimes.probes import write_probes

        probes.parent.mkdir(parents=True, exist_ok=True)
        write_probes(probes.with_suffix(".part"))
        probes.with_suffix(".part").rename(probes)
    for runtime in arguments.runtimes or RUNTIMES:
        record(runtime, probes)


if __name__ == "__main__":
    main()
