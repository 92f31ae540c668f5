"""Says what particular values mean on a particular node. Results are one line of Markdown."""

from collections.abc import Sequence

from sphinxext.tfops.graph.ops.helpers.slices import MASKS, subscript
from sphinxext.tfops.graph.ops.traits import empty_shape_means_any
from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.tensors import HEAD_ELEMENTS
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import Blob, Shape, Tensor, Value, byte_size, text_of

_AXES = {"N": "batch", "D": "depth", "H": "height", "W": "width", "C": "channels"}
_BY_AXIS = ("strides", "ksize", "ksizes", "dilations", "rates")
_AXIS_ARGS = ("axis", "dim", "dimension", "concat_dim", "split_dim", "reduction_indices")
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
# TensorFlow.js's own fused op has the attributes of this one.
_SAME_ATTRS_AS = {"FusedDepthwiseConv2dNative": "_FusedDepthwiseConv2dNative"}


def origin_of(edge: Edge) -> Entry:
    """The node that an input comes from, directly or through a few Identity nodes."""
    for _ in range(4):
        source = edge.source
        if source.op == "Identity" and source.inputs:
            edge = source.inputs[0]
    return edge.source


def constant_behind(edge: Edge) -> Tensor | None:
    wired = origin_of(edge).wired
    return wired.constant if wired else None


def _integers(value: Value) -> list[int] | None:
    items: Sequence[object]
    if isinstance(value, Tensor) and len(value.shape.dims or ()) <= 2 and value.is_complete:
        items = value.head
    elif isinstance(value, tuple):
        items = value
    else:
        return None
    numbers = [item for item in items if type(item) is int]
    return numbers if len(numbers) == len(items) else None


def attr_meaning(registry: Registry, wired: Wired, name: str, value: Value) -> str:
    op_name = _SAME_ATTRS_AS.get(wired.node.op, wired.node.op)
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


def _axis_names(wired: Wired, rank: int) -> list[str]:
    layout = text_of(wired.attr("data_format"))
    if layout in ("", "CHANNELS_LAST", "CHANNELS_FIRST"):
        space = {3: "W", 4: "HW", 5: "DHW"}.get(rank, "")
        layout = f"NC{space}" if layout == "CHANNELS_FIRST" else f"N{space}C"
    layout = layout.removesuffix("_VECT_C")
    is_known = len(layout) == rank > 2 and set(layout) <= _AXES.keys()
    return [_AXES[letter] for letter in layout] if is_known else []


def _attr_detail(wired: Wired, name: str, value: Value) -> str:
    numbers = _integers(value) if isinstance(value, tuple) else None
    has_layout = wired.node.op in bundled.names() or wired.attr("data_format")
    if numbers and name in _BY_AXIS and has_layout:
        return _by_axis(wired, numbers)
    if numbers and name == "explicit_paddings" and len(numbers) <= HEAD_ELEMENTS:
        return _paddings(_axis_names(wired, len(numbers) // 2), numbers)
    if name in MASKS and type(value) is int and value > 0:
        positions = [str(bit) for bit in range(value.bit_length()) if value >> bit & 1]
        return f"position{'s' * (len(positions) > 1)} {', '.join(positions)}"
    return ""


def _by_axis(wired: Wired, numbers: list[int]) -> str:
    pairs = zip(_axis_names(wired, len(numbers)), numbers, strict=False)
    return ", ".join(
        f"{axis} {number}"
        for axis, number in pairs
        if number != 1 or axis not in ("batch", "channels")
    )


def _paddings(axes: Sequence[str], numbers: list[int]) -> str:
    names = axes or [f"axis {index}" for index in range(len(numbers) // 2)]
    amounts = zip(names, numbers[::2], numbers[1::2], strict=False)
    padded = [f"{axis} gets {lo} before and {hi} after" for axis, lo, hi in amounts if lo or hi]
    return ", ".join(padded) or "no padding"


def input_meaning(wired: Wired, arg: str, edge: Edge) -> str:
    """What a small constant input does as this argument."""
    numbers = _integers(constant_behind(edge))
    # A custom op may mean anything by these names, and SobolSample's `dim` is a size.
    if not numbers or wired.node.op not in bundled.names() or wired.node.op == "SobolSample":
        return ""
    listed = ", ".join(map(str, numbers))
    if arg == "perm":
        return f"The result has the input's axes in the order {listed}."
    if arg == "paddings" and not wired.node.op.endswith("Grad"):
        # These leave out the batch axis.
        first = 1 if wired.node.op.startswith("SpaceToBatch") else 0
        return f"{_paddings((), [0, 0] * first + numbers).capitalize()}."
    if arg in _AXIS_ARGS and numbers == [-1]:
        return "The last axis."
    if arg in _AXIS_ARGS and min(numbers) >= 0:
        return f"{'Axes' if len(numbers) > 1 else 'Axis'} {listed}, counted from 0."
    if arg in _AXIS_ARGS:
        return "A negative axis counts from the end."
    if arg == "shape" and wired.node.op == "Reshape" and -1 in numbers:
        return f"Axis {numbers.index(-1)} takes whatever size is left."
    if arg in _BY_AXIS and "Pool" in wired.node.op and (detail := _by_axis(wired, numbers)):
        return f"{detail.capitalize()}."
    return ""


def node_meaning(entry: Entry) -> str:
    """What this node does in particular, where its op's note and its values don't say."""
    wired = entry.wired
    if wired is None:
        return ""
    if wired.attr("shape") == Shape(()) and entry.op == "Placeholder":
        is_any = empty_shape_means_any(entry.op, entry.body.program.graph.producer)
        return "In a graph this old, an empty `shape` allows any shape." if is_any else ""
    if entry.op == "XlaCallModule":
        module = wired.attr("module")
        size = module.size if isinstance(module, Blob) else 0
        size = len(module) if isinstance(module, bytes) else size
        return (
            f"The computation is an opaque StableHLO module of {byte_size(size)}, not listed here."
        )
    if "StridedSlice" in entry.op and (text := _subscript(wired, entry.inputs[1:4])):
        if entry.op.endswith("StridedSlice"):
            return f"Takes `x[{text}]` of its input `x`."
        return f"The slice is `x[{text}]`."
    return ""


def _subscript(wired: Wired, edges: Sequence[Edge]) -> str:
    vectors = [_vector(edge) for edge in edges]
    lengths = {len(vector) for vector in vectors if vector is not None}
    masks = {name: value for name in MASKS if type(value := wired.attr(name)) is int}
    if len(edges) != 3 or len(lengths) != 1 or len(masks) != len(MASKS):
        return ""
    (length,) = lengths
    begin, end, strides = (
        [f"{name}[{axis}]" if item is None else item for axis, item in enumerate(items)]
        for name, vector in zip(("begin", "end", "strides"), vectors, strict=True)
        for items in [[None] * length if vector is None else vector]
    )
    return subscript(begin, end, strides, masks)


def _vector(edge: Edge) -> Sequence[int | None] | None:
    """The elements of an index vector, with None for those that are computed."""
    if edge.source.op != "Pack":
        return _integers(constant_behind(edge))
    scalars = (_integers(constant_behind(part)) for part in edge.source.inputs[:64])
    return [scalar[0] if scalar else None for scalar in scalars]
