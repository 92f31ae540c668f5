"""Text graphs for the tests of the checks, with our findings and TensorFlow's verdict on them."""

from analysed import node

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.checks.finding import Severity
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry.registry import Registry

REFUSED, LOGGED, FAILS = Severity.REFUSED, Severity.LOGGED, Severity.FAILS
FLOAT, INT, BOOL = "type: DT_FLOAT", "type: DT_INT32", "type: DT_BOOL"
FLOATS, NONE = f"list {{ {FLOAT} }}", "list {}"
DISABLED = {"_disable_call_shape_inference": "b: true"}


def const(name="x", dtype="DT_FLOAT", tensor="", **attrs):
    value = f"tensor {{ {tensor or f'dtype: {dtype}'} }}"
    return node(name, "Const", dtype=f"type: {dtype}", value=value, **attrs)


def neg(name, *inputs, **attrs):
    return node(name, "Neg", *inputs, **{"T": FLOAT, **attrs})


def function(*nodes, name="F", returns="a", argument=FLOAT, result=FLOAT, signature=""):
    signature += f' input_arg {{ name: "a" {argument} }} output_arg {{ name: "r" {result} }}'
    body = "".join(text.replace("node {", "node_def {", 1) for text in nodes)
    ret = f'ret {{ key: "r" value: "{returns}" }}' if returns else ""
    return f'function {{ signature {{ name: "{name}" {signature} }} {body} {ret} }}'


def library(*functions):
    return f"library {{ {' '.join(functions)} }}"


def call(name="F", source="x", **attrs):
    attrs = {"Tin": FLOATS, "Tout": FLOATS, "f": f'func {{ name: "{name}" }}', **attrs}
    return node("out", "PartitionedCall", *source.split(), **attrs)


def findings_of(text, registry=None):
    graph = graph_from_parsed(Parsed(Format.GRAPH_DEF, parse_text(text, "GraphDef")))
    return check_graph(Shapes(Program(graph, registry or Registry())))


def tensorflows_verdict(tf, text, *, run):
    graph_def = tf.compat.v1.GraphDef.FromString(parse_text(text, "GraphDef").SerializeToString())
    with tf.Graph().as_default():
        try:
            tf.graph_util.import_graph_def(graph_def)
        except (ValueError, TypeError, tf.errors.OpError):
            return REFUSED
        try:
            if run:
                with tf.compat.v1.Session() as session:
                    session.run("import/out:0")
        except tf.errors.OpError:
            return FAILS
    return None
