"""What stops a model from converting to each runtime."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from sphinxext.tfops.errors import ChoiceError
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.views.model import Entry, View
from sphinxext.tfops.graph.views.trace import ExpansionError
from sphinxext.tfops.options import RUNTIMES
from sphinxext.tfops.registry.runtimes import Standing


class Obstacle(NamedTuple):
    op: str
    standing: Standing
    #: Completes the op's name, in Markdown.
    reason: str
    #: The layers that hold it, and those of its nodes that are in none.
    places: Sequence[Layer | Entry]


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


def check_runtimes(graph: Graph, runtimes: Sequence[str]) -> None:
    """Raises ChoiceError for a TensorFlow.js model, which no other converter reads."""
    others = [RUNTIMES[runtime] for runtime in runtimes if runtime != "tfjs"]
    if others and not graph.loaders:
        raise ChoiceError(
            f"is a TensorFlow.js model; for {others[0]}, give the model it was made from"
        )


def verdicts_on(view: View, given: Mapping[str, Any]) -> list[Verdict]:
    """For the runtimes that these options ask about. Raises InputError."""
    return [verdict_on(view, runtime) for runtime in dict.fromkeys(given.get("runtimes", ()))]


def verdict_on(view: View, runtime: str) -> Verdict:
    """Raises InputError."""
    if view.layers is None:
        raise ExpansionError
    # Each runtime has a module of its name, which only a page that asks for it has to load.
    judge = import_module(f"{__name__}.{runtime}").judge
    found: dict[tuple[str, Standing, str], dict[Layer | Entry, None]] = defaultdict(dict)
    for entry, standing, reason in judge(view, view.layers.flow.entries):
        if standing is not Standing.TAKEN:
            found[entry.op, standing, reason][view.layers.home.get(entry, entry)] = None
    obstacles = (Obstacle(*key, [*places]) for key, places in found.items())
    return Verdict(runtime, sorted(obstacles, key=lambda one: -one.standing))
