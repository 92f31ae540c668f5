"""What a node states about its own outputs: their shapes, and a constant's value."""

from sphinxext.tfops.graph.checks.finding import Severity, counted
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.graph.wiring import CONSTANTS, Wired
from sphinxext.tfops.proto.tensors import element_bytes
from sphinxext.tfops.values import DType, Shape, Tensor

_MAX_RANK = 254


def check_outputs(scope: Scope) -> None:
    for wired in scope.body.nodes:
        node = wired.node
        if scope.is_top_level and wired.op and "_output_shapes" in node.attrs:
            _check_output_shapes(scope, wired)
        if node.op in CONSTANTS and (tensor := wired.constant):
            _check_constant(scope, wired, tensor)


def _check_output_shapes(scope: Scope, wired: Wired) -> None:
    value = wired.node.attrs["_output_shapes"]
    if not isinstance(value, tuple | None):  # A value of another kind is ignored.
        return
    shapes = [shape for shape in value or () if isinstance(shape, Shape)]
    lengths = [slot.length for slot in wired.output_slots]
    if len(shapes) != len(value or ()) or None in lengths:
        return
    if len(shapes) != (outputs := sum(filter(None, lengths))):
        severity = Severity.REFUSED if len(shapes) < outputs else Severity.LOGGED
        message = f"Attribute '_output_shapes' has {counted(len(shapes), 'shape')}"
        message += f" for {counted(outputs, 'output')}; correct or remove it."
        scope.report(severity, "output-shapes", message, wired)
    for shape in shapes[:outputs]:
        if shape.dims and min(shape.dims) < -1:
            message = f"Attribute '_output_shapes' holds the size {min(shape.dims)}"
            message += "; an unknown size is -1."
            scope.report(Severity.REFUSED, "output-shapes", message, wired)


def _check_constant(scope: Scope, wired: Wired, tensor: Tensor) -> None:
    dims = tensor.shape.dims
    if dims and (min(dims) < 0 or len(dims) > _MAX_RANK):
        message = f"The value's shape must have known sizes, on at most {_MAX_RANK} axes."
        scope.report(scope.building, "bad-constant", message, wired)
        return
    dtype = wired.node.attrs.get("dtype")
    if dtype != tensor.dtype and isinstance(dtype, DType):
        message = f"Attribute 'dtype' is {dtype}, but the value holds {tensor.dtype}."
        scope.report(Severity.FAILS, "bad-constant", message, wired)
    elif tensor.content_bytes and (width := element_bytes(tensor.dtype)):
        size = tensor.shape.size
        if size and size * width != tensor.content_bytes:
            message = f"The value has {counted(tensor.content_bytes, 'byte')} of content"
            message += f", which doesn't fit its shape and the type {tensor.dtype}."
            scope.report(Severity.FAILS, "bad-constant", message, wired)
