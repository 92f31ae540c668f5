"""All that is worked out about a graph before it is rendered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.checks.finding import UNKNOWN_OP, Finding, Severity
from sphinxext.tfops.graph.model import Graph
from sphinxext.tfops.graph.needs import Needs, needs_of
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.registry.registry import Registry


@dataclass(frozen=True, slots=True)
class Report:
    program: Program
    findings: Sequence[Finding]
    needs: Needs
    #: Functions included.
    op_counts: Counter[str]

    @classmethod
    def on(cls, graph: Graph, registry: Registry) -> "Report":
        program = Program(graph, registry)
        op_counts = Counter(node.op for node in graph.all_nodes())
        return cls(program, check_graph(program), needs_of(graph, registry), op_counts)

    @property
    def faults(self) -> list[Finding]:
        """The findings for a docs page.

        A missing custom op is a need, not a fault, and TensorFlow never loads a TF.js model.
        """
        if not self.program.graph.loaders:
            return []
        return [finding for finding in self.findings if finding.rule != UNKNOWN_OP]


def refusals(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.REFUSED]
