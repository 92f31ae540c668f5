"""The warnings, one type per cause. Each can be listed in ``suppress_warnings``."""

from collections.abc import Sequence
from enum import Enum

from docutils import nodes
from sphinx.util import logging

from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.values import and_more

_logger = logging.getLogger("sphinxext.tfops")
Location = str | nodes.Node | None


class Cause(Enum):
    UNKNOWN_OP = "A role or directive names an op, or a member of one, that doesn't exist."
    UNKNOWN_NODE = "A `:tfnode:` role or an author's note names a graph or node that is gone."
    DUPLICATE = "Two sections document one op, or two graphs have one name."
    OPTION = "An option names a tag, signature, node or category that doesn't exist, or misfits."
    SOURCE = "A source of ops, or a part of one, can't be read."
    UNREADABLE = "A graph can't be read: it is missing, damaged, too large, or no graph."
    INVALID = "TensorFlow would refuse to import a graph. The page still shows it."
    VERSION = "A graph doesn't load in the release that `tfops_target_version` names."
    TENSORFLOW = "`:python:` or `:infer-shapes:` failed, or TensorFlow is not installed."
    DIAGRAM = "A diagram's layout failed or ran out of time. The page keeps its node list."
    CONFIG = "A setting has a bad value, or a generated page would replace a file of yours."

    @property
    def subtype(self) -> str:
        return self.name.lower().replace("_", "-")


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + and_more(len(names), 3)


def warn(cause: Cause, message: str, location: Location) -> None:
    _logger.warning("%s", visible(message), type="tfops", subtype=cause.subtype, location=location)
