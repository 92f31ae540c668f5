"""Runs in a converter's own environment, which may lack this package's dependencies.

``python -m runtimes.trials RUNTIME probes|models|more_ops JOBS RESULTS`` does the jobs that have no
result yet. A converter may crash or hang, so a space is written before each job starts.

The module of each runtime has `version`, `try_probe` for a one-op graph, `try_model` for a whole
model, and `more_ops` for the standings of the ops that have no probe.
"""

import base64
import json
import signal
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow as tf

_SECONDS = {"probes": 30, "models": 600, "more_ops": 600}


class Probe(NamedTuple):
    op: str
    graph_def: Any
    #: A value for each placeholder, by its tensor's name.
    inputs: Mapping[str, Any]
    outputs: list[str]
    #: What this probe varies, as the record of results spells it.
    case: str

    def function(self) -> Any:
        """As a concrete function of its inputs."""
        whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(self.graph_def, name=""), [])
        return whole.prune([*self.inputs], self.outputs)


def _probe(job: Mapping[str, Any]) -> Probe:
    def value(text: str) -> Any:
        proto = tf.make_tensor_proto(0)
        proto.ParseFromString(base64.b64decode(text))
        return tf.constant(tf.make_ndarray(proto), proto.dtype)

    graph_def = tf.compat.v1.GraphDef.FromString(base64.b64decode(job["graph"]))
    inputs = {name: value(text) for name, text in job["inputs"].items()}
    return Probe(job["op"], graph_def, inputs, job["outputs"], job["case"])


def main(runtime: str, kind: str, jobs: str, results: str) -> None:
    converter = import_module(f"runtimes.{runtime}")
    done = Path(results).read_text().count("\n")
    with Path(results).open("a", buffering=1) as file:
        for job in map(json.loads, Path(jobs).read_text().splitlines()[done:]):
            file.write(" ")
            file.flush()
            signal.alarm(_SECONDS[kind])
            if kind == "probes":
                found = {"standing": converter.try_probe(_probe(job))}
            elif kind == "models":
                found = converter.try_model(job)
            else:
                found = {"ops": converter.more_ops()}
            file.write(json.dumps({**found, "converter": converter.version()}) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
