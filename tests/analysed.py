"""Graphs written as text or built with TensorFlow, and their analysis."""

from pathlib import Path

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers import Origin, read_graph
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed, node_lists
from sphinxext.tfops.graph.views.model import Edge
from sphinxext.tfops.options import GRAPH_OPTIONS
from sphinxext.tfops.proto.schema import new_message
from sphinxext.tfops.registry.registry import Registry


def analysis_of(source):
    """Of a file, a text GraphDef, or TensorFlow's GraphDef without the shapes that it states."""
    if isinstance(source, Path | str):
        origin = Origin(source) if isinstance(source, Path) else Origin(Path(), source)
        return Analysis(read_graph(origin), Registry())
    graph_def = new_message("GraphDef")
    graph_def.ParseFromString(source.SerializeToString())
    for _, nodes in node_lists(graph_def):
        for one in nodes:
            one.attr.pop("_output_shapes", None)
            if one.op.endswith(("If", "Case", "While")):
                one.attr.pop("output_shapes", None)
    for function in graph_def.library.function:
        function.attr.pop("_input_shapes", None)
        function.ClearField("arg_attr")
    return Analysis(graph_from_parsed(Parsed(Format.GRAPH_DEF, graph_def)), Registry())


def view_of(source, input_shapes="", **given):
    if input_shapes:
        given["input-shapes"] = GRAPH_OPTIONS["input-shapes"].parse(input_shapes)
    analysis = source if isinstance(source, Analysis) else analysis_of(source)
    return analysis.view({"view": "model", **given})


def shapes_by_name(view):
    return {entry.name: str(Edge(entry, 0).shape or "[…]") for entry in view.main.walk()}


def node(name, op, *inputs, kind="node", device="", **attrs):
    """One node as text. Each attribute is given as the inside of its AttrValue."""
    fields = [f'name: "{name}" op: "{op}"', *(f'input: "{one}"' for one in inputs)]
    fields += [f'device: "{device}"'] if device else []
    fields += [f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items()]
    return f"{kind} {{ {' '.join(fields)} }}\n"


def sizes(*dims):
    return " ".join(f"dim {{ size: {size} }}" for size in dims)


def placeholder(name, *dims):
    return node(name, "Placeholder", dtype="type: DT_FLOAT", shape=f"shape {{ {sizes(*dims)} }}")


def weights(name, *dims, kind="node"):
    value = f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {sizes(*dims)} }} float_val: 1 }}"
    return node(name, "Const", kind=kind, dtype="type: DT_FLOAT", value=value)


def function(name, result, *nodes):
    """A function of one float, `x`. Its nodes must be of the kind "node_def"."""
    arguments = 'input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }'
    returns = f'ret {{ key: "y" value: "{result}" }}'
    return f'function {{ signature {{ name: "{name}" {arguments} }} {"".join(nodes)} {returns} }}\n'


def in_style(style, build, *specs):
    """The GraphDef of `build(*inputs)`, whose control flow is "functions", "lowered" or "frames".

    The inputs are x0, x1 and so on, and the output is y.
    """
    import tensorflow as tf
    from tensorflow.python.framework import convert_to_constants
    from tensorflow.python.ops import control_flow_util

    specs = [
        tf.TensorSpec(*(spec if isinstance(spec, tuple) else (spec,)), name=f"x{index}")
        for index, spec in enumerate(specs)
    ]
    if style != "frames":
        traced = tf.function(lambda *xs: tf.identity(build(*xs), "y"), autograph=False)
        concrete = traced.get_concrete_function(*specs)
        if style == "lowered":
            concrete = convert_to_constants.convert_variables_to_constants_v2(concrete)
        return concrete.graph.as_graph_def()
    was_enabled, control_flow_util.ENABLE_CONTROL_FLOW_V2 = (
        control_flow_util.ENABLE_CONTROL_FLOW_V2,
        False,
    )
    try:
        with tf.Graph().as_default() as graph:
            inputs = [tf.compat.v1.placeholder(one.dtype, one.shape, one.name) for one in specs]
            tf.identity(build(*inputs), "y")
    finally:
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = was_enabled
    return graph.as_graph_def()
