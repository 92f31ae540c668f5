"""Says what TensorFlow.js would make of one of its own models.

Loading only joins the nodes. It looks at a node's op and attributes when it runs the node.
"""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.cycles import first_cycle
from sphinxext.tfops.graph.checks.finding import UNKNOWN_OP, Finding, fault, listed, quoted, through
from sphinxext.tfops.graph.checks.scope import WHEN_RUN
from sphinxext.tfops.graph.compat.tfjs import running_nodes, source_name
from sphinxext.tfops.graph.model import WEB_LOADERS, Function, Graph, Loader, Node
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.runtimes.tfjs import FUSED, FUSED_ACTIVATIONS
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.tfjs import executor
from sphinxext.tfops.values import counted, text_of

_LOADING, _RUNNING = frozenset(WEB_LOADERS), frozenset({Loader.WEB_RUN})
_WEIGHT_DTYPES = ("float32", "int32", "bool", "string", "complex64")
#: A rule, and its message.
_Fault = tuple[str, str]


def check_web_model(program: Program) -> list[Finding]:
    """The findings on the whole model, then on its nodes, then on each function, in file order."""
    graph, running = program.graph, running_nodes(program)
    findings = [*_check_file(graph)]
    for body in (program.main, *map(program.body, graph.functions)):
        function = body.function.name if body.function else ""
        if body.function:
            findings += _check_function(body.function)
        for wired in body.nodes:
            node = wired.node
            findings += (fault(_LOADING, *it, node, function) for it in _absent_inputs(body, node))
            step = _RUNNING if node in running else WHEN_RUN
            findings += (fault(step, *it, node, function) for it in _run_faults(body, wired))
        findings += _check_cycles(body, running, function)
    return findings


def _check_file(graph: Graph) -> Iterator[Finding]:
    if not graph.web.has_versions:
        message = "The topology has no 'versions'; an empty object will do."
        yield fault(_LOADING, "missing-versions", message)
    for name, dtype in graph.web.weights.items():
        if dtype not in _WEIGHT_DTYPES:
            message = f"The weight {quoted(name)} has the dtype {quoted(dtype)}; "
            yield fault(_LOADING, "weight-dtype", f"{message}it may be {listed(_WEIGHT_DTYPES)}.")
    for op in graph.web.initializer_ops:
        if op not in executor().ops:
            rule, message = _lacking(op)
            yield fault(_RUNNING, rule, f"In 'modelInitializer': {message}")
    names = {node.name for node in graph.nodes}
    for port in (port for signature in graph.signatures.values() for port in signature.outputs):
        for tensor in port.tensors:
            if source_name(tensor) not in names:
                message = f"The signature's output {quoted(port.key)} is {quoted(tensor)}"
                yield fault(_RUNNING, "signature", f"{message}, which names no node.")


def _check_function(function: Function) -> Iterator[Finding]:
    signature = function.signature
    if not signature.inputs or not signature.outputs:
        message = "TensorFlow.js can't load a function without arguments, or without results."
        yield fault(_LOADING, "empty-signature", message, None, function.name)
    for arg in signature.outputs:
        if arg.name not in function.returns:
            message = f"The function returns nothing for its result {quoted(arg.name)}."
            yield fault(_LOADING, "missing-result", message, None, function.name)


def _absent_inputs(body: Body, node: Node) -> Iterator[_Fault]:
    for reference in dict.fromkeys(node.inputs):
        if (name := source_name(reference)) not in body.by_name and name not in body.args:
            yield "missing-input", f"The input {quoted(reference)} names no node."


def _lacking(op: str) -> _Fault:
    if not op:
        return "missing-op", "The node names no op."
    # Only an op that TensorFlow lacks too is surely meant to be registered.
    rule = "unsupported-op" if op in bundled.names() else UNKNOWN_OP
    return rule, f"TensorFlow.js has no op {quoted(op)}; tf.registerOp must add it first."


def _run_faults(body: Body, wired: Wired) -> Iterator[_Fault]:
    node, program = wired.node, body.program
    if node.name in program.graph.web.weights:
        return
    known = executor().ops.get(node.op)
    if known is None:
        yield _lacking(node.op)
        return
    if node.op == traits.CONST:
        yield "missing-weight", "The constant has no weight of its name in 'weightsManifest'."
    if len(node.inputs) < known.inputs:
        message = f"TensorFlow.js reads {counted(known.inputs, 'input')} for {quoted(node.op)}"
        yield "input-count", f"{message}, but the node has {len(node.inputs)}."
    for name, port in wired.inputs:
        source = body.by_name.get(name)
        if source and _has_fixed_outputs(source) and port >= max(source.output_count, 1):
            yield "bad-port", f"The node {quoted(name)} has no output {port}."
    for name in dict.fromkeys(func.name for _, func in node.function_attrs()):
        if name not in program.functions:
            yield "missing-function", f"The library has no function {quoted(name)}."
    steps = node.attrs.get("fused_ops") if node.op in FUSED else None
    for activation in map(text_of, steps[1:2] if isinstance(steps, tuple) else ()):
        if activation.lower() not in FUSED_ACTIVATIONS:
            yield "fused-activation", f"TensorFlow.js can't fuse {quoted(activation)} into it."


def _has_fixed_outputs(wired: Wired) -> bool:
    """TensorFlow.js sizes a list of outputs by other means than TensorFlow's attributes."""
    return wired.op is not None and not any(arg.is_list for arg in wired.op.outputs)


def _check_cycles(body: Body, running: set[Node], function: str) -> Iterator[Finding]:
    """A Merge goes on with any one input, so it may close a loop."""
    weights = body.program.graph.web.weights
    nodes = {it.node.name: it.node for it in body.nodes if it.node in running}
    awaited = {
        name: [*map(source_name, node.inputs)]
        for name, node in nodes.items()
        if node.op not in traits.MERGES and name not in weights
    }
    if cycle := first_cycle(awaited):
        message = f"The node feeds itself{through(cycle[1:])}."
        yield fault(_RUNNING, "cycle", message, nodes[cycle[0]], function)
