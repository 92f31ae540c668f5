"""Times each case beside its peer, cold, and prints CPU time, peak memory and the ratios."""

import argparse
import compileall
import sys
from pathlib import Path

from bench import cases
from bench.measure import best_of

from sphinxext import tfops


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only cases with this in their name")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of this many counts")
    parser.add_argument("--survey", action="store_true", help="time every format and builder")
    parser.add_argument("--source", type=Path, action="append", default=[], help="for --survey")
    parser.add_argument("--inputs", type=Path, default=Path(".benchmark"), help="keeps 1.5 GB")
    arguments = parser.parse_args()
    # As pip does when it installs a package, and has done for the peers.
    compileall.compile_dir(Path(tfops.__file__).parent, quiet=1)
    inputs = cases.Inputs(arguments.inputs)

    if arguments.survey:
        jobs = [*cases.survey(inputs, arguments.source)]
        inputs.make()
        for name, job in jobs:
            if arguments.match in name:
                print(f"| {name} | {best_of(arguments.runs, job)[0]} |", flush=True)
        return

    chosen = [case for case in cases.targets(inputs) if arguments.match in case.name]
    inputs.make()
    print("| Case | Ours | Peer | Peer ÷ ours: time, memory | Target |\n|---|---|---|---|---|")
    all_hold = True
    for case in chosen:
        ours, peer = best_of(arguments.runs, case.ours, case.peer)
        all_hold &= (holds := case.holds(ours, peer))
        ratios = f"{peer.seconds / ours.seconds:.2f}, {peer.mebibytes / ours.mebibytes:.2f}"
        target = f"{case.target}: {'met' if holds else 'MISSED'}"
        print(
            f"| {case.name} | {ours} | {case.peer_name}: {peer} | {ratios} | {target} |", flush=True
        )
    sys.exit(not all_hold)


if __name__ == "__main__":
    main()
