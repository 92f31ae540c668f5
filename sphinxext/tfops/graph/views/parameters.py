"""Counts a model's parameters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.saved import SavedVariable
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import Edge, Entry, Parameters
from sphinxext.tfops.graph.views.objects import object_nodes
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.tensors import element_bytes

_WEIGHT_DTYPES = ("float", "bfloat", "complex", "qint", "quint")
# A vector of these is more often a serialized table than a weight.
_MATRIX_DTYPES = ("int8", "uint8", "int4", "uint4")
# The names under which Keras and tf.random.Generator keep a random number generator's state.
_RANDOM_STATE = ("seed_generator_state", "StateVar")
_MAX_ELEMENTS = 1 << 63


def count_parameters(
    program: Program, entries: Sequence[Entry], results: Sequence[Entry], signature: str
) -> Parameters:
    """The variables that the model uses or, if it has none, its constant arrays of weights.

    `signature` is the one whose outputs `results` are, if any.
    """
    saved, stored_bytes = program.graph.saved, program.graph.stored_bytes
    nodes = object_nodes(program) if saved.variables else {}
    # A function that is called twice holds its constants once.
    stored = {entry.wired: entry for entry in reversed(entries) if entry.is_stored}.values()
    variables = _weights_among(program, nodes, [*stored], entries, results)
    unread = _unread_weights(program, nodes, entries, signature) if signature else []
    constants = _sizes(entry for entry in stored if not entry.is_variable and _is_weight(entry))
    constants = _without_fillers(constants)
    frozen_bytes = _bytes(constants, stored_bytes)
    if not variables and not unread and saved.weights is None:
        return Parameters(
            sum(constants.values()),
            frozen_bytes,
            False,
            constants,
            weights=_every_call(constants, entries),
        )
    sizes = _sizes(variables)
    unread_count = sum(one.shape.size or 0 for one in unread)
    unread_bytes = sum((one.shape.size or 0) * (element_bytes(one.dtype) or 0) for one in unread)
    return Parameters(
        sum(sizes.values()) + unread_count,
        _bytes(sizes, stored_bytes) + unread_bytes,
        True,
        sizes,
        len(variables) - len(sizes),
        frozen_bytes,
        unread,
        _every_call(variables, entries),
    )


def _weights_among(
    program: Program,
    nodes: Mapping[int, Wired],
    stored: Sequence[Entry],
    entries: Sequence[Entry],
    results: Sequence[Entry],
) -> list[Entry]:
    """The variables that are weights: by the model's own list, or else by how they are used."""
    saved = program.graph.saved
    numbers: dict[Wired | None, int] = {wired: number for number, wired in nodes.items()}
    variables = [one for one in stored if one.is_variable and not _is_random_state(one.stored_name)]
    overwritten: dict[Entry, list[Edge]] = defaultdict(list)
    for entry in entries:
        if entry.op in traits.OVERWRITES and entry.inputs:
            overwritten[entry.inputs[0].source] += entry.inputs[1:]
    read = _read_for(results, overwritten)
    # An op without outputs, such as a training step, has only control inputs.
    if not any(entry.is_stored for entry in read) and not any(one.inputs for one in results):
        read = set(entries)

    def is_weight(entry: Entry) -> bool:
        number = numbers.get(entry.wired, -1)
        if number in (saved.weights or ()):
            return True
        dtype, shape = entry.stored_type
        rank = len(shape.dims) if shape and shape.dims is not None else None
        if entry not in read or dtype == "string" or entry.local_name in saved.local_variables:
            return False
        if number in saved.variables and saved.variables[number].is_trainable:
            return True
        is_counter = rank == 0 and dtype is not None and not dtype.startswith(_WEIGHT_DTYPES)
        # A state has a batch axis. Running statistics, which Keras counts, are vectors.
        is_state = entry in overwritten and (rank or 0) > 1
        return not is_counter and not is_state

    return [*filter(is_weight, variables)]


def _read_for(results: Sequence[Entry], written: Mapping[Entry, list[Edge]]) -> set[Entry]:
    """The entries whose values the results depend on, which leaves out mere side effects."""
    found = set(results)
    stack = [*found]
    while stack:
        entry = stack.pop()
        returned = (edge for block in entry.blocks for _, edge in block.returns)
        sources = {
            edge.source for edge in (*entry.inputs, *returned, *written.get(entry, ()))
        } - found
        found |= sources
        stack += sources
    return found


def _unread_weights(
    program: Program, nodes: Mapping[int, Wired], entries: Sequence[Entry], signature: str
) -> list[SavedVariable]:
    """Those that the model lists and no signature has a use for, such as Normalization's."""
    graph, main = program.graph, program.main
    if not graph.saved.weights:
        return []

    def passed_to(names: Iterable[str]) -> set[Wired]:
        ports = (port for name in names for port in graph.signatures[name].outputs)
        calls = {main.endpoints(tensor)[0].node for port in ports for tensor in port.tensors}
        return set().union(*map(main.data_producers, filter(None, map(main.by_name.get, calls))))

    of_others = passed_to(real_signatures(graph)) - passed_to([signature])
    read = {*of_others, *(entry.wired for entry in entries)}
    return [
        variable
        for number, variable in graph.saved.variables.items()
        if number in graph.saved.weights and nodes.get(number, variable) not in read
        if not _is_random_state(variable.name) and (variable.shape.size or 0) < _MAX_ELEMENTS
    ]


def _is_random_state(name: str) -> bool:
    return any(part in name for part in _RANDOM_STATE)


def _is_weight(constant: Entry) -> bool:
    dtype, shape = constant.stored_type
    if dtype is None or shape is None or not shape.dims:
        return False
    return dtype.startswith(_WEIGHT_DTYPES) or (dtype in _MATRIX_DTYPES and len(shape.dims) > 1)


def _without_fillers(sizes: dict[Entry, int]) -> dict[Entry, int]:
    """Leaves out arrays that are written as "all zeros" or "all ones", such as a first state.

    Freezing spells a variable's values out. If most are not, the file's weights were stripped.
    """

    def is_filler(entry: Entry) -> bool:
        tensor = entry.constant
        return bool(tensor and tensor.uniform and sizes[entry] > 1 and tensor.head[0] in (0, 1))

    kept = {entry: size for entry, size in sizes.items() if not is_filler(entry)}
    return kept if 2 * sum(kept.values()) > sum(sizes.values()) else sizes


def _sizes(entries: Iterable[Entry]) -> dict[Entry, int]:
    shapes = ((entry, entry.stored_type[1]) for entry in entries)
    sizes = ((entry, shape.size) for entry, shape in shapes if shape)
    return {entry: size for entry, size in sizes if size is not None and size < _MAX_ELEMENTS}


def _bytes(sizes: dict[Entry, int], stored_bytes: Mapping[str, int]) -> int:
    return sum(
        stored_bytes.get(entry.local_name, size * (element_bytes(entry.stored_type[0] or "") or 0))
        for entry, size in sizes.items()
    )


def _every_call(weights: Iterable[Entry], entries: Sequence[Entry]) -> set[Entry]:
    nodes = {weight.wired for weight in weights}
    return {entry for entry in entries if entry.wired in nodes}
