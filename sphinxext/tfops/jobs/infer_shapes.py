"""Imports a GraphDef, without running it, and writes each node's output shapes as JSON."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.framework.function_def_to_graph import function_def_to_graph


def shapes_in(graph: Any) -> dict[str, list[list[int] | None]]:
    return {
        op.name: [
            None if tensor.shape.rank is None else [-1 if n is None else n for n in tensor.shape]
            for tensor in op.outputs
        ]
        for op in graph.get_operations()
    }


def main(result: Path, request: Path) -> None:
    graph_def = tf.compat.v1.GraphDef.FromString(request.read_bytes())
    with tf.Graph().as_default() as graph:
        try:
            tf.graph_util.import_graph_def(graph_def, name="")
        except Exception as error:
            # The message quotes the node's attributes, whose strings may be private.
            reason = re.sub(r'".*"', '"…"', " ".join(str(error).split()))
            sys.exit(f"TensorFlow can't import the graph: {reason[:300]}")
        shapes = {"": shapes_in(graph)}
        for function in graph_def.library.function:
            # An uncalled function may be broken; it then keeps the shapes that it has.
            with suppress(Exception):
                shapes[function.signature.name] = shapes_in(function_def_to_graph(function))
    result.write_text(json.dumps(shapes), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
