"""``tfops check``."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict

from sphinxext.tfops.cli.common import OK, REFUSED, Result, about, read_registry, tags_of
from sphinxext.tfops.graph.checks.finding import Finding
from sphinxext.tfops.graph.needs import Decider, Needs, obstacles
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.report import Report, refusals
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import Version, every_release, parse_version, version_text
from sphinxext.tfops.render.content import plain_text
from sphinxext.tfops.render.graph.needs import needs_lines
from sphinxext.tfops.render.writers.text import visible
from sphinxext.tfops.values import clipped, counted


def run(arguments: Namespace) -> Result:
    with about("--target-version"):
        given = arguments.target_version
        target = None if given is None else parse_version(given)
    registry = read_registry(arguments.source)
    with about(arguments.path):
        report = Report.on(read_graph(arguments.path, tags_of(arguments)), registry)
    blockers = obstacles(report.program.graph, registry, target) if target else []
    status = REFUSED if refusals(report.findings) or blockers else OK
    if not arguments.json:
        return _text(report, target, blockers), status
    document = {
        "imports": not refusals(report.findings),
        "findings": [_finding_json(finding) for finding in report.findings],
        "needs": _needs_json(report.needs),
        "target": target and {"release": version_text(target), "obstacles": _deciders(blockers)},
    }
    return json.dumps(document, indent=2) + "\n", status


def _place(function: str, node: str) -> str:
    parts = (("function", function), ("node", node))
    return "".join(f"{kind} '{clipped(name)}': " for kind, name in parts if name)


def _text(report: Report, target: Version | None, blockers: Sequence[Decider]) -> str:
    lines = [
        f"{one.severity}: {_place(one.function, one.node.name if one.node else '')}{one.message}"
        for one in report.findings
    ]
    lines += (f"needs: {plain_text(line.content)}" for line in needs_lines(report, lambda _: None))
    refused = refusals(report.findings)
    verdict = (
        f"refuse this graph: {counted(len(refused), 'fault')}" if refused else "import this graph"
    )
    lines.append(f"TensorFlow {bundled.release().tensorflow} would {verdict}.")
    if not report.is_for_tensorflow:
        lines.append("It is a TensorFlow.js model, so that says little about TensorFlow.js itself.")
    if target:
        lines += (
            f"not in {version_text(target)}: {_place(one.function, one.node)}"
            + one.text.replace("`", "")
            for one in blockers
        )
        if target not in every_release():
            lines.append(f"{version_text(target)} is not on record: a near release stands in.")
        verdict = "would refuse it" if blockers else "has all of TensorFlow's own ops that it uses"
        lines.append(f"TensorFlow {version_text(target)} {verdict}.")
    return "".join(f"{visible(line)}\n" for line in lines)


def _finding_json(finding: Finding) -> dict[str, object]:
    return {
        "severity": finding.severity,
        "rule": finding.rule,
        "function": finding.function or None,
        "node": finding.node.name if finding.node else None,
        "message": finding.message,
    }


def _deciders(deciders: Sequence[Decider]) -> list[dict[str, object]]:
    return [{**asdict(one), "version": version_text(one.version)} for one in deciders]


def _needs_json(needs: Needs) -> dict[str, object]:
    return {
        "release": version_text(needs.release),
        "decided_by": _deciders(needs.deciders),
        "release_if_stripped": needs.release_if_stripped
        and version_text(needs.release_if_stripped),
        "last_release": needs.last_release and version_text(needs.last_release),
        "not_in": [*map(version_text, needs.gaps)],
        "ignored": _deciders(needs.ignored),
        "packages": [{**asdict(package), "ops": ops} for package, ops in needs.packages.items()],
        "custom_ops": [*needs.custom_ops, *needs.unknown_ops],
        "python_ops": needs.python_ops,
    }
