"""Records the ops that TensorFlow.js can run, from each release of its executor. Needs npm."""

import argparse
import json
import re
import subprocess
import tarfile
from pathlib import Path

from sphinxext.tfops.registry.history import parse_version
from sphinxext.tfops.registry.tfjs import FILE, OLDEST

PACKAGE = "@tensorflow/tfjs-converter"
#: The executors of these categories return a promise.
_ASYNC = ("control", "dynamic", "hash_table")
_MAPPING = re.compile(r"'tfOpName': '(\w+)',\s*'category': '(\w+)'(.*?)(?='tfOpName'|\];)", re.S)
_INPUT = re.compile(r"'start': (\d+),\s*'name': '(\w+)'")


def _npm(*arguments: str, folder: Path) -> str:
    return subprocess.check_output(["npm", *arguments], cwd=folder, text=True)


def _releases(work: Path) -> list[str]:
    """The first of each minor version, oldest first."""
    versions = json.loads(_npm("view", PACKAGE, "versions", "--json", folder=work))
    found = [it.removesuffix(".0") for it in versions if re.fullmatch(r"\d+\.\d+\.0", it)]
    return sorted((it for it in found if parse_version(it) >= OLDEST), key=parse_version)


def _bundle(release: str, work: Path) -> str:
    """The bundle holds only the lists of ops that the executor really consults."""
    archive = work / f"tensorflow-tfjs-converter-{release}.0.tgz"
    if not archive.exists():
        _npm("pack", "--silent", f"{PACKAGE}@{release}.0", folder=work)
    with tarfile.open(archive) as opened:
        file = opened.extractfile("package/dist/tf-converter.es2017.js")
        assert file
        return file.read().decode().replace('"', "'")


def _ops(bundle: str) -> dict[str, dict[str, object]]:
    ops: dict[str, dict[str, object]] = {}
    for op, category, mapping in _MAPPING.findall(bundle):
        if case := re.search(rf"case '{op}':.*?\breturn\b.*?;", bundle, re.S):
            read = [at for at, name in _INPUT.findall(mapping) if f"Value('{name}'" in case[0]]
            inputs = max(map(int, read), default=-1) + 1
            ops[op] = {"inputs": inputs, "is_async": category in _ASYNC}
    return ops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the downloads")
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    releases = _releases(work)
    ops: dict[str, dict[str, object]] = {}
    for release in releases:
        found = _ops(_bundle(release, work))
        ops = {op: {"since": release, **ops.get(op, {}), **found[op]} for op in sorted(found)}
    rows = ",\n".join(f"{json.dumps(op)}: {json.dumps(facts)}" for op, facts in ops.items())
    FILE.write_text(f'{{"release": "{releases[-1]}", "ops": {{\n{rows}\n}}}}\n')


if __name__ == "__main__":
    main()
