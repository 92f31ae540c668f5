"""Counts a model's parameters."""

from collections.abc import Iterable, Sequence

from sphinxext.tfops.graph.views.model import Entry, Parameters
from sphinxext.tfops.proto.tensors import element_bytes

_WEIGHT_DTYPES = ("float", "bfloat", "complex", "qint", "quint")
# A vector of these is more often a serialized table than a weight.
_MATRIX_DTYPES = ("int8", "uint8", "int4", "uint4")
# The names under which Keras and tf.random.Generator keep a random number generator's state.
_RANDOM_STATE = ("seed_generator_state", "StateVar")
_MAX_ELEMENTS = 1 << 63


def count_parameters(entries: Sequence[Entry]) -> Parameters:
    """The variables that the model uses or, if it has none, its constant arrays of weights."""
    # A function that is called twice holds its constants once.
    stored = {entry.wired: entry for entry in reversed(entries) if entry.is_stored}.values()
    variables = [entry for entry in stored if entry.is_variable and not _is_random_state(entry)]
    constants = _sizes(entry for entry in stored if not entry.is_variable and _is_weight(entry))
    if not variables:
        return Parameters(sum(constants.values()), _bytes(constants), False, constants)
    sizes = _sizes(variables)
    unsized = len(variables) - len(sizes)
    return Parameters(sum(sizes.values()), _bytes(sizes), True, sizes, unsized, _bytes(constants))


def _is_random_state(variable: Entry) -> bool:
    return any(name in variable.stored_name for name in _RANDOM_STATE)


def _is_weight(constant: Entry) -> bool:
    dtype, shape = constant.stored_type
    if dtype is None or shape is None or not shape.dims:
        return False
    return dtype.startswith(_WEIGHT_DTYPES) or (dtype in _MATRIX_DTYPES and len(shape.dims) > 1)


def _sizes(entries: Iterable[Entry]) -> dict[Entry, int]:
    shapes = ((entry, entry.stored_type[1]) for entry in entries)
    sizes = ((entry, shape.size) for entry, shape in shapes if shape)
    return {entry: size for entry, size in sizes if size is not None and size < _MAX_ELEMENTS}


def _bytes(sizes: dict[Entry, int]) -> int:
    return sum(size * (element_bytes(one.stored_type[0] or "") or 0) for one, size in sizes.items())


def parameters_used(entries: Iterable[Entry], parameters: Parameters) -> int:
    used = {edge.source for entry in entries for edge in entry.inputs}
    return sum(parameters.sizes.get(source, 0) for source in used)
