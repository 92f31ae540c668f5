"""``tfops check``."""

from argparse import Namespace
from collections.abc import Sequence

from sphinxext.tfops.cli.common import (
    OK,
    REFUSED,
    UNUSABLE,
    CommandError,
    Result,
    about,
    json_text,
    read_registry,
)
from sphinxext.tfops.cli.runtimes import runtime_lines, runtimes_json
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.analysis import Analyses, Analysis
from sphinxext.tfops.graph.checks.files import Files, check_files
from sphinxext.tfops.graph.checks.finding import Finding, listed, loader_names, refusals, refusing
from sphinxext.tfops.graph.checks.optimizers import check_optimizers
from sphinxext.tfops.graph.compat.needs import Decider, Needs
from sphinxext.tfops.graph.compat.runtimes import verdicts_on
from sphinxext.tfops.graph.model import WEB_LOADERS, Loader
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.graph.readers.locate import graph_file
from sphinxext.tfops.graph.views.model import SUMMARY
from sphinxext.tfops.options import RUNTIME_CHOICES
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.history import Version, parse_version, version_text
from sphinxext.tfops.registry.tfjs import executor
from sphinxext.tfops.render.content import plain_text
from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.render.graph.needs import needs_lines
from sphinxext.tfops.values import clipped, counted


def run(arguments: Namespace) -> Result:
    with about("--target-version"):
        given = arguments.target_version
        target = None if given is None else parse_version(given)
    if "runtimes" not in arguments and (idle := [it for it in RUNTIME_CHOICES if it in arguments]):
        raise CommandError(f"--{idle[0]} only bears on --runtimes; a loader reads the whole file")
    registry = read_registry(arguments.source)
    with about(arguments.path):
        analysis = Analyses(registry).of(Origin.of(arguments.path, None, vars(arguments)))
        files = check_files(analysis.program, graph_file(arguments.path).file.parent)
        options = {**vars(arguments), "view": SUMMARY}
        runtimes = verdicts_on(analysis.view(options), options) if "runtimes" in options else []
    findings = [*analysis.findings, *check_optimizers(analysis.graph), *files.findings]
    blockers: Sequence[Decider] = ()
    unjudged = ""
    try:
        if target and not analysis.graph.loaders:
            raise InputError("doesn't load a TensorFlow.js model")
        blockers = analysis.survey.obstacles(target) if target else ()
    except InputError as error:
        unjudged = f"Not judged: TensorFlow {error}."
    is_stopped = refusals(findings) or blockers or any(one.blockers for one in runtimes)
    status = REFUSED if is_stopped else UNUSABLE if unjudged else OK
    if not arguments.json:
        lines = _lines(analysis, findings, files)
        if target:
            lines += [unjudged] if unjudged else _target_lines(target, blockers)
        lines += runtime_lines(runtimes)
        return "".join(f"{visible(line)}\n" for line in lines), status
    document = {
        "imports": not refusals(findings),
        "loaders": _verdicts(analysis, findings),
        "absent_files": files.absent,
        "findings": [_finding_json(finding) for finding in findings],
        "needs": _needs_json(analysis.needs)
        if analysis.graph.loaders
        else analysis.web_needs._asdict(),
        "runtimes": runtimes_json(runtimes),
        "target": target
        and {
            "release": version_text(target),
            "on_record": not unjudged,
            "obstacles": None if unjudged else _deciders(blockers),
        },
    }
    return json_text(document), status


def _verdicts(analysis: Analysis, findings: Sequence[Finding]) -> dict[Loader, bool]:
    """Whether each loader takes the file."""
    taking = dict.fromkeys(analysis.graph.loaders or WEB_LOADERS, True)
    return taking | dict.fromkeys(refusing(findings), False)


def _place(function: str, node: str) -> str:
    parts = (("function", function), ("node", node))
    return "".join(f"{kind} '{clipped(name)}': " for kind, name in parts if name)


def _lines(analysis: Analysis, findings: Sequence[Finding], files: Files) -> list[str]:
    lines = [
        f"{one.severity}: {_place(one.function, one.node.name if one.node else '')}{one.message}"
        for one in findings
    ]
    lines += (
        f"needs: {plain_text(line.content)}" for line in needs_lines(analysis, lambda _: None)
    )
    if files.absent and not files.findings:
        lines.append(f"absent: {listed(files.absent)}; the verdict is on the graph alone")
    verdicts = _verdicts(analysis, findings)
    for takes, label in ((False, "refused by"), (True, "taken by")):
        if loaders := [it for it, verdict in verdicts.items() if verdict is takes]:
            lines.append(f"{label}: {loader_names(loaders)}")
    refused = refusals(findings)
    release, verdict = bundled.release().tensorflow, "import this graph"
    if not analysis.graph.loaders:
        release, verdict = executor().release, "load this graph, and has all the ops that it runs"
    if refused:
        verdict = f"refuse this graph: {counted(len(refused), 'fault')}"
    return [*lines, f"{analysis.graph.runtime} {release} would {verdict}."]


def _target_lines(target: Version, blockers: Sequence[Decider]) -> list[str]:
    release = version_text(target)
    lines = [
        f"not in {release}: {_place(one.function, one.node)}{one.text.replace('`', '')}"
        for one in blockers
    ]
    verdict = "would refuse it" if blockers else "has all of TensorFlow's own ops that it uses"
    return [*lines, f"TensorFlow {release} {verdict}."]


def _finding_json(finding: Finding) -> dict[str, object]:
    return {
        "severity": finding.severity,
        "rule": finding.rule,
        "function": finding.function or None,
        "node": finding.node.name if finding.node else None,
        "message": finding.message,
        "refused_by": refusing([finding]),
    }


def _deciders(deciders: Sequence[Decider]) -> list[dict[str, object]]:
    return [{**one._asdict(), "version": version_text(one.version)} for one in deciders]


def _needs_json(needs: Needs) -> dict[str, object]:
    return {
        "release": version_text(needs.release),
        "decided_by": _deciders(needs.deciders),
        "release_if_stripped": needs.release_if_stripped
        and version_text(needs.release_if_stripped),
        "last_release": needs.last_release and version_text(needs.last_release),
        "not_in": [*map(version_text, needs.gaps)],
        "ignored": _deciders(needs.ignored),
        "packages": [{**package._asdict(), "ops": ops} for package, ops in needs.packages.items()],
        "custom_ops": [*needs.custom_ops, *needs.unknown_ops],
        "python_ops": needs.python_ops,
        "python_types": needs.python_types,
        "keras_2": needs.keras_2,
        "xla": needs.xla,
    }
