"""Writes the bundled registry and wire schema from the installed ``tensorflow`` wheel.

Use the full Linux x86-64 wheel: ``tensorflow-cpu`` lacks most GPU kernels. The same wheel
always gives the same bytes.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from maintain import op_facts
from maintain.categorize import categorize
from maintain.schema import wire_schema
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

from sphinxext.tfops.registry.bundled import DATA
from sphinxext.tfops.registry.versions import unversioned, version_of

# Graphs can name this op, but the wheel doesn't link it.
NOT_IN_WHEEL = """
op {
  name: "TpuHandleToProtoKey"
  input_arg { name: "uid" type: DT_INT64 }
  output_arg { name: "proto_keys" type: DT_STRING }
}
"""
TEST_OPS_WITHOUT_WRAPPER = {"ConstructionFails"}


def real_op_defs(wrappers: dict[str, Path]) -> dict[str, Any]:
    live = pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())
    op_list = text_format.Parse(NOT_IN_WHEEL, op_def_pb2.OpList())
    op_list.MergeFromString(live)
    test_ops = {name for name, path in wrappers.items() if path.name == "test_ops.py"}
    test_ops |= TEST_OPS_WITHOUT_WRAPPER
    by_name = {op_def.name: op_def for op_def in op_list.op if op_def.name not in test_ops}
    return dict(sorted(by_name.items()))


def replacement(op_def: Any, op_defs: dict[str, Any]) -> str:
    """The op to use in place of a deprecated one, if there is one."""
    # A later version goes first, since a few explanations name the wrong op.
    family = [name for name in op_defs if unversioned(name) == unversioned(op_def.name)]
    newest = max(family, key=version_of)
    words = re.findall(r"\w+", op_def.deprecation.explanation)
    named = [word for word in words if word in op_defs and word != op_def.name]
    candidates = named[:1] if set(named) & set(family) else [newest, *named]
    return next((name for name in candidates if not op_defs[name].HasField("deprecation")), "")


def strip_prose(op_def: Any, op_defs: dict[str, Any]) -> None:
    op_def.summary = op_def.description = ""
    for member in (*op_def.input_arg, *op_def.output_arg, *op_def.attr):
        member.description = ""
    if op_def.HasField("deprecation"):
        op_def.deprecation.explanation = replacement(op_def, op_defs)


def fact_lines(op_defs: dict[str, Any], wrappers: dict[str, Path]) -> list[str]:
    kernels = op_facts.kernels_by_op()
    endpoints = op_facts.python_endpoints()
    lines = []
    for name, op_def in op_defs.items():
        facts = {
            "category": categorize(name, wrappers.get(name, Path()).stem),
            "gradient": op_facts.gradient(name),
            **op_facts.python_facts(op_def, endpoints),
            "kernels": kernels.get(name),
        }
        given = {key: value for key, value in facts.items() if value}
        lines.append(f"{name}\t{json.dumps(given, separators=(',', ':'))}\n")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=DATA, help="the folder to write to")
    output = parser.parse_args().output

    wrappers = op_facts.wrapper_files()
    op_defs = real_op_defs(wrappers)
    for op_def in op_defs.values():
        strip_prose(op_def, op_defs)
    op_list = op_def_pb2.OpList(op=op_defs.values())
    release = {"tensorflow": tf.__version__, "graph_def_version": tf.version.GRAPH_DEF_VERSION}

    (output / "facts.tsv").write_bytes("".join(fact_lines(op_defs, wrappers)).encode())
    (output / "ops.binpb").write_bytes(op_list.SerializeToString(deterministic=True))
    (output / "schema.binpb").write_bytes(wire_schema())
    (output / "release.json").write_bytes(json.dumps(release).encode() + b"\n")
    print(f"{len(op_defs)} ops from TensorFlow {tf.__version__}")


if __name__ == "__main__":
    main()
