"""The graph's version numbers, and the ops that they rule out."""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.finding import Finding, fault, quoted
from sphinxext.tfops.graph.checks.reach import Reach
from sphinxext.tfops.graph.checks.scope import Scope
from sphinxext.tfops.registry import bundled


def check_versions(reach: Reach) -> Iterator[Finding]:
    graph, release = reach.program.graph, bundled.release()
    version = release.graph_def_version
    consumer = f"TensorFlow {release.tensorflow} is version {version}"
    if graph.producer < 0:
        message = f"The producer version is {graph.producer}, but can't be negative."
        yield fault(reach.importing, "producer-version", message)
    if graph.min_consumer > version:
        message = f"The graph needs GraphDef version {graph.min_consumer} or later, and {consumer}."
        yield fault(reach.importing, "consumer-version", message)
    if version in graph.bad_consumers:
        message = f"The graph lists {version} among its bad consumers, and {consumer}."
        yield fault(reach.importing, "consumer-version", message)


def check_deprecation(scope: Scope) -> None:
    producer = scope.program.graph.producer
    for wired in scope.body.nodes:
        if not (wired.op and (deprecation := wired.op.deprecation)):
            continue
        op, version = quoted(wired.op.name), deprecation.version
        has_replacement = deprecation.explanation in bundled.names()
        remedy = f"; use {quoted(deprecation.explanation)}" if has_replacement else ""
        if producer >= version:
            message = f"Op {op} was removed in GraphDef version {version}"
            message += f", and this graph is of version {producer}{remedy}."
            scope.report(scope.validating, "removed-op", message, wired)
        elif scope.rebuilding:
            message = f"Op {op} was removed in GraphDef version {version}"
            message += f", and functions are built at the newest version{remedy}."
            scope.report(scope.rebuilding, "removed-op", message, wired, stops_running=False)
        else:
            message = f"Op {op} is deprecated, and works only in graphs"
            message += f" older than GraphDef version {version}{remedy}."
            scope.log("deprecated-op", message, wired)
