"""Counts a model's parameters."""

from collections.abc import Iterable, Sequence

from sphinxext.tfops.graph.views.model import Entry, Parameters
from sphinxext.tfops.proto.tensors import element_bytes

_WEIGHT_DTYPES = ("float", "bfloat", "complex", "qint", "quint")


def count_parameters(entries: Sequence[Entry]) -> Parameters:
    """The variables that the model uses or, if it has none, its constant float arrays."""
    variables = [entry for entry in entries if entry.is_variable]
    sizes: dict[Entry, int] = {}
    counted = set()
    total_bytes = 0
    for entry in variables or entries:
        dtype, shape = entry.stored_type if entry.is_stored else (None, None)
        if dtype is None or shape is None or shape.size is None:
            continue
        is_weight = variables or (shape.dims and dtype.startswith(_WEIGHT_DTYPES))
        # A function that is called twice holds its constants once.
        if is_weight and entry.wired not in counted:
            counted.add(entry.wired)
            sizes[entry] = shape.size
            total_bytes += shape.size * (element_bytes(dtype) or 0)
    return Parameters(sum(sizes.values()), total_bytes, bool(variables), sizes)


def parameters_used(entries: Iterable[Entry], parameters: Parameters) -> int:
    used = {edge.source for entry in entries for edge in entry.inputs}
    return sum(parameters.sizes.get(source, 0) for source in used)
