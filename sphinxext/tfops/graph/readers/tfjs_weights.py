"""The weights of a TensorFlow.js model: their sizes, and the values of the smallest.

Shapes, paddings and axes are stored with the weights. Only those few bytes are read.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.readers.json_keys import check_keys
from sphinxext.tfops.proto.formats import LFS_POINTER
from sphinxext.tfops.proto.tensors import HEAD_ELEMENTS

_WEIGHT_KEYS = ("name", "shape", "dtype", "quantization")
#: The struct code of one value in the weight files. Strings have no fixed size.
_CODES = {
    **{"bool": "?", "uint8": "B", "uint16": "H", "float16": "e"},
    **{"int32": "i", "float32": "f", "complex64": "ff"},
}


class _Weight(NamedTuple):
    name: str
    size: int
    #: Nothing when its size can't be told from the manifest.
    code: str
    fields: dict[str, Any]

    @property
    def bytes(self) -> int:
        return self.size * struct.calcsize(f"<{self.code}")


class Weights:
    def __init__(self, manifest: object, folder: Path) -> None:
        self._groups: list[tuple[list[Path], list[_Weight]]] = []
        for group in _objects(manifest):
            check_keys(group, ("paths", "weights"), "weightsManifest")
            names = group.get("paths")
            files = [folder / str(name) for name in names] if isinstance(names, list) else []
            # A manifest must not lead to any other file of the machine.
            is_inside = all(
                file.is_relative_to(folder) and ".." not in file.parts[len(folder.parts) :]
                for file in files
            )
            is_usable = is_inside and all(str(file).isprintable() for file in files)
            weights = [*map(_weight, _objects(group.get("weights")))]
            self._groups.append((files if is_usable else [], weights))

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(file for files, _ in self._groups for file in files)

    def stored_bytes(self) -> dict[str, int]:
        return {one.name: one.bytes for _, weights in self._groups for one in weights if one.code}

    def small_values(self) -> dict[str, Sequence[float]]:
        """Nothing of a group whose files are absent, cut short, or pointers to the real ones."""
        values: dict[str, Sequence[float]] = {}
        for files, weights in self._groups:
            with suppress(OSError, struct.error, KeyError, TypeError, ValueError, OverflowError):
                values.update(dict(_read_group(files, weights)))
        return values


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _weight(fields: dict[str, Any]) -> _Weight:
    check_keys(fields, _WEIGHT_KEYS, "a weight in weightsManifest")
    quantization, shape = fields.get("quantization"), fields.get("shape")
    stored_as = quantization if isinstance(quantization, dict) else fields
    code = _CODES.get(str(stored_as.get("dtype")), "") if isinstance(shape, list) else ""
    count = 1
    for size in map(int, shape if code and shape else ()):
        count *= size
        if not 0 <= count < 2**63:
            raise InputError("a weight in weightsManifest has a negative or impossibly large shape")
    return _Weight(str(fields.get("name")), count, code, fields)


def _read_group(files: list[Path], weights: list[_Weight]) -> Iterator[tuple[str, Sequence[float]]]:
    sizes = [file.stat().st_size if file.is_file() else -1 for file in files]
    unsized = [index for index, weight in enumerate(weights) if not weight.code]
    of_strings = sum(sizes) - sum(weight.bytes for weight in weights)
    if -1 in sizes or of_strings < 0 or (of_strings and not unsized):
        return
    if _read(files, sizes, 0, len(LFS_POINTER)) == LFS_POINTER:
        return
    offsets = accumulate((weight.bytes for weight in weights), initial=0)
    for index, (weight, offset) in enumerate(zip(weights, offsets, strict=False)):
        # Between two tensors of strings, only reading them would tell the place.
        is_placed = not unsized or not unsized[0] <= index <= unsized[-1]
        is_wanted = weight.fields.get("dtype") in ("int32", "bool") or weight.size <= 4
        if is_placed and is_wanted and len(weight.code) == 1 and weight.size <= HEAD_ELEMENTS:
            start = offset + (of_strings if unsized and index > unsized[-1] else 0)
            data = _read(files, sizes, start, weight.bytes)
            yield weight.name, _decoded(weight, data)


def _read(files: list[Path], sizes: list[int], start: int, length: int) -> bytes:
    """The files are one run of bytes, cut anywhere."""
    data = b""
    for file, size in zip(files, sizes, strict=True):
        if start < size and len(data) < length:
            with file.open("rb") as opened:
                opened.seek(start)
                data += opened.read(length - len(data))
        start = max(start - size, 0)
    return data


def _decoded(weight: _Weight, data: bytes) -> Sequence[float]:
    values = struct.unpack(f"<{weight.size}{weight.code}", data)
    if weight.code not in "BH" or not (quantization := weight.fields.get("quantization")):
        return values
    scaled = [value * quantization["scale"] + quantization["min"] for value in values]
    return [*map(round, scaled)] if weight.fields["dtype"] == "int32" else scaled
