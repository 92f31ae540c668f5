"""Runs a command cold, and measures it with its children. Needs a Unix."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


Job = Callable[[], Cost]


def run_python(*arguments: object, worst_status: int = 0) -> Cost:
    """CPU time, and the peak memory of the largest process."""
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if not 0 <= process.returncode <= worst_status or b"Traceback" in _tail(errors):
            sys.exit(f"{' '.join(command)} failed:\n{_tail(errors).decode()}")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def _tail(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()[-4000:]


def python(*arguments: object) -> Job:
    return lambda: run_python(*arguments)


def tfops(*arguments: object) -> Job:
    """Exit status 1 is a verdict: something changed, or stops a converter."""
    return lambda: run_python("-m", "sphinxext.tfops", *arguments, worst_status=1)


def sphinx(
    pages: Mapping[str, str],
    *,
    builder: str = "html",
    is_rebuild: bool = False,
    **settings: object,
) -> Job:
    """A whole build in Furo. `pages` are by file name, without their titles."""
    settings = {"extensions": ["sphinxext.tfops"], "html_theme": "furo", **settings}

    def build() -> Cost:
        root = Path(tempfile.mkdtemp())
        try:
            (root / "conf.py").write_text("".join(f"{k} = {v!r}\n" for k, v in settings.items()))
            for name, text in pages.items():
                (root / name).write_text(f"{name}\n{'=' * len(name)}\n\n{text}\n", "utf-8")
            os.environ["XDG_CACHE_HOME"] = str(root / "_cache")
            command = ("-m", "sphinx", "-q", "-b", builder, root, root / "_build")
            cost = run_python(*command)
            return run_python(*command) if is_rebuild else cost
        finally:
            shutil.rmtree(root)

    return build


def best_of(runs: int, *jobs: Job) -> list[Cost]:
    """Takes turns, so that a busy moment doesn't fall on one job alone."""
    rounds = [[job() for job in jobs] for _ in range(runs)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]
