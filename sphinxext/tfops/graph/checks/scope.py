"""One body under check, and how hard TensorFlow looks at it."""

from collections.abc import Container

from sphinxext.tfops.graph.checks.finding import Finding, Severity
from sphinxext.tfops.graph.wiring import Body, Program, Wired


class Scope:
    """TensorFlow builds a body's nodes and edges, and validates each node against its op.

    On import it does both for the top level, and only builds the functions that are called
    outright. The rest waits until the graph runs.
    """

    def __init__(
        self, program: Program, body: Body, *, is_built: bool, bound_attrs: Container[str] = ()
    ) -> None:
        self.program = program
        self.body = body
        self.is_top_level = body.function is None
        #: The attributes to which calls of this function give a value.
        self.bound_attrs = bound_attrs
        self.building = Severity.REFUSED if is_built else Severity.FAILS
        self.validating = Severity.REFUSED if self.is_top_level else Severity.FAILS
        self.passed_attrs: set[object] = set()
        self._findings: list[Finding] = []

    def report(self, severity: Severity, rule: str, message: str, wired: Wired | None) -> None:
        function = self.body.function.name if self.body.function else ""
        self._findings.append(Finding(severity, rule, message, wired and wired.node, function))

    def findings(self) -> list[Finding]:
        """Those on the body as a whole, then those on each node in file order."""
        if len(self._findings) < 2:
            return self._findings
        position = {wired.node: index for index, wired in enumerate(self.body.nodes)}
        return sorted(self._findings, key=lambda found: position[found.node] if found.node else -1)
