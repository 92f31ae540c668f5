"""Asks TensorFlow's loaders whether they take a file. They run in a child, which may crash."""

import ctypes
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

_SECONDS_PER_FILE = 60


class Loaders:
    def __init__(self) -> None:
        self._asked = 0
        # A damaged model may save a checkpoint as it loads.
        self._folder = tempfile.TemporaryDirectory()
        self._child = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            cwd=self._folder.name,
        )
        # Without this greeting, a missing TensorFlow would look like a refusal of every graph.
        if not (self._child.stdout and self._child.stdout.readline()):
            self.close()
            raise RuntimeError("TensorFlow could not be imported: pip install tensorflow-cpu")

    def refusal(self, loader: str, path: Path, tags: Sequence[str] = ()) -> str:
        """The error of the loader of that name; nothing if it takes the file."""
        assert self._child.stdin and self._child.stdout
        # A crash may be the late effect of an earlier file, so only a second one counts.
        for _ in range(2):
            self._asked += 1
            question = json.dumps([self._asked, loader, str(path.absolute()), tags])
            print(question, file=self._child.stdin, flush=True)
            number = 0
            while number not in (self._asked, None):
                number, refusal = json.loads(self._child.stdout.readline())
            if number:
                break
        return str(refusal)

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._child.communicate()
        self._folder.cleanup()


def _import_graph_def(tf: Any, path: str, tags: list[str]) -> None:
    with tf.Graph().as_default():
        tf.graph_util.import_graph_def(tf.compat.v1.GraphDef.FromString(Path(path).read_bytes()))


def _import_meta_graph(tf: Any, path: str, tags: list[str]) -> None:
    with tf.Graph().as_default():
        tf.compat.v1.train.import_meta_graph(path)


def _load_in_python(tf: Any, path: str, tags: list[str]) -> None:
    tf.saved_model.load(path, tags)


def _load_in_cpp(tf: Any, path: str, tags: list[str]) -> None:
    library = ctypes.CDLL(str(Path(tf.__file__).with_name("libtensorflow_cc.so.2")))

    def call(name: str, *arguments: object) -> ctypes.c_void_p:
        function = getattr(library, f"TF_{name}")
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    status, graph, options = map(call, ("NewStatus", "NewGraph", "NewSessionOptions"))
    # Which devices are at hand says nothing about the model.
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True).SerializeToString()
    call("SetConfig", options, config, ctypes.c_size_t(len(config)), status)
    names = (ctypes.c_char_p * len(tags))(*(tag.encode() for tag in tags))
    arguments = options, None, os.fsencode(path), names, len(tags), graph, None, status
    session = call("LoadSessionFromSavedModel", *arguments)
    message = ctypes.string_at(call("Message", status)).decode(errors="replace")
    if session:
        call("DeleteSession", session, status)
    call("DeleteGraph", graph)
    call("DeleteSessionOptions", options)
    call("DeleteStatus", status)
    if not session:
        raise RuntimeError(message)


_LOADERS = {
    "import_graph_def": _import_graph_def,
    "import_meta_graph": _import_meta_graph,
    "tf.saved_model.load": _load_in_python,
    "TF_LoadSessionFromSavedModel": _load_in_cpp,
}


def _answer_all(tf: Any, answers: TextIO) -> None:
    for line in sys.stdin:
        number, loader, path, tags = json.loads(line)
        load = _LOADERS[loader]
        signal.alarm(_SECONDS_PER_FILE)
        try:
            load(tf, path, tags)
            refusal = ""
        except Exception as error:
            refusal = f"{type(error).__name__}: {error}"
        signal.alarm(0)
        print(json.dumps([number, refusal]), file=answers)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Nothing that TensorFlow prints may pass for an answer.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    import tensorflow as tf

    print("ready", file=answers)
    # A fork does the work, so that a crash doesn't cost another import of TensorFlow.
    while os.fork():
        if not (status := os.wait()[1]):
            os._exit(0)
        print(json.dumps([None, f"crashed with wait status {status}"]), file=answers)
    _answer_all(tf, answers)
    os._exit(0)


if __name__ == "__main__":
    _serve()
