"""What attributes and inputs mean in any op that has them. Results are one line of Markdown.

What holds of one op alone is beside its shape rule.
"""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.slices import MASKS
from sphinxext.tfops.graph.ops.helpers.wording import axis_names, by_axis, paddings_text
from sphinxext.tfops.graph.ops.rules.convolutions import SAME_ATTRS_AS
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.tensors import HEAD_ELEMENTS
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import Value, text_of

_BY_AXIS = ("strides", "ksize", "ksizes", "dilations", "rates")
AXIS_ARGS = ("axis", "dim", "dimension", "concat_dim", "split_dim", "reduction_indices")
_RUNTIME_ATTRS = {
    "_read_only_resource_inputs": "Positions of the resource inputs that are only read.",
    "_collective_manager_ids": "Groups of collective ops that the call must keep in order.",
    "_has_manual_control_dependencies": "Its order was set by hand, not by automatic tracking.",
    "_lower_using_switch_merge": "Lets the runtime rewrite it into `Switch` and `Merge` nodes.",
    "_user_specified_name": "The name of the Python argument that this stands for.",
    "_kernel": "Label of the kernel to use in place of the default one.",
    "_XlaMustCompile": "Must be compiled with XLA.",
    "_gradient_op_type": "The registered gradient to use in place of the op's own.",
}


def attr_meaning(registry: Registry, wired: Wired, name: str, value: Value) -> str:
    op_name = SAME_ATTRS_AS.get(wired.node.op, wired.node.op)
    op = wired.op or registry.op(op_name)
    if name.startswith("_") and not (op and name in op.attrs):
        return _RUNTIME_ATTRS.get(name, "A hint for the runtime, not part of the op's definition.")
    if op is None or name not in op.attrs:
        return "Not part of the op's definition." if wired.op else ""
    if isinstance(value, bytes) and (note := registry.value_note(op_name, name, text_of(value))):
        return note
    note = registry.attr_note(op, name)
    if detail := _attr_detail(wired, name, value):
        return f"{note} Here: {detail}."
    if isinstance(value, tuple) and value and isinstance(value[0], bytes):
        steps = [
            (item, registry.value_note(op_name, name, item)) for item in map(text_of, value[:8])
        ]
        return " ".join([note, *(f"`{item}`: {step}" for item, step in steps if step)])
    return note


def _attr_detail(wired: Wired, name: str, value: Value) -> str:
    items = value if isinstance(value, tuple) else ()
    numbers = [item for item in items if type(item) is int]
    numbers = numbers if len(numbers) == len(items) else []
    has_layout = wired.node.op in bundled.names() or wired.attr("data_format")
    if numbers and name in _BY_AXIS and has_layout:
        return by_axis(wired, numbers)
    if numbers and name == "explicit_paddings" and len(numbers) <= HEAD_ELEMENTS:
        return paddings_text(axis_names(wired, len(numbers) // 2), numbers)
    if name in MASKS and type(value) is int and value > 0:
        positions = [str(bit) for bit in range(value.bit_length()) if value >> bit & 1]
        return f"{'positions' if len(positions) > 1 else 'position'} {', '.join(positions)}"
    return ""


def axis_meaning(axes: Sequence[int]) -> str:
    """Of an input that is one of `AXIS_ARGS`."""
    if [*axes] == [-1]:
        return "The last axis."
    if min(axes) < 0:
        return "A negative axis counts from the end."
    return f"{'Axes' if len(axes) > 1 else 'Axis'} {', '.join(map(str, axes))}, counted from 0."
