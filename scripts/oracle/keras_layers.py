"""Exports a Keras model, and compares the layers that are found in it with Keras's own."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oracle import keras_models
from sphinxext.tfops.cli.show_json import view_json
from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.registry.registry import Registry

Row = dict[str, Any]


def export(name: str, path: Path) -> None:
    """Writes a SavedModel at `path`, and beside it a frozen graph and Keras's list of layers."""
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    keras = tf.keras
    model = keras_models.build(keras, name)
    first = model.inputs[0]
    call = tf.function(lambda x: model(x))
    traced = call.get_concrete_function(tf.TensorSpec(first.shape, first.dtype))
    if hasattr(keras, "ops"):
        model.export(str(path), verbose=False)
    else:
        model.save(str(path))  # Keras 2
    # A layer's state can't be made a constant.
    if not any(getattr(layer, "stateful", False) for layer in model.layers):
        frozen = convert_variables_to_constants_v2(traced, lower_control_flow=False)
        path.with_suffix(".pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    path.with_suffix(".json").write_text(json.dumps({"layers": [*_rows(keras, model)]}))


def _rows(keras: Any, model: Any) -> Iterator[Row]:
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            yield from _rows(keras, layer)
            continue
        try:
            output = layer.output
            shape = [*(output[0] if isinstance(output, list | tuple) else output).shape]
        except (AttributeError, ValueError):  # Keras records none inside a subclassed model.
            shape = None
        kind = type(layer).__name__
        yield {"name": layer.name, "kind": kind, "shape": shape, "parameters": layer.count_params()}


def differences(path: Path, expected: list[Row]) -> Iterator[tuple[Row, Row | None]]:
    """Keras's layers with weights, each with the row found for it, where the two differ."""
    analysis = Analysis(read_graph(path), Registry(()))
    rows: Any = view_json(analysis.view({"view": "layers"}))["layers"]
    for layer in expected:
        row = next((it for it in rows if f"/{it['name']}".endswith(f"/{layer['name']}")), None)
        keys = [key for key in ("kind", "shape", "parameters") if layer[key] is not None]
        if layer["parameters"] and (row is None or any(row[key] != layer[key] for key in keys)):
            yield layer, row and {key: row[key] for key in layer}
