"""The findings at the top of a graph's page."""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.finding import loader_names, refusals, refusing
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, code
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.node import finding_line
from sphinxext.tfops.values import clipped, counted

MAX_FINDINGS = 50


def fault_rows(context: GraphContext) -> Iterator[Content]:
    faults, runtime = context.analysis.faults, context.analysis.graph.runtime
    refused = refusals(faults)
    if not faults:
        return
    lines: list[Content] = []
    for finding in [*dict.fromkeys([*refused, *faults])][:MAX_FINDINGS]:
        where: list[Inline] = [context.node_name(finding.node), "  "] if finding.node else []
        if finding.function:
            where = [code(clipped(finding.function)), " / " if where else "  ", *where]
        lines.append(finding_line(finding, *where))
    if len(faults) > len(lines):
        lines.append(Line([f"And {len(faults) - len(lines):,} more."]))
    if refused:
        summary = f"{runtime} would refuse this graph: {counted(len(refused), 'fault')}"
        summary += f", for {loader_names(refusing(refused))}"
    else:
        summary = (
            f"{counted(len(faults), 'finding')} that would not stop {runtime} from importing it"
        )
    yield Fold([summary], lines, "tf-more tf-refused" if refused else "tf-more")
