"""Says what an archive holds, from the names in it. Nothing is unpacked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sphinxext.tfops.proto.keras_files import KerasFileError

# Matched against the start of the file.
_KINDS = (
    (rb"PK\x03\x04", "a zip archive"),
    (rb".{257}ustar", "a tar archive"),
    (rb"\x1f\x8b", "a gzip archive"),
    (rb"BZh\d1AY&SY", "a bzip2 archive"),
    (rb"\xfd7zXZ\x00", "an xz archive"),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard archive"),
    (rb"7z\xbc\xaf", "a 7-Zip archive"),
)
# A tar file has no index: to list it is to decompress it.
_MAX_LISTED_BYTES = 32 << 20


def explain_archive(path: Path, head: bytes) -> str:
    """What the archive is and what to give instead; nothing for any other file."""
    kind = next((kind for start, kind in _KINDS if re.match(start, head, re.DOTALL)), None)
    if kind is None:
        return ""
    names: set[str] = set()
    # Each decompressor has errors of its own; a damaged archive is still an archive.
    with suppress(Exception):
        names.update(name.rpartition("/")[2] for name in _names(path, head))
    if names & {"saved_model.pb", "saved_model.pbtxt"}:
        return f"this is a SavedModel in {kind}; unpack it and give the model's folder"
    if head.startswith(b"PK") and names & {"metadata.json", "model.weights.h5"}:
        raise KerasFileError("a Keras .keras model", path)
    if "data.pkl" in names:
        return "this is a PyTorch model; give a TensorFlow model"
    return f"this is {kind}; unpack it and give the file or folder inside"


def _names(path: Path, head: bytes) -> Iterator[str]:
    import tarfile
    import zipfile

    if head.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as zipped:
            yield from zipped.namelist()
        return
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            yield member.name
            if member.offset_data + member.size > _MAX_LISTED_BYTES:
                return
