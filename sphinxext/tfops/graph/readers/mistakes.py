"""Names the files that people bring in place of a graph, and says what to give instead."""

import re
from pathlib import Path

from sphinxext.tfops.proto.formats import FileFormat
from sphinxext.tfops.proto.keras_files import KerasFileError

OP_LIST_GIVEN = (
    "this is a list of op definitions; name it in tfops_sources, or in tf-ops's :source:"
)
_FORMATS = "a GraphDef, SavedModel, .meta file, event file or TensorFlow.js graph model"
_BESIDE = "which holds no graph; give the saved_model.pb beside it, or their folder"
_CHECKPOINT = (
    "which holds only values; give the checkpoint's .meta file, or the SavedModel's folder"
)
_SOURCE_MODEL = "give the SavedModel or GraphDef that it was converted from"

# Matched against the start of the file.
_BINARY = (
    (rb"....TFL3", f"a TensorFlow Lite model; {_SOURCE_MODEL}"),
    (rb"\x7fELF", "a compiled library; `tfops dump` lists the ops in one"),
    (rb"\n.{0,9}\x1a\x04root\"", f"a SavedModel's keras_metadata.pb, {_BESIDE}"),
    (rb"\x08\x03\Z", f"a TensorFlow Hub module's tfhub_module.pb, {_BESIDE}"),
    (rb"\x08[\x80-\xff]{4,9}.\x10", f"a SavedModel's fingerprint.pb, {_BESIDE}"),
    (rb"\x08[\x02-\x20][\x12\x1a\x22\x28\x3a]", f"an ONNX model; {_SOURCE_MODEL}"),
    (rb"\x00\x00.\x08.", f"a checkpoint's index file, {_CHECKPOINT}"),
    (rb"....\x00{4}....\n", f"a TFRecord file of data; give {_FORMATS}"),
)
# Searched for in the start of the file.
_TEXT = (
    (r"\A\s*```", "inside a Markdown code fence; remove the lines of backticks"),
    (r"\A\s*/[/*]", "text that opens with a // or /* comment, which no graph format allows"),
    (r"\Amodel_checkpoint_path", f"a list of checkpoints, {_CHECKPOINT}"),
    (r"(?i)\A\s*<(!doctype|html)", "a web page; download the raw file instead"),
    (r"^[ \t]*calculator\s*:", f"a MediaPipe calculator graph; give {_FORMATS}"),
    (r"^item\s*\{", "an Object Detection label map; give the model's frozen graph or SavedModel"),
    (
        r"^(platform|backend|max_batch_size)\s*:",
        "a Triton model configuration; give the model in the numbered folder beside it",
    ),
)


def explain_binary(path: Path, head: bytes) -> str:
    """Raises KerasFileError, whose message depends on how the author wrote the path."""
    if head.startswith(b"\x89HDF\r\n"):
        raise KerasFileError("an HDF5 file, such as a Keras .h5 model", path)
    # A checkpoint's data is raw numbers: only its name tells.
    if re.search(r"\.data-\d+-of-\d+$", path.name, re.IGNORECASE):
        return f"this is a checkpoint's data file, {_CHECKPOINT}"
    for pattern, explanation in _BINARY:
        if re.match(pattern, head, re.DOTALL):
            return f"this is {explanation}"
    return f"not a TensorFlow graph, or one that is truncated or damaged; give {_FORMATS}"


def explain_text(found: FileFormat) -> str:
    """Nothing when the text may be a graph with a mistake in it."""
    if found.is_blank:
        return "the file is empty; export or copy the graph again"
    text = found.head.decode("utf-8-sig", errors="replace")
    for pattern, explanation in _TEXT:
        if re.search(pattern, text, re.MULTILINE):
            return f"this is {explanation}"
    return ""


def explain_json(document: dict[str, object]) -> str:
    topology = document.get("modelTopology", document)
    if isinstance(topology, dict) and {"class_name", "model_config"} & topology.keys():
        kind = (
            "TensorFlow.js layers model" if "modelTopology" in document else "Keras configuration"
        )
        return (
            f"this is a {kind}, which describes Keras layers and holds no graph; "
            "convert it to a graph model or a SavedModel"
        )
    keys = {key.replace("_", "").lower() for key in document}
    if keys & {"metagraphs", "savedmodelschemaversion"}:
        return "this is a SavedModel written as JSON; give the model's folder or its saved_model.pb"
    if keys & {"metainfodef", "graphdef"}:
        return "this is a MetaGraph written as JSON; give the .meta file or the SavedModel's folder"
    for key in topology if isinstance(topology, dict) else ():
        if key.lower() in ("node", "nodes"):
            return f"this JSON has the key {key!r} where a GraphDef has 'node'; give {_FORMATS}"
    return f"this JSON file holds no graph; give {_FORMATS}"
