"""Writes whole models for the converters: a list to tune our rules to, and one that is held out.

``python -m runtimes.models WORK [CORPUS]``, run in ``scripts``. Each line of ``tuning.jsonl`` and
``held.jsonl`` has a name and a path, and for a frozen graph its inputs and outputs.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from oracle import keras_models

from runtimes import function_models, layer_models

_Job = dict[str, Any]
_MOST_BYTES = 15_000_000
_SMALL = {"weights": None, "classes": 10, "input_shape": (32, 32, 3)}
_APPLICATIONS: dict[str, dict[str, Any]] = {
    "MobileNet": {"alpha": 0.25},
    "MobileNetV2": {"alpha": 0.35},
    "EfficientNetV2B0": {},
    "MobileNetV3Small": {"alpha": 0.75},
    "MobileNetV3Large": {"alpha": 0.75, "minimalistic": True},
    "ResNet50V2": {"include_top": False, "pooling": "avg"},
    "VGG16": {"include_top": False, "input_shape": (None, None, 3)},
}
#: Of every five models, these are for tuning. Add a model only at the very end, in
#: `function_models.numerics`: anywhere else, it moves tuned models into the held-out list.
_TUNING_PLACES = (0, 2)


def _export(build: Callable[[], Any], path: Path) -> None:
    keras.backend.clear_session()
    build().export(str(path), verbose=False)


def _writers() -> Iterator[tuple[str, Callable[[Path], None]]]:
    for name, options in _APPLICATIONS.items():
        application = partial(getattr(keras.applications, name), **_SMALL | options)
        yield name, partial(_export, application)
    for name in keras_models.MODELS:
        yield name, partial(_export, partial(keras_models.build, keras, name))
    for name, build in layer_models.MODELS.items():
        yield name, partial(_export, build)
    yield from function_models.WRITERS.items()


def _written(name: str, write: Callable[[Path], None], folder: Path) -> _Job:
    path = folder / name
    if not (path / "saved_model.pb").exists():
        write(path)
    return {"name": name, "path": str(path)}


def _corpus_jobs(corpus: Path) -> Iterator[_Job]:
    for path in sorted(corpus.iterdir()):
        if sum(part.stat().st_size for part in (path, *path.rglob("*"))) > _MOST_BYTES:
            continue
        try:
            ends = _saved_model_ends(path) if path.is_dir() else _frozen_ends(path)
        except Exception:  # TensorFlow has many ways to say that it can't load a file.
            continue
        if ends is not None:
            yield {"name": path.stem, "path": str(path), **ends}


def _saved_model_ends(path: Path) -> _Job | None:
    return {} if [*tf.saved_model.load(str(path)).signatures] == ["serving_default"] else None


def _frozen_ends(path: Path) -> _Job | None:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(path.read_bytes()), name="")
    ops = graph.get_operations()
    inputs = [op.outputs[0] for op in ops if op.type == "Placeholder"]
    ends = [op for op in ops if op.inputs and not any(out.consumers() for out in op.outputs)]
    outputs = [op.outputs[0].name for op in ends if op.outputs]
    if not outputs or not inputs or any("Variable" in op.type for op in ops):
        return None
    return {"inputs": [it.name for it in inputs if it.consumers()], "outputs": outputs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder of graphs and SavedModels")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    found = [*_corpus_jobs(arguments.corpus.resolve())] if arguments.corpus else []
    for stem, tuning in (("tuning", True), ("held", False)):
        jobs = [
            _written(name, write, work / "models")
            for place, (name, write) in enumerate(_writers())
            if (place % 5 in _TUNING_PLACES) == tuning
        ]
        jobs += [job for place, job in enumerate(found) if (place % 5 in _TUNING_PLACES) == tuning]
        (work / f"{stem}.jsonl").write_text("".join(json.dumps(job) + "\n" for job in jobs))


if __name__ == "__main__":
    main()
