"""What a node states about its own outputs: their shapes, and a constant's value."""

import math
from typing import NamedTuple

from sphinxext.tfops.graph.checks.kinds import element_types
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Scope
from sphinxext.tfops.graph.model import Loader
from sphinxext.tfops.graph.ops.traits import CONST, CONSTANTS
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.proto.attrs import MAX_STRING_BYTES
from sphinxext.tfops.proto.tensors import HEAD_ELEMENTS, element_bytes
from sphinxext.tfops.values import DType, Shape, Tensor, counted

_MAX_RANK = 254
# TensorFlow compares a short message that stands for a large tensor without parsing it.
_ALWAYS_PARSED_BYTES = 4096
_LONG_PROTO_BYTES = 512


class _Fault(NamedTuple):
    complaint: str
    stops_top_level: bool
    stops_comparison: bool


def check_outputs(scope: Scope) -> None:
    cpp = scope.importing & {Loader.CPP}  # It looks at every constant in the file.
    for wired in scope.body.nodes:
        node = wired.node
        if scope.validating and wired.op and "_output_shapes" in node.attrs:
            _check_output_shapes(scope, wired)
        if node.op in CONSTANTS and (tensor := wired.constant):
            _check_constant(scope, wired, tensor)
        elif cpp and node.op == CONST and "value" not in node.attrs and not scope.is_top_level:
            scope.report(cpp, "bad-constant", "The constant has no value.", wired)


def _check_output_shapes(scope: Scope, wired: Wired) -> None:
    value = wired.node.attrs["_output_shapes"]
    if not isinstance(value, tuple | None):  # A value of another kind is ignored.
        return
    shapes = [shape for shape in value or () if isinstance(shape, Shape)]
    lengths = [slot.length for slot in wired.output_slots]
    if len(shapes) != len(value or ()) or None in lengths:
        return
    if len(shapes) != (outputs := sum(filter(None, lengths))):
        message = f"Attribute '_output_shapes' has {counted(len(shapes), 'shape')}"
        message += f" for {counted(outputs, 'output')}; correct or remove it."
        if len(shapes) < outputs:
            scope.report(scope.validating, "output-shapes", message, wired, stops_running=False)
        else:
            scope.log("output-shapes", message, wired)
    for shape in shapes[:outputs]:
        if shape.dims and min(shape.dims) < -1:
            message = f"Attribute '_output_shapes' holds the size {min(shape.dims)}"
            message += "; an unknown size is -1."
            scope.report(scope.validating, "output-shapes", message, wired, stops_running=False)


def _check_constant(scope: Scope, wired: Wired, tensor: Tensor) -> None:
    dtype = wired.node.attrs.get("dtype")
    if fault := tensor_fault(tensor):
        complaint, stops_top_level, stops_comparison = fault
        # The importer compares each function with itself, called or not, by parsing its tensors.
        step = scope.validating | (scope.importing & {Loader.CPP}) if stops_top_level else WHEN_RUN
        if stops_comparison and not scope.is_top_level:
            step |= scope.comparing
        scope.report(step, "bad-constant", f"The value {complaint}.", wired)
    elif dtype != tensor.dtype and isinstance(dtype, DType):
        message = f"Attribute 'dtype' is {dtype}, but the value holds {tensor.dtype}."
        scope.report(WHEN_RUN, "bad-constant", message, wired)


def tensor_fault(tensor: Tensor) -> _Fault | None:
    dims = tensor.shape.dims or ()
    if dims and (min(dims) < 0 or len(dims) > _MAX_RANK):
        return _Fault(f"must have a shape of known sizes, on at most {_MAX_RANK} axes", True, True)
    if not (size := math.prod(dims)):
        return None
    if tensor.dtype not in element_types():
        return _Fault(f"can't be of type {tensor.dtype}", False, True)
    if not (content := tensor.content_bytes):
        return None
    if width := element_bytes(tensor.dtype):
        fits = content == size * width
    else:  # Of longer content, the reader has seen only the start.
        is_whole = tensor.dtype == "string" and content <= MAX_STRING_BYTES
        fits = not is_whole or len(tensor.head) >= min(size, HEAD_ELEMENTS)
    if fits:
        return None
    complaint = f"has {counted(content, 'byte')} of content"
    complaint += f", which doesn't fit its shape and the type {tensor.dtype}"
    is_parsed = size * (width or 0) <= _ALWAYS_PARSED_BYTES or content >= _LONG_PROTO_BYTES
    return _Fault(complaint, False, is_parsed)
