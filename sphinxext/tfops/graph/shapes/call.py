"""What is known of the tensors in one use of a function, or in the top-level graph."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.shapes.facts import UNKNOWN, Fact
from sphinxext.tfops.graph.wiring import Endpoint, Wired


class Misfit(NamedTuple):
    #: One sentence, without the node's name.
    message: str
    #: TensorFlow's shape function lets it pass.
    only_when_run: bool = False
    #: The inputs fit, but what follows from them is not the shape that the file states.
    is_stated: bool = False


@dataclass(slots=True, eq=False)
class Call:
    body: Body
    #: By the name of a node or an argument.
    outputs: dict[str, Sequence[Fact]] = field(default_factory=dict)
    #: The uses of functions that this one's nodes make.
    inner: dict[tuple[Wired, Function], "Call"] = field(default_factory=dict)
    misfits: dict[Wired, Misfit] = field(default_factory=dict)
    #: The arguments that contradict the shapes that the function states for them.
    misfit_arguments: dict[str, Misfit] = field(default_factory=dict)
    #: What a constant condition rules out: a TensorFlow 1 branch's tensors, an If's other body.
    untaken: set[Endpoint | str | tuple[Wired, Function]] = field(default_factory=set)
    #: The variables to which an Assign gives other shapes than they declare.
    resized: dict[Wired, Fact] = field(default_factory=dict)

    def fact(self, endpoint: Endpoint) -> Fact:
        facts = self.outputs.get(endpoint.node, ())
        return facts[endpoint.port] if endpoint.port < len(facts) else UNKNOWN

    def inputs(self, wired: Wired) -> list[Fact]:
        return [*map(self.fact, wired.inputs)]

    def results(self) -> list[Fact]:
        return [self.fact(endpoint) for _, endpoint in self.body.returns]

    def is_untaken(self, endpoint: Endpoint) -> bool:
        return endpoint.node in self.untaken or endpoint in self.untaken


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    """The way from the top-level graph to one use of a function."""

    caller: "Route | None"
    wired: Wired
    function: Function
