"""The shape rules agree with what TensorFlow gave for each worked example."""

import ast
import re
from collections import Counter

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.wiring import Endpoint
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.examples import example_of
from sphinxext.tfops.registry.registry import Registry


def ends_in_its_op(op, code):
    last = ast.parse(code).body[-1].value
    return isinstance(last, ast.Call) and ast.unparse(last.func) == f"tf.raw_ops.{op}"


def traced(tf, code):
    """The graph and the last line's tensors; nothing if the example needs eager values."""
    *steps, last = ast.parse(code).body
    names = {"tf": tf}
    with tf.Graph().as_default() as graph:
        try:
            exec(compile(ast.Module(steps, []), "example", "exec"), names)
            result = eval(compile(ast.Expression(last.value), "example", "eval"), names)
        except (AttributeError, TypeError, ValueError, RuntimeError):
            return None, []
    return graph, tf.nest.flatten(result)


def test_no_shape_contradicts_a_recorded_one(tf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    registry, wrong, counts = Registry(), [], Counter()
    for op in bundled.names():
        example = example_of(op)
        if not example or not ends_in_its_op(op, example.code):
            continue
        graph, tensors = traced(tf, example.code)
        counts["traced" if graph else "eager only"] += 1
        if graph is None:
            continue
        (tmp_path / "g.pb").write_bytes(graph.as_graph_def().SerializeToString())
        shapes = Analysis(read_graph(tmp_path / "g.pb"), registry).shapes
        for call in shapes.reached(shapes.main, untaken=False):
            wrong += [f"{op}: {it.node.op}: {why.message}" for it, why in call.misfits.items()]
        for tensor, result in zip(tensors, example.results, strict=True):
            dims = shapes.main.fact(Endpoint(tensor.op.name, tensor.value_index)).dims
            if dims is None or "[" not in result.type:
                continue
            sizes = [*map(int, re.findall(r"\d+", result.type.partition("[")[2]))]
            counts["shapes"] += 1
            if len(dims) != len(sizes) or any(
                isinstance(ours, int) and ours != size
                for ours, size in zip(dims, sizes, strict=True)
            ):
                wrong.append(f"{op}.{result.label}: {dims}, but {result.type}")
    assert wrong == []
    assert counts["traced"] > 600
    assert counts["shapes"] > 700
    assert counts["eager only"] < counts["traced"] / 20
