"""Strips the shapes from graphs, infers them again, and compares them with TensorFlow's.

A tensor counts where TensorFlow's importer knows its rank in the stripped graph; it is "less" where
the importer knows more. It is "wrong" where it contradicts the importer, the shape that the file
stated, or a real run. The exit status is 1 if any is wrong.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# With oneDNN, a convolution whose result is empty gives its input instead.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf
from oracle.real_runs import is_true_of, run_all
from tensorflow.python.framework.function_def_to_graph import function_def_to_graph

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import parse_path
from sphinxext.tfops.graph.readers.convert import graph_from_parsed, node_lists
from sphinxext.tfops.graph.shapes.call import Call
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError, dims_of, same_dims
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Endpoint
from sphinxext.tfops.jobs.infer_shapes import shapes_in
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import Shape

_COLUMNS = ("counted", "less", "more", "stated", "as stated", "run", "more run", "wrong")


@dataclass
class Comparison:
    counts: Counter[str] = field(default_factory=Counter)
    #: A line on each tensor that is wrong, and on each where we start to know less.
    lines: list[str] = field(default_factory=list)

    def fault(self, kind: str, call: Call, end: Endpoint, theirs: object) -> None:
        self.counts[kind] += 1
        function, op = call.body.function, call.body.by_name[end.node].node.op
        where = f"{function.name}/" if function else ""
        ours = call.fact(end)
        self.lines.append(f"{kind} {op} {where}{end.node}:{end.port} {ours[:2]}, not {theirs}")


def strip(graph_def: Any) -> None:
    for _, nodes in node_lists(graph_def):
        for node in nodes:
            node.attr.pop("_output_shapes", None)
    for function in graph_def.library.function:
        function.attr.pop("_input_shapes", None)
        for attrs in function.arg_attr.values():
            attrs.attr.pop("_output_shapes", None)


def _imported(graph_def: Any) -> dict[str, Any]:
    """TensorFlow's graph of each body that it can import. Unread weights are zeros."""
    for _, nodes in node_lists(graph_def):
        for node in nodes:
            if "value" in node.attr and node.attr["value"].tensor.omitted_bytes:
                node.attr["value"].tensor.ClearField("tensor_content")
    own = tf.compat.v1.GraphDef.FromString(graph_def.SerializeToString())
    own.DiscardUnknownFields()
    graphs = {}
    with suppress(Exception), tf.Graph().as_default() as graph:
        tf.graph_util.import_graph_def(own, name="")
        graphs[""] = graph
        for function in own.library.function:
            with suppress(Exception):
                graphs[function.signature.name] = function_def_to_graph(function)
    return graphs


def _shapes_in(graph: Any) -> Iterator[tuple[Endpoint, Shape]]:
    for name, outputs in shapes_in(graph).items():
        for port, dims in enumerate(outputs):
            yield Endpoint(name, port), Shape(None if dims is None else tuple(dims))


def _verdict(ours: Fact, theirs: Shape) -> str:
    try:
        both = Fact(same_dims(ours.dims, dims_of(theirs)))
    except MisfitError:
        return "wrong"
    if both.says_more_than(ours):
        return "less"
    return "more" if ours.says_more_than(Fact(dims_of(theirs))) else "same"


def compare(path: Path, batches: Sequence[int] = ()) -> Comparison:
    parsed = parse_path(path)
    original = graph_from_parsed(parsed)
    strip(parsed.graph_def)
    analysis = Analysis(graph_from_parsed(parsed), Registry())
    shapes, result = analysis.shapes, Comparison()
    calls = {name: shapes.in_every_use(one) for name, one in analysis.program.functions.items()}
    calls[""] = shapes.main
    graphs, more = _imported(parsed.graph_def), set()
    for name, graph in graphs.items():
        call, less = calls[name], set[Endpoint]()
        for end, theirs in _shapes_in(graph):
            if wired := call.body.by_name.get(end.node):
                verdict = _verdict(call.fact(end), theirs)
                result.counts["counted"] += theirs.dims is not None
                is_first = less.isdisjoint(wired.inputs)
                if verdict == "wrong" or (verdict == "less" and is_first):
                    result.fault(verdict, call, end, theirs)
                else:
                    result.counts[verdict] += 1
                less.update([end] if verdict == "less" else [])
                more.update([end] if verdict == "more" and not name else [])
    for name, nodes in [("", original.nodes), *((it.name, it.nodes) for it in original.functions)]:
        for node in nodes:
            stated = node.attrs.get("_output_shapes")
            for port, shape in enumerate(stated if isinstance(stated, tuple) else ()):
                if isinstance(shape, Shape) and shape.dims is not None:
                    verdict = _verdict(calls[name].fact(end := Endpoint(node.name, port)), shape)
                    result.counts["stated"] += 1
                    result.counts["as stated"] += verdict in ("same", "more")
                    if verdict == "wrong":
                        result.fault(verdict, calls[name], end, f"{shape} as the file states")
    for batch in batches if "" in graphs else ():
        sizes: dict[Unknown, int] = {}
        for tensor, (dims, value) in run_all(graphs[""], batch).items():
            (end,) = shapes.program.main.endpoints(tensor)
            if end.node in shapes.program.main.by_name:
                result.counts["run"] += 1
                result.counts["more run"] += end in more
                if not is_true_of(shapes.main.fact(end), dims, value, sizes):
                    result.fault("wrong", shapes.main, end, f"{dims} {value} as in a run")
    return result


def _row(counts: Counter[str], name: object) -> str:
    return "".join(f"{counts[column]:>10,}" for column in _COLUMNS) + f"  {name}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--run", action="store_true", help="run each graph at two batch sizes")
    parser.add_argument("--lines", type=int, default=5, help="the most faults to list for a file")
    arguments = parser.parse_args()
    totals: Counter[str] = Counter()
    print("".join(f"{column:>10}" for column in _COLUMNS))
    for path in arguments.paths:
        try:
            result = compare(path, (2, 3) if arguments.run else ())
        except InputError as error:
            print(error.about(path))
            continue
        totals += result.counts
        lines = sorted(result.lines, key=lambda line: not line.startswith("wrong"))
        print(_row(result.counts, path), *lines[: arguments.lines], sep="\n    ", flush=True)
    print(_row(totals, "in all"))
    print(f"{1 - totals['less'] / (totals['counted'] or 1):.3%} known at least as well")
    return int(totals["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
