"""Changes to the sizes, strides and axes that a graph holds. Many leave it sound."""

import math
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from sphinxext.tfops.proto.schema import dtypes_by_number

_STEPS = ("strides", "ksize", "dilations", "squeeze_dims")
_AXES = ("axis", "begin_mask", "end_mask", "shrink_axis_mask", "new_axis_mask", "batch_dims")
_SWITCHES = ("transpose_a", "transpose_b", "adj_x", "adj_y", "keep_dims")
_MAX_INDICES = 8


def _resize(random: Random, shape: Any, *, unknown: bool = True) -> None:
    match random.randrange(4) if shape.dim else 0:
        case 0:
            shape.unknown_rank = False
            shape.dim.add(size=random.choice([1, 2]))
        case 1:
            del shape.dim[random.randrange(len(shape.dim))]
        case _:
            dim = random.choice(shape.dim)
            dim.size = random.choice([dim.size + 1, 1, 3, -1 if unknown else 2])


def _other(random: Random, number: int) -> int:
    return random.choice([number + 1, number - 1, 0, -1, 2, 5])


def resize_declared(random: Random, node: Any) -> None:
    """A placeholder's or a variable's shape."""
    _resize(random, node.attr["shape"].shape)


def resize_stated(random: Random, node: Any) -> None:
    _resize(random, random.choice(node.attr["_output_shapes"].list.shape))


def resize_constant(random: Random, node: Any) -> None:
    tensor = node.attr["value"].tensor
    size = math.prod(dim.size for dim in tensor.tensor_shape.dim)
    _resize(random, tensor.tensor_shape, unknown=False)
    if content := tensor.tensor_content:
        length = len(content) // size * math.prod(dim.size for dim in tensor.tensor_shape.dim)
        tensor.tensor_content = content.ljust(length, b"\0")[:length]


def change_index(random: Random, node: Any) -> None:
    """An element of a small constant, which most often is an axis or a size."""
    tensor = node.attr["value"].tensor
    content = tensor.tensor_content
    values = [*(memoryview(content).cast("i") if content else tensor.int_val)] or [0]
    index = random.randrange(len(values))
    values[index] = _other(random, values[index])
    tensor.tensor_content, tensor.int_val[:] = b"", values


def change_step(random: Random, node: Any) -> None:
    steps = node.attr[random.choice([name for name in _STEPS if name in node.attr])].list.i
    index = random.choice(range(len(steps)))
    steps[index] = _other(random, steps[index])


def change_axis(random: Random, node: Any) -> None:
    value = node.attr[random.choice([name for name in _AXES if name in node.attr])]
    value.i = _other(random, value.i)


def flip_switch(random: Random, node: Any) -> None:
    value = node.attr[random.choice([name for name in _SWITCHES if name in node.attr])]
    value.b = not value.b


def shape_damage_for(node: Any) -> Iterator[Callable[[Random, Any], None]]:
    if "shape" in node.attr:
        yield resize_declared
    if "_output_shapes" in node.attr:
        yield resize_stated
    if node.op == "Const":
        yield resize_constant
        tensor = node.attr["value"].tensor
        size = math.prod(dim.size for dim in tensor.tensor_shape.dim)
        if dtypes_by_number().get(tensor.dtype) == "int32" and 0 < size <= _MAX_INDICES:
            yield change_index
    for names, damage in ((_STEPS, change_step), (_AXES, change_axis), (_SWITCHES, flip_switch)):
        if any(name in node.attr for name in names):
            yield damage
