"""What stops a model from converting to each runtime."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sphinxext.tfops.graph.compat.runtimes import onnx, tfjs, tflite, xla
from sphinxext.tfops.graph.views.model import Entry, View
from sphinxext.tfops.graph.views.trace import ExpansionError
from sphinxext.tfops.registry.runtimes import Standing

_JUDGES = {"tflite": tflite.judge, "tfjs": tfjs.judge, "onnx": onnx.judge, "xla": xla.judge}


class Obstacle(NamedTuple):
    op: str
    standing: Standing
    #: Completes the op's name, in Markdown.
    reason: str
    entries: Sequence[Entry]


class Verdict(NamedTuple):
    runtime: str
    #: The worst first, then in the model's order.
    obstacles: Sequence[Obstacle]

    def ops(self, *standings: Standing) -> list[str]:
        return sorted({one.op for one in self.obstacles if one.standing in standings})

    @property
    def blockers(self) -> list[str]:
        """The ops that stop the converter as it runs by default."""
        return self.ops(Standing.SELECT, Standing.REFUSED)


def verdicts_on(view: View, given: Mapping[str, Any]) -> list[Verdict]:
    """For the runtimes that these options ask about. Raises InputError."""
    return [verdict_on(view, runtime) for runtime in dict.fromkeys(given.get("runtimes", ()))]


def verdict_on(view: View, runtime: str) -> Verdict:
    """Raises InputError."""
    if view.layers is None:
        raise ExpansionError
    found: dict[tuple[str, Standing, str], list[Entry]] = defaultdict(list)
    for entry, standing, reason in _JUDGES[runtime](view, view.layers.flow.entries):
        if standing is not Standing.TAKEN:
            found[entry.op, standing, reason].append(entry)
    obstacles = (Obstacle(*key, entries) for key, entries in found.items())
    return Verdict(runtime, sorted(obstacles, key=lambda one: -one.standing))
