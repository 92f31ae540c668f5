"""The options of directives and commands, declared with their help."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from sphinxext.tfops.values import Shape

NUL_MESSAGE = "holds a NUL character; remove it"

VIEWS = ("summary", "layers", "model", "nodes")
RUNTIMES = {"tflite": "TensorFlow Lite", "tfjs": "TensorFlow.js", "onnx": "ONNX", "xla": "XLA"}


class Option(NamedTuple):
    help: str
    metavar: str = ""
    #: None for a flag. Raises ValueError.
    parse: Callable[[str], object] | None = None


def has_nul(value: object) -> bool:
    """No path can hold one, and Python's file functions raise ValueError at it."""
    if isinstance(value, list | tuple):
        return any(map(has_nul, value))
    return isinstance(value, str | os.PathLike) and "\0" in str(value)


def words(value: str | None) -> tuple[str, ...]:
    """Separated by spaces or commas. MyST hands over a YAML list as it was written."""
    value = value or ""
    if flow_list := re.fullmatch(r"\s*\[([^][]*)\]\s*", value):
        value = flow_list[1]
    return tuple(word.strip("\"'") for word in value.replace(",", " ").split() if word != "-")


def text(value: str | None) -> str:
    if not value or not value.strip():
        raise ValueError("a value is needed")
    return value.strip()


def _view(value: str | None) -> str:
    view = text(value).lower()
    if view not in VIEWS:
        raise ValueError("the views are summary, layers, model and nodes")
    return view


def _runtimes(value: str | None) -> tuple[str, ...]:
    names = words(text(value).lower())
    if not names or not RUNTIMES.keys() >= {*names}:
        raise ValueError("the runtimes are tflite, tfjs, onnx and xla")
    return names


def _count(value: str | None) -> int:
    digits = text(value).replace(",", "").replace("_", "")
    if not digits.isdecimal():
        raise ValueError("a whole number is needed; 0 lifts the limit")
    return int(digits)


def _depth(value: str | None) -> int:
    if not text(value).isdecimal() or int(text(value)) < 1:
        raise ValueError("a whole number is needed, of 1 or more")
    return int(text(value))


_SIZE = r"(?:[0-9]{1,18}|-1|\?|none)"
_SIZES = rf"{_SIZE}(?: ?[x×,] ?{_SIZE})*"
_INPUT_SHAPE = re.compile(
    rf"([^ =]+) ?= ?(scalar|{_SIZES}|[\[(] ?(?:{_SIZES},? ?)?[\])])(?! ?=)(?:[ ,;]+|$)", re.I
)


def _input_shapes(value: str | None) -> tuple[tuple[str, Shape], ...]:
    # Quotes come along when the option is copied from a command line.
    rest, shapes = " ".join(re.sub("['\"]", " ", text(value)).split()), []
    while rest:
        if not (found := _INPUT_SHAPE.match(rest)):
            raise ValueError("write each as NAME=SIZES, as in image=1x224x224x3 ids=?x128")
        sizes = re.findall(_SIZE, found[2], re.I)
        shapes.append((found[1], Shape(tuple(int(it) if it.isdigit() else -1 for it in sizes))))
        rest = rest[found.end() :]
    return tuple(shapes)


#: Shared by ``tf-graph`` and ``tfops show``.
GRAPH_OPTIONS = {
    "view": Option(
        "`summary` is only the box at the top; `layers` adds the diagram and the layer table; in "
        "`model` each layer opens on its nodes; `nodes` lists every NodeDef instead. The default "
        "is `model`, or `nodes` for a file with no signature that is within `max-nodes`.",
        "VIEW",
        _view,
    ),
    "depth": Option(
        "How many levels of layers the diagram and the table open. By default, as many as fit.",
        "N",
        _depth,
    ),
    "signature": Option(
        "The signature or saved function to start from. "
        "The default is `serving_default`, else the first.",
        "NAME",
        text,
    ),
    "tags": Option(
        "The tags of the SavedModel's MetaGraph to read. The default is `serve`, else the first.",
        "TAGS",
        words,
    ),
    "outputs": Option("Nodes, tensors, layers or output keys to start from.", "NAMES", words),
    "input-shapes": Option(
        "Shapes for inputs, by key, node or tensor name: `image=1x224x224x3 ids=?x128`.",
        "SHAPES",
        _input_shapes,
    ),
    "runtimes": Option(
        "Say what stops the model from converting to each: `tflite`, `tfjs`, `onnx`, `xla`.",
        "NAMES",
        _runtimes,
    ),
    "include": Option(
        "Show only the nodes and layers whose names match one of these globs.", "GLOBS", words
    ),
    "exclude": Option(
        "Leave out the nodes and layers whose names match one of these globs.", "GLOBS", words
    ),
    "max-nodes": Option("List at most this many nodes: 2000 by default, 0 for all.", "N", _count),
    "strings": Option("Show string tensors, and attributes that may hold a path, address or key."),
    "no-diagram": Option("Leave out the diagram."),
    "infer-shapes": Option("Have TensorFlow infer the shapes of the ops that have no rule here."),
}
#: In ``tfops check``, these say what is to be converted.
RUNTIME_CHOICES = ("signature", "outputs", "input-shapes")
#: Shared by ``tf-graph-diff`` and ``tfops diff``.
DIFF_OPTIONS = {
    "signature": GRAPH_OPTIONS["signature"]._replace(
        help="Compare only this signature or saved function. By default the inputs and outputs of "
        "all are compared, and the layers of `serving_default`."
    ),
    **{name: GRAPH_OPTIONS[name] for name in ("tags", "input-shapes", "strings")},
}
