"""Warns of a graph that would not load."""

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.checks.finding import loader_names, refusals, refusing
from sphinxext.tfops.registry.history import Version, version_text
from sphinxext.tfops.sphinx.warnings import Cause, Location, warn
from sphinxext.tfops.values import clipped, counted


def warn_of_faults(analysis: Analysis, subject: str, location: Location) -> None:
    if refused := refusals(analysis.faults):
        first = refused[0]
        where = f"node {clipped(first.node.name, 100)!r}: " if first.node else ""
        verb = "import" if analysis.graph.loaders else "run"
        message = (
            f"{first.refuser} would refuse to {verb} {subject} "
            f"({loader_names(refusing(refused))}), for "
            f"{counted(len(refused), 'fault')}, which the page marks. First, {where}{first.message}"
        )
        warn(Cause.INVALID, message, location)


def warn_of_version(analysis: Analysis, target: Version, subject: str, location: Location) -> None:
    graph = analysis.graph
    if graph.loaders and (found := analysis.survey.obstacles(target)):
        reasons = "; ".join(one.text.replace("`", "") for one in found[:3])
        message = (
            f"{subject} doesn't load in TensorFlow {version_text(target)} "
            f"(tfops_target_version), because of: {reasons}"
        )
        warn(Cause.VERSION, message, location)
