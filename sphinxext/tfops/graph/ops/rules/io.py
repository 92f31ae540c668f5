"""Checkpoints, and other ops whose results come from outside the graph."""

import re

from sphinxext.tfops.graph.ops.helpers.patterns import signature_rule
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Fact, same_size, shaped

_SLICE = re.compile(rb"((?:\d+ )+)((?:-|\d+,\d+)(?::(?:-|\d+,\d+))*)")
#: A longer text may have been cut short on reading.
_MAX_SLICE_TEXT = 200


@shape_rule("Save", "SaveSlices", "SaveV2")
def save(node: Operands) -> list[Fact]:
    node.scalars(0)
    first_tensor = 2 if node.op == "Save" else 3
    for index in range(1, first_tensor):
        same_size(*node.ranked(index, 1), len(node.inputs) - first_tensor)
    return []


@shape_rule("RestoreV2")
def restore(node: Operands) -> list[Fact]:
    node.scalars(0)
    count = node.wired.output_count
    same_size(*node.ranked(1, 1), *node.ranked(2, 1))
    # TensorFlow counts the slices on loading if they are a constant, as every saver makes them.
    same_size(*node.ranked(2, 1), count)
    slices = [*map(_slice_shape, node.strings(2)[:count])]
    return slices + [UNKNOWN] * (count - len(slices))


def _slice_shape(spec: bytes) -> Fact:
    """Of the part that a text such as ``10 4 0,5:-`` picks: five rows of ten, with all columns."""
    if len(spec) > _MAX_SLICE_TEXT or not (found := _SLICE.fullmatch(spec)):
        return UNKNOWN
    sizes, spans = found[1].split(), found[2].split(b":")
    if len(sizes) != len(spans):
        return UNKNOWN
    pairs = zip(sizes, spans, strict=True)
    return shaped(*[int(size if span == b"-" else span.split(b",")[1]) for size, span in pairs])


def _size(node: Operands, attr: str) -> int:
    if (size := node.integer(attr)) < 0:
        raise UnsureError
    return size


@shape_rule("GenerateVocabRemapping")
def vocabulary_remapping(node: Operands) -> list[Fact]:
    node.scalars(0, 1)
    return [shaped(_size(node, "num_new_vocab")), SCALAR]


@shape_rule("LoadAndRemapMatrix")
def remapped_matrix(node: Operands) -> Fact:
    node.scalars(1)
    return shaped(_size(node, "num_rows"), _size(node, "num_cols"))


shape_rule("PyFunc", "PyFuncStateless", "EagerPyFunc")(signature_rule("[*]+ -> [*]+"))
