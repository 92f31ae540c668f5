"""Sets up a converter's environment, and has it do some jobs."""

import hashlib
import json
import os
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def python_for(runtime: str, work: Path) -> Path:
    """A converter with a requirements file gets an environment of its own."""
    requirements = FOLDER / f"{runtime}.txt"
    if not requirements.exists():
        return Path(sys.executable)
    home = work / f"venv-{runtime}"
    python, stamp = home / "bin" / "python", home / "installed"
    if not stamp.exists() or stamp.read_text() != requirements.read_text():
        venv.create(home, with_pip=True)
        # The file names every package: the converters' own requirements are far wider.
        install = ["-m", "pip", "install", "-q", "--no-deps", "-r", str(requirements)]
        subprocess.run([python, *install], check=True)
        stamp.write_text(requirements.read_text())
    return python


def results_of(runtime: str, kind: str, jobs: Path) -> list[tuple[Any, Any]]:
    """Each job with its result. Results are kept beside the jobs, so a run can be resumed."""
    wanted = [*map(json.loads, jobs.read_text().splitlines())]
    results = _results_file(runtime, jobs)
    results.touch()
    python = python_for(runtime, jobs.parent)
    command = [str(python), "-m", "runtimes.trials", runtime, kind, str(jobs), str(results)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, FOLDER.parents[:2]))}
    with results.with_suffix(".log").open("a") as log:
        while results.read_text().count("\n") < len(wanted):
            run = subprocess.run(command, cwd=jobs.parent, env=environment, stdout=log, stderr=log)
            # A signal is the converter's crash, or its time running out. An exception is our own.
            # The space is the mark that `trials` writes as it starts a job.
            if run.returncode < 0 and results.read_text().endswith(" "):
                with results.open("a") as file:
                    file.write(json.dumps({"standing": "refused", "crashed": True}) + "\n")
            elif results.read_text().count("\n") < len(wanted):
                sys.exit(f"The trial failed; see {log.name}")
    return [*zip(wanted, map(json.loads, results.read_text().splitlines()), strict=False)]


def more_ops_of(runtime: str, work: Path) -> dict[str, str]:
    """The standings that the converter's `more_ops` gives. It is asked anew each time."""
    jobs = work / "more_ops.jsonl"
    jobs.write_text("{}\n")
    _results_file(runtime, jobs).unlink(missing_ok=True)
    [(_, result)] = results_of(runtime, "more_ops", jobs)
    if "ops" not in result:
        sys.exit(f"more_ops failed; see {_results_file(runtime, jobs).with_suffix('.log')}")
    return dict(result["ops"])


def _results_file(runtime: str, jobs: Path) -> Path:
    """Named for the jobs and the converter's version, so that no run resumes another's results."""
    requirements = FOLDER / f"{runtime}.txt"
    version = requirements.read_text() if requirements.exists() else _installed_tensorflow()
    digest = hashlib.sha256(jobs.read_bytes() + version.encode()).hexdigest()[:8]
    return jobs.with_name(f"{jobs.stem}-{runtime}-{digest}.jsonl")


def _installed_tensorflow() -> str:
    wheels = metadata.packages_distributions().get("tensorflow", ())
    return " ".join(sorted(map(metadata.version, wheels)))
