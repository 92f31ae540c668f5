"""What a graph needs in order to load."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.compat.needs import Decider, Needs
from sphinxext.tfops.graph.compat.releases import FIRST_TO_IGNORE_UNKNOWN_ATTRS
from sphinxext.tfops.graph.compat.tfjs import WebNeeds
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.registry.history import OLDEST, version_text
from sphinxext.tfops.render.content import Inline, Line, OpLinks, code, joined
from sphinxext.tfops.render.markdown import markdown_line
from sphinxext.tfops.values import and_more, clipped

MAX_REASONS = 3
MAX_OPS = 30
#: A release that passes over this attribute computes the same.
_ONLY_FOR_MESSAGES = "debug_name"


def needs_in_short(analysis: Analysis) -> Iterator[Line]:
    """In a few words. `needs_lines` says why."""
    if analysis.graph.format is not Format.PYTHON:  # Nobody loads a trace, so it needs nothing.
        yield Line(["; ".join(_phrases(analysis))], "tf-needs", "needs")


def _phrases(analysis: Analysis) -> Iterator[str]:
    if not analysis.graph.loaders:
        yield from _web_phrases(analysis.web_needs)
        return
    needs = analysis.needs
    yield _releases(needs)
    yield from (package.title for package in needs.packages)
    if custom := (*needs.custom_ops, *needs.unknown_ops):
        yield f"a library that registers {_few(custom)}"
    if needs.xla:
        yield "XLA"
    if needs.python_types:
        yield "in Python, the code of its own types"
    if needs.keras_2:
        yield "tf_keras (in Python, from TensorFlow 2.16 on)"
    if needs.python_ops:
        yield "the Python process that built it"


def _web_phrases(needs: WebNeeds) -> Iterator[str]:
    yield f"TensorFlow.js {needs.release} or later"
    if needs.async_ops:
        yield "executeAsync"
    if needs.custom_ops:
        yield f"code that registers {_few(needs.custom_ops)}"


def _few(ops: Sequence[str]) -> str:
    return ", ".join(map(clipped, ops[:MAX_REASONS])) + and_more(len(ops), MAX_REASONS)


def _releases(needs: Needs) -> str:
    first, last = version_text(needs.release), needs.last_release
    if last and last < needs.release:
        return "no release of TensorFlow has all that it uses"
    end = " or later" if not last else f" to {version_text(last)}" if last > needs.release else ""
    gaps = f", but not {', '.join(map(version_text, needs.gaps))}" if needs.gaps else ""
    return f"TensorFlow {first}{end}{gaps}"


def needs_lines(analysis: Analysis, links: OpLinks, label: str = "needs") -> Iterator[Line]:
    graph = analysis.graph
    if graph.format is Format.PYTHON:
        return
    rows = _rows(analysis.needs, links) if graph.loaders else _web_rows(analysis.web_needs, links)
    for index, row in enumerate(rows):
        yield Line(row, "tf-reason", "" if index else label)


def _web_rows(needs: WebNeeds, links: OpLinks) -> list[list[Inline]]:
    release: list[Inline] = [f"TensorFlow.js {needs.release} or later"]
    if needs.decided_by:
        release += [", for ", *_ops(needs.decided_by, links), "."]
    else:
        release.append(" (older releases are not on record).")
    if needs.converter:
        release.append(f" Only its ops are weighed; the converter was {needs.converter}.")
    rows = [release]
    if needs.async_ops:
        calls: list[Inline] = [code("executeAsync"), " in place of ", code("execute")]
        rows.append([*calls, ", for ", *_ops(needs.async_ops, links)])
    if needs.custom_ops:
        rows.append(["a call of ", code("tf.registerOp"), ", for ", *_ops(needs.custom_ops, links)])
    return rows


def _rows(needs: Needs, links: OpLinks) -> list[list[Inline]]:
    rows: list[list[Inline]] = [[*_release(needs, links)]]
    for package, ops in needs.packages.items():
        statement: list[Inline] = [" (", code(package.statement), ")"] if package.statement else []
        rows.append([package.title, *statement, ", for ", *_ops(ops, links)])
    if custom := (*needs.custom_ops, *needs.unknown_ops):
        rows.append(["a library that registers ", *_ops(custom, links)])
    if needs.xla:
        uses: list[Inline] = (
            [*_ops(needs.xla_ops, links)] if needs.xla_ops else [code("jit_compile=True")]
        )
        rows.append(["a build with XLA, for ", *uses])
    if needs.python_types:
        types = _ops(needs.python_types, lambda _: None)
        rows.append(["in Python, the code that registers the type ", *types])
    if needs.keras_2:
        lead = "in Python from TensorFlow 2.16 on, the package "
        rows.append([lead, code("tf_keras"), ", for the state of its Keras 2 optimizer"])
    if needs.python_ops:
        rows.append(["the Python process that built it, for ", *_ops(needs.python_ops, links)])
    return rows


def _ops(names: Sequence[str], links: OpLinks) -> Iterator[Inline]:
    yield from joined(code(clipped(name), link=links(name)) for name in names[:MAX_OPS])
    yield and_more(len(names), MAX_OPS)


def _reasons(deciders: Sequence[Decider], links: OpLinks) -> Iterator[Inline]:
    for index, decider in enumerate(deciders[:MAX_REASONS]):
        yield from ["; " if index else "", *markdown_line(decider.text, links)]
    if len(deciders) > MAX_REASONS:
        yield f";{and_more(len(deciders), MAX_REASONS)}"


def _release(needs: Needs, links: OpLinks) -> Iterator[Inline]:
    first = version_text(needs.release)
    if needs.last_release and needs.last_release < needs.release:
        yield f"No release has all that it uses. It takes TensorFlow {first} or later"
    else:
        yield f"TensorFlow {first} or later"
    if needs.release == OLDEST:
        yield " (older releases are not on record)"
    if needs.deciders:
        yield from [", for ", *_reasons(needs.deciders, links)]
        if needs.release == FIRST_TO_IGNORE_UNKNOWN_ATTRS and all(
            decider.attr and not decider.value for decider in needs.deciders
        ):
            yield " (older releases refuse an attribute that they don't know)"
    yield "."
    if needs.release_if_stripped:
        stripped = version_text(needs.release_if_stripped)
        yield f" With its default attributes stripped, it would load in {stripped}."
    if needs.gaps:
        yield f" Not {', '.join(map(version_text, needs.gaps))}."
    if needs.last_release:
        yield f" No later than {version_text(needs.last_release)}, for "
        yield from [*_reasons(needs.last_deciders, links), "."]
    if ignored := [decider for decider in needs.ignored if decider.attr != _ONLY_FOR_MESSAGES]:
        honoured = version_text(max(decider.version for decider in ignored))
        yield f" Releases before {honoured} pass over "
        yield from [*_reasons(ignored, links), "."]
