"""One body under check, and how hard TensorFlow looks at it."""

from collections.abc import Callable, Container, Mapping

from sphinxext.tfops.graph.checks.finding import Finding, Severity
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.wiring import Wired

#: Gives, by function, the attributes that have a value in calls of it. Few graphs need them.
BoundAttrs = Callable[[], Mapping[str, Container[str]]]


class Scope:
    """TensorFlow builds a body's nodes and edges, and validates each node against its op.

    On import it does both for the top level, and only builds the functions that are called
    outright. The rest waits until the graph runs.
    """

    def __init__(self, program: Program, body: Body, is_built: bool, bound: BoundAttrs) -> None:
        self.program = program
        self.body = body
        self.is_top_level = body.function is None
        self.building = Severity.REFUSED if is_built else Severity.FAILS
        self.validating = Severity.REFUSED if self.is_top_level else Severity.FAILS
        self._function = body.function.name if body.function else ""
        self._bound = bound
        self._findings: list[Finding] = []

    def binds(self, attr: str) -> bool:
        """Whether this function declares the attribute, or some call passes it."""
        return attr in self._bound()[self._function]

    def report(self, severity: Severity, rule: str, message: str, wired: Wired | None) -> None:
        node = wired.node if wired else None
        self._findings.append(Finding(severity, rule, message, node, self._function))

    def findings(self) -> list[Finding]:
        """Those on the body as a whole, then those on each node in file order."""
        if len(self._findings) < 2:
            return self._findings
        position = {wired.node: index for index, wired in enumerate(self.body.nodes)}
        return sorted(self._findings, key=lambda found: position[found.node] if found.node else -1)
