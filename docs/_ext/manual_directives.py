"""Directives for the manual, which take its examples and tables from the extension itself."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from sphinxext.tfops.registry.categories import TITLES
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.signature import explain_attr
from sphinxext.tfops.sphinx import DIRECTIVES
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.settings import SETTINGS
from sphinxext.tfops.sphinx.warnings import Cause

Rows = Iterator[Sequence[object]]


class Example(SphinxDirective):
    """Shows its body as source, then as the result."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        text = "\n".join(self.content)
        return [nodes.literal_block(text, text, language="text"), *self.parse_content_to_nodes()]


def _options(directive: str) -> Rows:
    yield "Option", "Meaning"
    for name, option in DIRECTIVES[directive].OPTIONS.items():
        yield f"`{f':{name}: {option.metavar}'.strip()}`", option.help


def _settings() -> Rows:
    yield "Setting", "Default", "Meaning"
    for name, setting in SETTINGS.items():
        yield f"`{name}`", f"`{setting.default!r}`", setting.help


def _warnings() -> Rows:
    yield "Type", "Cause"
    yield from ((f"`tfops.{cause.subtype}`", cause.value) for cause in Cause)


def _categories() -> Rows:
    yield "Category", "Ops"
    yield from ((f"`{key}`", title) for key, title in TITLES.items())


def _origins(registry: Registry) -> tuple[Counter[str], Counter[str]]:
    summaries: Counter[str] = Counter()
    attrs: Counter[str] = Counter()
    for name in registry.names:
        op, prose = registry.op(name), registry.prose(name)
        noted = "Model-written notes" if registry.note(name) else "None"
        summaries[prose.origin if prose and prose.summary else noted] += 1
        for attr in op.attrs if op else ():
            assert op
            note = registry.attr_note(op, attr)
            if prose and attr in prose.attrs:
                attrs[prose.origin] += 1
            elif note and note == explain_attr(op, attr):
                attrs["The signature"] += 1
            else:
                attrs["Model-written notes" if note else "None"] += 1
    return summaries, attrs


def _coverage(registry: Registry) -> Rows:
    yield "Origin", "Summaries", "Attributes"
    summaries, attrs = _origins(registry)
    for origin in [*sorted({*summaries, *attrs} - {"None"}), "None"]:
        yield origin, f"{summaries[origin]:,}", f"{attrs[origin]:,}"


class ManualTable(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        domain = TensorFlowDomain.of(self.env)
        domain.page(self.env.docname)  # So that it is read again when the sources change.
        tables: dict[str, Callable[[], Rows]] = {
            "settings": _settings,
            "warnings": _warnings,
            "categories": _categories,
            "bundled-coverage": lambda: _coverage(Registry()),
            "site-coverage": lambda: _coverage(domain.workspace.registry(with_installed=True)),
        }
        name = self.arguments[0]
        head, *rows = tables[name]() if name in tables else _options(name)
        lines = [
            "| " + " | ".join(map(str, row)) + " |" for row in (head, ["-"] * len(head), *rows)
        ]
        return self.parse_text_to_nodes("\n".join(lines))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("example", Example)
    app.add_directive("manual-table", ManualTable)
    return {"parallel_read_safe": True}
