"""Calls the TensorFlow Lite converter."""

import ctypes
import json
import re
import tempfile
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.lite.python.convert import register_custom_opdefs
from tensorflow.lite.python.convert_phase import ConverterError
from tensorflow.lite.python.schema_py_generated import Model
from tensorflow.python.framework import op_def_registry

from runtimes import tflite_wholes
from runtimes.trials import Probe
from sphinxext.tfops.registry.bundled import DATA

_WITH_SELECT = (tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS)
_LISTED_OPS = re.compile(r"^(?:TF Select|Custom) ops: (.*)", re.MULTILINE)
_FIRST_ERROR = re.compile(r"error: (.*)")
_LOWER_LISTS = "_experimental_lower_tensor_list_ops"
_SELECT_PREFIX = "Flex"
#: tflite::flex::IsAllowlistedFlexOp(const std::string&)
_IS_LISTED = (
    "_ZN6tflite4flex19IsAllowlistedFlexOpERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
)


class _String(ctypes.Structure):
    """A std::string, as libstdc++ lays it out."""

    _fields_ = (
        ("text", ctypes.c_char_p),
        ("length", ctypes.c_size_t),
        ("room", ctypes.c_char * 16),
    )


def version() -> str:
    return f"TensorFlow {tf.__version__}"


def try_probe(probe: Probe) -> str:
    # A part of a loop is no graph by itself, and some examples are nothing like a model's use.
    if any(probe.op in ops.split() for ops in (*tflite_wholes.FUNCTIONS, *tflite_wholes.GRAPHS)):
        return _in_wholes()[probe.op]
    standing = _standing(_operators(partial(save_probe, probe)))
    # With nothing fed, the op may only have folded away.
    return "unknown" if standing == "taken" and not probe.inputs else standing


def save_probe(probe: Probe, path: str) -> None:
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        tf.import_graph_def(probe.graph_def, name="")
        fed, fetched = (
            {f"t{place}": graph.get_tensor_by_name(name) for place, name in enumerate(names)}
            for names in (probe.inputs, probe.outputs)
        )
        # The converter crashes on a signature without inputs.
        fed = fed or {"spare": tf.compat.v1.placeholder(tf.float32, [1])}
        tf.compat.v1.saved_model.simple_save(session, path, fed, fetched)


def _operators(save: Callable[[str], None]) -> list[str] | None:
    """Converts once with everything allowed, and names what is not built in. None if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        save(f"{folder}/model")
        converter = tf.lite.TFLiteConverter.from_saved_model(f"{folder}/model")
        converter.target_spec.supported_ops = _WITH_SELECT
        converter.allow_custom_ops = True
        try:
            model = Model.GetRootAs(converter.convert())
        except ConverterError:
            return None
    codes = (model.OperatorCodes(it).CustomCode() for it in range(model.OperatorCodesLength()))
    return [code.decode() for code in codes if code]


def _standing(operators: list[str] | None) -> str:
    if operators is None or not all(name.startswith(_SELECT_PREFIX) for name in operators):
        return "refused"
    return "select" if operators else "taken"


def more_ops() -> dict[str, str]:
    """An op on handles or references is built in only if a whole model shows so."""
    found = {}
    for name in filter(str.isalnum, dir(tf.raw_ops)):
        op = op_def_registry.get(name)
        if op and _is_selectable(name):
            found[name] = "select"
        elif op and any(map(_is_handle, (*op.input_arg, *op.output_arg))):
            found[name] = "refused"
    for package in json.loads((DATA / "packages.json").read_bytes()):
        for name in package["ops"]:
            # The list has a package's ops only while they are registered.
            if not op_def_registry.get(name):
                register_custom_opdefs([f'name: "{name}"'])
            found[name] = "select" if _is_selectable(name) else "refused"
    return found | _in_wholes()


def _is_handle(arg: Any) -> bool:
    return bool(arg.is_ref or arg.type in (tf.resource, tf.variant))


def _is_selectable(op: str) -> bool:
    """Asks the converter's own list of Select TF ops, which Python has no name for."""
    library = ctypes.CDLL(str(Path(tf.sysconfig.get_lib(), "libtensorflow_cc.so.2")))
    is_listed = library[_IS_LISTED]
    is_listed.restype = ctypes.c_bool
    return bool(is_listed(ctypes.byref(_String(op.encode(), len(op)))))


@cache
def _in_wholes() -> dict[str, str]:
    found: dict[str, str] = {}
    for builds, save in (
        (tflite_wholes.FUNCTIONS, tflite_wholes.save_function),
        (tflite_wholes.GRAPHS, tflite_wholes.save_graph),
    ):
        for ops, build in builds.items():
            found |= dict.fromkeys(ops.split(), _standing(_operators(partial(save, build))))
    return found


def try_model(job: Mapping[str, Any]) -> dict[str, Any]:
    """As a user would: with the defaults, then as the error message advises."""
    found: dict[str, Any] = {}
    message = ""
    for standing in ("taken", "select"):
        try:
            converter = _converter_for(job)
            if standing == "select":
                converter.target_spec.supported_ops = _WITH_SELECT
                setattr(converter, _LOWER_LISTS, _LOWER_LISTS not in message)
            converter.convert()
        except Exception as error:  # The converter raises many kinds.
            message = str(error)
            if listed := _LISTED_OPS.findall(message):
                found["ops"] = sorted({*found.get("ops", ()), *", ".join(listed).split(", ")})
            else:
                found["error"] = (_FIRST_ERROR.findall(message) or [message])[0][-300:]
        else:
            return {"standing": standing, **found}
    return {"standing": "refused", **found}


def _converter_for(job: Mapping[str, Any]) -> Any:
    if Path(job["path"]).is_dir():
        return tf.lite.TFLiteConverter.from_saved_model(job["path"])
    ends = ([name.removesuffix(":0") for name in job[it]] for it in ("inputs", "outputs"))
    return tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(job["path"], *ends)
