"""Has the installed TensorFlow load each path on standard input, and prints a verdict for each.

Runs under releases as old as 1.15, on Python 3.7. A file is a binary GraphDef, and a folder is a
SavedModel. A verdict is a line of JSON: null, or the message of the refusal.
"""

from __future__ import annotations

import json
import signal
import sys
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import tensorflow.compat.v1 as tf
from tensorflow.python.framework.function_def_to_graph import function_def_to_graph

SECONDS_FOR_ONE_GRAPH = 15


def load(path: Path) -> None:
    if path.is_dir():
        tf.saved_model.load_v2(str(path))
        return
    graph_def = tf.GraphDef.FromString(path.read_bytes())
    with tf.Graph().as_default():
        tf.import_graph_def(graph_def, name="")
        # The importer checks little of a function, whose faults would show only when it runs.
        for function in graph_def.library.function:
            function_def_to_graph(function)


def refusal(path: Path) -> str | None:
    signal.alarm(SECONDS_FOR_ONE_GRAPH)
    try:
        load(path)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def main() -> None:
    print(tf.__version__, flush=True)
    paths = sys.stdin.read().splitlines()[::-1]
    while paths:
        # Some graphs crash or hang TensorFlow, and a fork spares importing it again.
        with ProcessPoolExecutor(1, get_context("fork"), tf.enable_eager_execution) as pool:
            try:
                while paths:
                    print(json.dumps(pool.submit(refusal, Path(paths.pop())).result()), flush=True)
            except BrokenProcessPool:
                print(json.dumps("the process crashed or hung"), flush=True)


if __name__ == "__main__":
    main()
