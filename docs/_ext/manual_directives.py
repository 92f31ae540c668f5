"""Directives for the manual, which take its examples and tables from the extension itself."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from sphinxext.tfops.registry.categories import CUSTOM, TITLES
from sphinxext.tfops.registry.examples import example_of
from sphinxext.tfops.registry.model import SIDES, Prose
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.signature import explain_attr
from sphinxext.tfops.sphinx import DIRECTIVES
from sphinxext.tfops.sphinx.domain import TensorFlowDomain
from sphinxext.tfops.sphinx.settings import SETTINGS
from sphinxext.tfops.sphinx.warnings import Cause

Rows = Iterator[Sequence[object]]
_OURS = "Model-written"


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


def _origins(registry: Registry) -> Iterator[tuple[str, str]]:
    """A column and a row of the coverage table, for each text that an entry has or lacks."""
    for name in registry.names:
        op, prose = registry.op(name), registry.prose(name) or Prose("")
        is_own = registry.category(name) == CUSTOM
        texts = [("Summaries", registry.note(name), prose.summary)]
        if op:
            texts += [
                (
                    side.capitalize(),
                    registry.arg_note(op, side, arg.name),
                    written.get(arg.name, ""),
                )
                for side in SIDES
                for written in [getattr(prose, side)]
                for arg in getattr(op, side)
            ]
            texts += [
                ("Attributes", registry.attr_note(op, attr), prose.attrs.get(attr, ""))
                for attr in op.attrs
            ]
        derived = {explain_attr(op, attr) for attr in op.attrs} if op else set()
        for column, note, text in texts:
            if text:
                yield column, prose.origin
            if note and note in derived:
                yield column, "The signature"
            elif note and not (is_own and text):
                yield column, _OURS
            elif not text:
                yield column, "None"
        yield "Examples", _OURS if example_of(name) else "None"


def _coverage(registry: Registry) -> Rows:
    columns = ("Summaries", "Inputs", "Outputs", "Attributes", "Examples")
    yield "Origin", *columns
    counts = Counter(_origins(registry))
    for origin in [*sorted({origin for _, origin in counts} - {"None"}), "None"]:
        yield origin, *(f"{counts[column, origin]:,}" for column in columns)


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
