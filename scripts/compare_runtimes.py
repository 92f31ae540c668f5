"""Compares our verdicts on some models with what the real converter does."""

import argparse
from pathlib import Path

from runtimes.running import results_of

from sphinxext.tfops.graph.analysis import Analyses
from sphinxext.tfops.graph.compat.runtimes import verdict_on
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.options import RUNTIMES
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.runtimes import Standing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", choices=RUNTIMES)
    parser.add_argument("jobs", type=Path, help="a list that runtimes/models.py wrote")
    arguments = parser.parse_args()
    analyses, agreed, taken = Analyses(Registry(())), 0, 0
    results = results_of(arguments.runtime, "models", arguments.jobs.resolve())
    for job, real in results:
        options = {"view": "summary", "outputs": tuple(job.get("outputs", ()))}
        view = analyses.of(Origin.of(Path(job["path"]), None, {})).view(options)
        verdict = verdict_on(view, arguments.runtime)
        known = (one.standing for one in verdict.obstacles if one.standing != Standing.UNKNOWN)
        ours = max(known, default=Standing.TAKEN).name.lower()
        agreed += ours == real["standing"]
        taken += real["standing"] == "taken"
        if ours != real["standing"]:
            print(f"{job['name']}: we say {ours} {verdict.blockers}; the converter says {real}")
    print(f"{agreed} of {len(results)} agree. The converter takes {taken} of them.")


if __name__ == "__main__":
    main()
