"""Asks TensorFlow whether it imports a graph. It runs in a child process: some graphs crash it."""

import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress

_SECONDS_PER_GRAPH = 60
_LENGTH_BYTES = 8


class Importer:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def refusal(self, graph_def: bytes) -> str:
        """TensorFlow's error for a serialized GraphDef; nothing if it imports the graph."""
        child = self._child = self._child or _start()
        assert child.stdin and child.stdout
        child.stdin.write(len(graph_def).to_bytes(_LENGTH_BYTES) + graph_def)
        child.stdin.flush()
        if answer := child.stdout.readline():
            return str(json.loads(answer))
        self.close()
        return f"crashed with exit status {child.returncode}"

    def close(self) -> None:
        if self._child:
            with suppress(BrokenPipeError):
                self._child.communicate()
            self._child = None


def _start() -> subprocess.Popen[bytes]:
    child = subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    # Without this greeting, a missing TensorFlow would look like a refusal of every graph.
    if not (child.stdout and child.stdout.readline()):
        child.communicate()
        raise RuntimeError("TensorFlow could not be imported: pip install tensorflow-cpu")
    return child


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Nothing that TensorFlow prints may pass for an answer.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    import tensorflow as tf

    print("ready", file=answers)
    while length := sys.stdin.buffer.read(_LENGTH_BYTES):
        graph_def = tf.compat.v1.GraphDef.FromString(sys.stdin.buffer.read(int.from_bytes(length)))
        signal.alarm(_SECONDS_PER_GRAPH)
        try:
            with tf.Graph().as_default():
                tf.graph_util.import_graph_def(graph_def)
            refusal = ""
        except Exception as error:
            refusal = f"{type(error).__name__}: {error}"
        signal.alarm(0)
        print(json.dumps(refusal), file=answers)


if __name__ == "__main__":
    _serve()
