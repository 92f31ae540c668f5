"""Fetches TensorFlow's wheels and reads the registry out of them, without installing them."""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sphinxext.tfops.registry.history import Version, version_text

_DUMP_OPS = Path(__file__).with_name("dump_ops.py")
_PLATFORMS = ("manylinux2010_x86_64", "manylinux2014_x86_64", "manylinux_2_27_x86_64")
_CORE_LIBRARY = "*/python/_pywrap_tensorflow_internal.so"
# The one op library that importing TensorFlow loads. The core library has tf2xla's ops too.
_OP_LIBRARIES = "*/lite/experimental/microfrontend/python/ops/*.so"
_WANTED = re.compile(r"\.so[.\d]*$|/core/(public/version|framework/types\.pb)\.h$")


@dataclass(frozen=True, slots=True)
class Wheel:
    """What one release's wheel says of itself."""

    graph_def_version: int
    dtype_numbers: list[int]
    op_list: bytes


def python_version(interpreter: str) -> str:
    code = "import sys; print(*sys.version_info[:2], sep='.')"
    return subprocess.check_output([interpreter, "-c", code], text=True).strip()


def download(requirement: str, interpreters: Sequence[str], folder: Path) -> tuple[Path, str]:
    """The newest wheel that meets the requirement for the first interpreter that has one."""
    command = [sys.executable, "-m", "pip", "download", requirement, "--dest", str(folder)]
    command += ["--no-deps", "--no-cache-dir", "--only-binary=:all:"]
    command += [f"--platform={platform}" for platform in _PLATFORMS]
    for interpreter in interpreters:
        pip = subprocess.run(
            [*command, "--python-version", python_version(interpreter)], capture_output=True
        )
        if pip.returncode == 0:
            return next(folder.glob("*.whl")), interpreter
    sys.exit(f"No wheel of {requirement} suits {', '.join(interpreters)}; add a --python.")


def _extract(version: Version, interpreters: Sequence[str], kept: Path) -> None:
    name = "tensorflow-cpu" if version >= (2, 1) else "tensorflow"
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        folder = Path(scratch)
        wheel, interpreter = download(f"{name}=={version_text(version)}.*", interpreters, folder)
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder, filter(_WANTED.search, archive.namelist()))
        libraries = [*folder.glob(_CORE_LIBRARY), *folder.glob(_OP_LIBRARIES)]
        subprocess.run([interpreter, _DUMP_OPS, kept.with_suffix(".binpb"), *libraries], check=True)
        headers = "".join(path.read_text("utf-8") for path in folder.rglob("*.h"))
    (graph_def_version,) = set(re.findall(r"#define TF_GRAPH_DEF_VERSION (\d+)", headers))
    facts = {
        "wheel": wheel.name,
        "graph_def_version": int(graph_def_version),
        "dtype_numbers": sorted({int(n) for n in re.findall(r"\n  DT_\w+ = (\d+),", headers)}),
    }
    kept.write_text(json.dumps(facts), "utf-8")


def read_wheel(version: Version, interpreters: Sequence[str], work: Path) -> Wheel:
    """Reads the release's newest patch, or what an earlier run kept of it in `work`."""
    kept = work.resolve() / f"{version_text(version)}.json"
    if not kept.exists():
        work.mkdir(parents=True, exist_ok=True)
        _extract(version, interpreters, kept)
    facts = json.loads(kept.read_bytes())
    op_list = kept.with_suffix(".binpb").read_bytes()
    return Wheel(facts["graph_def_version"], facts["dtype_numbers"], op_list)
