"""Lookup tables. As in TensorFlow, a handle holds the shape of one key and that of one value."""

from sphinxext.tfops.graph.ops.helpers.patterns import signature_rule
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import UNKNOWN, Dims, Fact, MisfitError, same_dims


def _handle(node: Operands, key: Dims | None, value: Dims | None) -> Fact:
    is_resource = node.op.endswith("V2") or node.op.startswith("Anonymous")
    return Fact(() if is_resource else (2,), None, (Fact(key), Fact(value)))


def _forms(name: str) -> tuple[str, ...]:
    return name, f"{name}V2", f"Anonymous{name}"


@shape_rule(*_forms("HashTable"), *_forms("MutableHashTable"))
def table_of_scalars(node: Operands) -> Fact:
    return _handle(node, (), ())


@shape_rule(*_forms("MutableHashTableOfTensors"))
def table_of_vectors(node: Operands) -> Fact:
    return _handle(node, (), node.shape("value_shape"))


@shape_rule(*_forms("MutableDenseHashTable"))
def dense_table(node: Operands) -> Fact:
    key = node.dims(0) if node.op == "MutableDenseHashTable" else node.within(0, 0, 1)
    return _handle(node, key, node.shape("value_shape"))


@shape_rule("LookupTableFind", "LookupTableFindV2")
def find(node: Operands) -> Fact:
    is_old = node.op == "LookupTableFind"
    signature_rule("[2] [*] [*]<2 ->" if is_old else "[] [*] [*] ->")(node)
    held, keys = node.inputs[0].held, node.dims(1)
    key, value = (held[0].dims, held[1].dims) if len(held) == 2 else (None, None)
    if keys is None or key is None or value is None:
        return UNKNOWN
    outer = len(keys) - len(key)
    try:
        same_dims(keys[max(outer, 0) :], key)
    except MisfitError as misfit:
        raise MisfitError(f"for the table's keys, {misfit}", only_when_run=is_old) from None
    return Fact(keys[:outer] + value)
