"""Runs TensorFlow or Graphviz in a process of its own, under a time limit."""

import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sphinxext.tfops.errors import ChildError

JOBS = Path(__file__).parent / "jobs"
_WITHOUT_TENSORFLOW = ("lay_out",)
#: TensorFlow 2.22.1 allows NumPy 2.6, but fails to import with it.
_INSTALL = 'pip install tensorflow-cpu "numpy<2.6"'
#: The default time limits.
TENSORFLOW_SECONDS = 300
LAYOUT_SECONDS = 20


def tensorflow_folder() -> Path | None:
    """Where TensorFlow is installed, found without importing it."""
    try:
        spec = importlib.util.find_spec("tensorflow")
    except ValueError:  # A mock, as autodoc_mock_imports leaves, has no spec.
        return None
    return Path(spec.origin).parent if spec and spec.origin else None


def tensorflow_files() -> list[Path]:
    """Files that change when TensorFlow is installed, removed or upgraded."""
    folder = tensorflow_folder()
    return [folder / "__init__.py"] if folder else []


def run_job(
    job: str,
    arguments: Sequence[str] = (),
    *,
    purpose: str,
    seconds: float,
    request: bytes | None = None,
    cwd: Path | None = None,
) -> bytes:
    """Runs ``jobs/<job>.py RESULT_FILE *arguments`` and returns what it wrote to that file.

    A `request` is handed over in a file, whose path comes before `arguments`.
    A job that fails ends its standard error with one line that says why.
    """
    if job not in _WITHOUT_TENSORFLOW and tensorflow_folder() is None:
        raise ChildError(f"{purpose} needs TensorFlow, which is not installed: {_INSTALL}")
    environment = {"TF_CPP_MIN_LOG_LEVEL": "2", **os.environ, "PYTHONIOENCODING": "utf-8"}
    with tempfile.TemporaryDirectory() as scratch:
        result, log = Path(scratch, "result"), Path(scratch, "log")
        if request is not None:
            request_file = Path(scratch, "request")
            request_file.write_bytes(request)
            arguments = [str(request_file), *arguments]
        # -P: a module beside the job must not hide one of the user's.
        command = [sys.executable, "-P", str(JOBS / f"{job}.py"), str(result), *arguments]
        try:
            # A file, not a pipe: a grandchild that held a pipe open would outlast the limit.
            with log.open("wb") as errors:
                process = subprocess.run(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    timeout=seconds,
                    cwd=cwd,
                    env=environment,
                )
        except subprocess.TimeoutExpired:
            raise ChildError(f"{purpose} did not finish in {seconds:g} s") from None
        if process.returncode < 0:
            raise ChildError(f"{purpose} crashed (signal {-process.returncode})")
        if process.returncode or not result.exists():
            lines = log.read_text("utf-8", errors="replace").strip().splitlines()
            reason = lines[-1][:500] if process.returncode and lines else "it exited early"
            raise ChildError(f"{purpose} failed: {reason}")
        return result.read_bytes()
