"""Sets up ``.venv`` for the other scripts, with nothing but Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"
OLDEST_PYTHON = (3, 11)


def run(*command: object) -> None:
    """Runs a command in the checkout, and exits if it fails."""
    if status := subprocess.run([*map(str, command)], cwd=ROOT).returncode:
        sys.exit(status)


def install(extra: str) -> None:
    """Installs the package with one of its extras, unless that is already done."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Python 3.11 or later is needed.")
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not any(BIN.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-q", "-e", f".[{extra}]")
    stamp.write_text(wanted)
