"""One body under check, and which loaders look at it how closely."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.checks.finding import Finding, Loaders, Severity, fault
from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.model import Loader
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.wiring import Wired

#: No loader looks for such a fault.
WHEN_RUN: Loaders = frozenset()


class Verdict(NamedTuple):
    """A fault that shows only in the whole graph, with every loader that refuses it."""

    wired: Wired
    refused_by: Loaders
    rule: str
    message: str


class Scope:
    """One body, and the findings on it.

    Loading has steps, such as validating nodes or placing them, and each loader takes only some of
    them with a given body. Each attribute below is the set of loaders that take one step.

    A check reports a fault under the step that finds it. The graph is then refused by those
    loaders, and by any that runs the node as it loads. With neither, the node fails when run.
    """

    def __init__(self, reach: Reach, body: Body) -> None:
        self.program = reach.program
        self.body = body
        function = body.function
        self.is_top_level = function is None
        #: They import the file's GraphDef whole.
        self.importing = reach.importing
        #: ``tf.saved_model.load`` turns this function into a graph and imports that, called or not.
        self.rebuilding = reach.rebuilding if function else WHEN_RUN
        as_written = reach.importing - reach.rebuilding
        #: They compare each function with itself, which parses its constants.
        self.comparing = as_written - {Loader.CPP}
        followed = as_written if function in reach.built_on_import else WHEN_RUN
        #: They run the shape function of each node.
        self.inferring = (followed | self.rebuilding) if function else self.importing
        #: They run this function, as the file has it, while they load.
        self.starting = reach.running(function) - self.rebuilding
        #: They hand this function to the runtime, which has rules of its own for one.
        self.instantiating = followed | self.starting
        #: They make the nodes and edges.
        self.building = self.inferring | self.instantiating
        #: They hold each node against its op's definition.
        self.validating = self.rebuilding if function else self.importing
        #: They look for a kernel for each node, whether or not it runs.
        self.placing = WHEN_RUN if function else self.importing & {Loader.CPP}
        self._reach = reach
        self._function = function.name if function else ""
        self._findings: list[Finding] = []

    def binds(self, attr: str) -> bool:
        """Whether this function declares the attribute, or some call passes it."""
        return attr in self._reach.bound_attrs[self._function]

    def inferred_inputs(self, wired: Wired) -> list[list[Fact]]:
        """What loaders know of the node's inputs, in each use of this body."""
        return [call.inputs(wired) for call in self._reach.imported_uses.get(self.body, ())]

    def running(self, wired: Wired | None) -> Loaders:
        """The loaders that run the node, to restore variables or to fill tables."""
        return self._reach.running(wired.node if wired else None)

    def report(
        self,
        step: Loaders,
        rule: str,
        message: str,
        wired: Wired | None,
        *,
        stops_running: bool = True,
    ) -> None:
        node = wired.node if wired else None
        refusing = (step | self.running(wired)) if stops_running else step
        self._findings.append(fault(refusing, rule, message, node, self._function))

    def report_verdicts(self, verdicts: Mapping[Wired, Sequence[Verdict]]) -> None:
        """One finding for each node and rule, though a function's uses may each have a verdict."""
        for wired in self.body.nodes if verdicts else ():
            found = verdicts.get(wired, ())
            for rule in dict.fromkeys(it.rule for it in found):
                alike = [it for it in found if it.rule == rule]
                refusing = WHEN_RUN.union(*(it.refused_by for it in alike))
                self.report(refusing, rule, alike[0].message, wired, stops_running=False)

    def log(self, rule: str, message: str, wired: Wired) -> None:
        self._findings.append(Finding(Severity.LOGGED, rule, message, wired.node, self._function))

    def findings(self) -> list[Finding]:
        """Those on the body as a whole, then those on each node in file order."""
        if len(self._findings) < 2:
            return self._findings
        position = {wired.node: index for index, wired in enumerate(self.body.nodes)}
        return sorted(self._findings, key=lambda found: position[found.node] if found.node else -1)
