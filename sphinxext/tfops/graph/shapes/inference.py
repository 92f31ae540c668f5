"""The one owner of shapes."""

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.values import Shape, Value


def shape_in(body: Body, endpoint: Endpoint) -> Shape | None:
    """The shape that the file gives a tensor, if it gives at least the rank."""
    wired = body.by_name.get(endpoint.node)
    shape: Value = None
    if wired is None:
        shape = body.function.arg_shapes.get(endpoint.node) if body.function else None
    elif constant := wired.constant:
        shape = constant.shape
    else:
        shapes = wired.node.attrs.get("_output_shapes")
        if isinstance(shapes, tuple) and endpoint.port < len(shapes):
            shape = shapes[endpoint.port]
        is_known = isinstance(shape, Shape) and shape.dims is not None
        if not is_known and wired.node.op != traits.HANDLE:
            shape = declared_shape(body, wired)
    return shape if isinstance(shape, Shape) and shape.dims is not None else None


def declared_shape(body: Body, wired: Wired) -> Shape | None:
    """The shape of a placeholder, or of a variable's value."""
    op = wired.node.op
    shape = wired.attr("shape") if op in traits.PLACEHOLDERS or op in traits.VARIABLES else None
    if shape == Shape(()) and traits.empty_shape_means_any(op, body.program.graph.producer):
        return None
    return shape if isinstance(shape, Shape) else None
