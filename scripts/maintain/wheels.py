"""Fetches wheels and reads the ops out of their libraries, without installing them."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import Version, version_text
from sphinxext.tfops.registry.model import Op
from sphinxext.tfops.registry.opdef import op_from_proto

_DUMP_OPS = Path(__file__).with_name("dump_ops.py")
_PLATFORMS = ("manylinux2010_x86_64", "manylinux2014_x86_64", "manylinux_2_27_x86_64")
_WANTED = re.compile(r"\.so[.\d]*$|/core/(public/version|framework/types\.pb)\.h$")


@dataclass(frozen=True, slots=True)
class Unpacked:
    """A wheel's shared libraries and version headers, and a Python that can load them."""

    folder: Path
    interpreter: str


def parse_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--python",
        action="append",
        help="an interpreter to try; may be repeated (default: python3.7 on PATH, then this one)",
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "tfops-wheels"),
        help="the folder that keeps what was read from each wheel, for the next run",
    )
    parser.add_argument("--output", type=Path, default=bundled.DATA, help="the folder to write to")
    options = parser.parse_args()
    options.python = options.python or [*filter(None, [shutil.which("python3.7")]), sys.executable]
    options.work.mkdir(parents=True, exist_ok=True)
    return options


def tensorflow_requirement(release: Version, for_gpus: bool = False) -> str:
    """The release's newest patch, in the smaller wheel where there is one."""
    name = "tensorflow-cpu" if release >= (2, 1) and not for_gpus else "tensorflow"
    return f"{name}=={version_text(release)}.*"


def _download(requirement: str, interpreter: str, folder: str) -> Path | None:
    code = "import sys; print(*sys.version_info[:2], sep='.', end='')"
    python_version = subprocess.check_output([interpreter, "-c", code], text=True)
    command = [sys.executable, "-m", "pip", "download", requirement, "--dest", folder]
    command += ["--no-deps", "--no-cache-dir", "--only-binary=:all:"]
    command += ["--python-version", python_version, *(f"--platform={it}" for it in _PLATFORMS)]
    subprocess.run(command, capture_output=True)
    return next(Path(folder).glob("*.whl"), None)


@contextmanager
def unpacked(requirement: str, interpreters: Sequence[str]) -> Iterator[Unpacked]:
    """Takes the first interpreter for which there is a wheel."""
    with tempfile.TemporaryDirectory() as folder:
        for interpreter in interpreters:
            if wheel := _download(requirement, interpreter, folder):
                break
        else:
            sys.exit(f"pip got no {requirement} for {', '.join(interpreters)}; add a --python.")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder, [it for it in archive.namelist() if _WANTED.search(it)])
        wheel.unlink()
        yield Unpacked(Path(folder), interpreter)


def registered(tensorflow: Unpacked, libraries: Sequence[Path] = ()) -> bytes:
    """The OpList of a TensorFlow into which these libraries are loaded."""
    (core,) = tensorflow.folder.glob("*/python/_pywrap_tensorflow_internal.so")
    output = tensorflow.folder / "ops.binpb"
    subprocess.run([tensorflow.interpreter, _DUMP_OPS, output, core, *libraries], check=True)
    return output.read_bytes()


def ops_of(op_list: bytes) -> dict[str, Op]:
    message = new_message("OpList")
    message.ParseFromString(op_list)
    return {proto.name: op_from_proto(proto) for proto in message.op}
